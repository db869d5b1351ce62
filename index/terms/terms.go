// Package terms turns code and prose into search terms. Documents and queries
// both go through it, so that "verifying JWTs", VerifyJWT and verify_jwt meet.
package terms

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxWord is the longest identifier, in bytes, that is searchable. Longer runs
// are hashes and encoded data.
const maxWord = 96

// scratch holds one word's terms. Lower-casing can grow a letter by half.
type scratch struct{ part, whole [2 * maxWord]byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Each calls yield for every term of text, in order. An identifier gives its
// parts (split at case, underscores and digits) and then itself as a whole,
// all in lower case and stemmed. Stop words and single letters give nothing.
// The slice is valid only during the call.
func Each(text []byte, yield func(term []byte)) {
	s, _ := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for i := 0; i < len(text); {
		if text[i] < utf8.RuneSelf && classes[text[i]] == other {
			i++
			continue
		}
		end := wordEnd(text, i)
		if end == i {
			i = s.pair(text, i, yield)
			continue
		}
		if word := text[i:end]; len(word) <= maxWord {
			s.word(word, yield)
		}
		i = end
	}
}

// IsWordRune reports whether a character can be part of an identifier.
func IsWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// Words lists the identifiers of code or prose as they are written, in order.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !IsWordRune(r) })
}

// wordEnd returns where the identifier that starts at i ends.
func wordEnd(text []byte, i int) int {
	for i < len(text) {
		if c := text[i]; c < utf8.RuneSelf {
			if classes[c] == other {
				break
			}
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if wideClass(r) == other {
			break
		}
		i += size
	}
	return i
}

func (s *scratch) word(word []byte, yield func([]byte)) {
	if word[0] >= '0' && word[0] <= '9' {
		if isStatusCode(word) {
			yield(word)
		}
		return
	}
	whole := s.whole[:0]
	start, parts := 0, 0 // the current part is whole[start:]
	previous := byte(other)
	for i := 0; i < len(word); {
		var class byte
		r, size := rune(word[i]), 1
		if r < utf8.RuneSelf {
			class = classes[r]
		} else {
			r, size = utf8.DecodeRune(word[i:])
			class = wideClass(r)
		}
		i += size
		if len(whole) > start && startsPart(previous, class, word[i:]) {
			s.emit(whole[start:], yield)
			start = len(whole)
			parts++
		}
		previous = class
		switch {
		case class == underscore:
		case r < utf8.RuneSelf:
			whole = append(whole, byte(r)|0x20) // digits already have this bit
		default:
			whole = utf8.AppendRune(whole, unicode.ToLower(r))
		}
	}
	if len(whole) > start {
		s.emit(whole[start:], yield)
		parts++
	}
	if parts > 1 {
		s.emit(whole, yield)
	}
}

// startsPart reports whether a character begins a new part of an identifier.
func startsPart(previous, class byte, rest []byte) bool {
	if class != previous {
		return previous != upper || class != lower
	}
	if class != upper || len(rest) == 0 || !isLower(rest[0]) {
		return false
	}
	// The S of HTTPServer begins a part. The L of URLs does not.
	return rest[0] != 's' || len(rest) > 1 && isLower(rest[1])
}

func (s *scratch) emit(part []byte, yield func([]byte)) {
	if len(part) < 2 || part[0] <= '9' || isStopWord(part) {
		return
	}
	yield(stem(append(s.part[:0], part...)))
}

// pair skips the character at i. In scripts written without spaces, each two
// neighbouring characters are a term.
func (s *scratch) pair(text []byte, i int, yield func([]byte)) (next int) {
	first, size := utf8.DecodeRune(text[i:])
	second, more := utf8.DecodeRune(text[i+size:])
	if isUnspaced(first) && isUnspaced(second) {
		yield(text[i : i+size+more])
	}
	return i + size
}

// isStatusCode picks out the only numbers that people search for, such as 404.
func isStatusCode(word []byte) bool {
	return len(word) == 3 && word[1] <= '9' && word[2] <= '9'
}

const (
	other      = ' '
	lower      = 'a'
	upper      = 'A'
	digit      = '0'
	underscore = '_'
)

// classes gives the class of each ASCII character.
const classes = "" +
	"                                " +
	"                0000000000      " +
	" AAAAAAAAAAAAAAAAAAAAAAAAAA    _" +
	" aaaaaaaaaaaaaaaaaaaaaaaaaa     "

func wideClass(r rune) byte {
	switch {
	case unicode.IsUpper(r):
		return upper
	case (unicode.IsLetter(r) || unicode.IsMark(r)) && !isUnspaced(r):
		return lower
	}
	return other
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
