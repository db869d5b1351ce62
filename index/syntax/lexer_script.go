package syntax

import (
	"bytes"
	"strings"
)

// maxGuesses bounds the work on text that only looks like markup.
const maxGuesses = 100

// startsValue reports whether a "/" or "<" at i begins a value instead of
// being an operator, judging by the token before it.
func (l *lexer) startsValue(i int) bool {
	before := trimEnd(l.src[:i])
	if len(before) > l.comments.start && len(before) <= l.comments.end {
		before = trimEnd(l.src[:l.comments.start])
	}
	if len(before) == 0 {
		return true
	}
	switch string(lastWord(before)) {
	case "return", "typeof", "case", "default", "else", "yield", "await", "in", "of", "void", "throw":
		return true
	case "":
	default:
		return false
	}
	last := before[len(before)-1]
	if n := len(before); n > 1 && (last == '+' || last == '-') && before[n-2] == last {
		return false // x++ / 2
	}
	if n := len(before); n > 1 && last == '!' && (isWord(before[n-2]) || before[n-2] == ')' || before[n-2] == ']') {
		return false // x! / 2
	}
	return strings.IndexByte("(,=:[!&|?{;+-*%>~^", last) >= 0
}

func (l *lexer) regexp(start int) int {
	inClass := false
	for i := start + 1; i < len(l.src) && l.src[i] != '\n'; i++ {
		switch c := l.src[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1
		}
	}
	return l.giveUp()
}

func (l *lexer) template(i int) int {
	for i++; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '\\':
			i++
		case c == '`':
			return i + 1
		case c == '$' && hasPrefix(l.src[i:], "${"):
			i = l.block(i+1) - 1
		}
	}
	return l.giveUp()
}

// markup steps over a JSX element. Type parameters start in the same way, and
// show themselves by never being closed.
func (l *lexer) markup(start int) int {
	if end := l.element(start); end > 0 {
		return end
	}
	if l.guesses++; l.guesses > maxGuesses || l.lost {
		return l.giveUp()
	}
	return start + 1
}

func (l *lexer) element(i int) (end int) {
	for open := 0; i < len(l.src); {
		switch l.src[i] {
		case '<':
			closing := hasPrefix(l.src[i:], "</")
			if i = l.tag(i); i == 0 {
				return 0
			}
			if closing {
				open--
			} else if !bytes.HasSuffix(l.src[:i], []byte("/>")) {
				open++
			}
			if open <= 0 {
				return i
			}
		case '{':
			i = l.block(i)
		case '>', '}':
			return 0
		default:
			i++
		}
	}
	return 0
}

func (l *lexer) tag(i int) (end int) {
	for open := 0; i < len(l.src); {
		switch c := l.src[i]; {
		case c == '{':
			i = l.block(i)
		case l.isComment(i):
			i = l.comment(i)
		case c == '"' || c == '\'':
			i = l.after(i+1, string(c))
		case c == '(' || c == ';':
			return 0
		case c == '<': // the tag's own, or that of its type arguments
			open++
			i++
		case c == '>':
			i++
			if open--; open == 0 {
				return i
			}
		default:
			i++
		}
	}
	return 0
}
