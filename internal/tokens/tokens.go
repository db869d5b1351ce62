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
		if class == lower && start > 0 && text[start-1] >= '0' && text[start-1] <= '9' {
			class = upper // hexadecimal, which is cut as finely
		}
		length := end - start
		switch class {
		case lower:
			count += 1 + (length-1)/5 + length/12*2 // long runs are rarely words
		case upper:
			count += (length + 1) / 2
		case mark:
			count += length - length/3
		case blank:
			count += blanks(text, start, end)
		case single:
			count += length
		}
		start = end
	}
	return count
}

// blanks counts a run of them. Its last space joins the next word, and a line's
// indentation joins the line end before it.
func blanks(text string, start, end int) int {
	count := (end - start) / 12
	if text[end-1] != ' ' || end == len(text) || classOf(text[end]) == single {
		count++
	}
	if end-start > 1 && (start == 0 || text[start-1] != '\n' || text[start] != ' ') {
		count++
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
