// Package tokens estimates how many tokens a text costs, without a tokenizer.
package tokens

// Count estimates the tokens in text, erring high, so that what fits a budget by this
// count fits the model's window too. It follows how byte-pair tokenizers cut code: a
// token for each short word, digit and run of blanks, and nearly one for each mark.
func Count(text string) int {
	count := 0
	for start := 0; start < len(text); {
		class := classOf(text[start])
		end := start + 1
		if class == upper && end < len(text) && classOf(text[end]) == lower {
			class = lower // a capitalised word
		}
		for end < len(text) && classOf(text[end]) == class {
			end++
		}
		length := end - start
		switch class {
		case lower:
			count += 1 + (length-1)/6 + length/12*2 // long runs are rarely words
		case upper:
			count += (length + 1) / 2
		case mark:
			count += length - length/3
		case blank:
			joinsNext := length == 1 && text[start] == ' ' && end < len(text) && classOf(text[end]) != single
			if !joinsNext {
				count += 1 + length/8
			}
		case single:
			count += length
		}
		start = end
	}
	return count
}

type class uint8

const (
	lower class = iota
	upper
	mark
	blank
	single // digits, line ends and the bytes of other scripts: at worst a token each
)

func classOf(b byte) class {
	switch {
	case b >= 'a' && b <= 'z':
		return lower
	case b >= 'A' && b <= 'Z':
		return upper
	case b == ' ' || b == '\t':
		return blank
	case b >= '0' && b <= '9', b < ' ', b > '~':
		return single
	}
	return mark
}
