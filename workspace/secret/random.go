package secret

import "strings"

// looksRandom tells generated text from what people type. Typed text stays in
// one class of character for a word at a time, can be pronounced, or counts upward.
func looksRandom(value string) bool {
	var letters, digits, switches, steps int
	distinct := map[byte]bool{}
	for i := range len(value) {
		c := value[i]
		distinct[c] = true
		switch {
		case isDigit(c):
			digits++
		case isLetter(c):
			letters++
		default:
			continue
		}
		if i == 0 {
			continue
		}
		p := value[i-1]
		if isDigit(c) && isLetter(p) || isDigit(p) && !isDigit(c) || isLower(p) && isUpper(c) {
			switches++
		}
		if c == p+1 || i > 1 && c == value[i-2]+1 && p != c {
			steps++
		}
	}
	size := letters + digits
	if letters == 0 || steps*5 >= size*2 || len(distinct) < min(size/2, 7) {
		return false
	}
	if digits == 0 {
		switches = switches * 3 / 4 // camelCase switches too
	}
	isHex := strings.Trim(value, "0123456789abcdefABCDEF") == ""
	return switches >= 3 && switches*6 >= size || size >= minUnquoted && (isHex || isGibberish(value))
}

// isGibberish reports whether a value has many pairs of letters that words lack.
// Over half of all random pairs are such, and a twentieth of those in Go's source.
func isGibberish(value string) bool {
	odd := 0
	for i := 1; i < len(value); i++ {
		p, c := value[i-1], value[i]
		switch {
		case isLower(p) && isUpper(c), isDigit(p) && isLetter(c): // a new word, perhaps
			odd++
		case isLetter(p) && isLetter(c) && strings.IndexByte(usualFollowers[(p|0x20)-'a'], c|0x20) < 0:
			odd += 2
		}
	}
	return odd*2 >= len(value)
}

// usualFollowers holds, for each letter, those that often come after it in a word.
var usualFollowers = [26]string{
	"abcdfgiklmnprstuvwxy", "abeijlorsuy", "acehiklorstuy", "adeilnorsuy", "abcdefgilmnopqrstvwxy", "acdefilortu", "aehilnorsu",
	"aeiortu", "abcdefglmnoprstvxz", "aeosuw", "aeis", "adeilostuy", "abeilmopsu", "acdefgiklnostuvy", "abcdfgiklmnoprstuvw",
	"aehiloprstu", "u", "acdefgiklmnoprstuvy", "acehiklmopstuwy", "acdehiloprstuy", "abcefgilmnprst", "aeio", "aehiors", "aefipt",
	"inopst", "aeio",
}

// isIdentifier spots a name in code that is mostly words, such as testRSA2048PrivateKey.
func isIdentifier(value string) bool {
	inWords := 0
	for _, word := range splitWords(value) {
		if len(word) >= 3 && strings.ContainsAny(word, "aeiou") {
			inWords += len(word)
		}
	}
	hasJoints := strings.Contains(value, "_") || value != strings.ToLower(value) && value != strings.ToUpper(value)
	return hasJoints && !strings.ContainsAny(value, "+/-") && inWords*3 >= len(value)*2 && !isGibberish(value)
}
