package syntax

import "bytes"

// withoutLuaComments blanks comments, which Lua's grammar counts into the
// function below them, and fails on where they hold annotations.
func withoutLuaComments(src []byte) []byte {
	var comments []span
	for i := 0; i < len(src); {
		switch c := src[i]; {
		case hasPrefix(src[i:], "--"):
			end := lineEnd(src, i)
			if long := endOfLongBrackets(src, i+2); long > 0 {
				end = long
			}
			comments, i = append(comments, span{i, end}), end
		case c == '"' || c == '\'':
			i = max(i+1, endOfQuote(src, i+1, string(c), false))
		default:
			i = max(i+1, endOfLongBrackets(src, i))
		}
	}
	return blanked(src, comments...)
}

// endOfLongBrackets returns the offset after [[text]] or [==[text]==] at i, or 0 if none starts there.
func endOfLongBrackets(src []byte, i int) int {
	if !hasPrefix(src[i:], "[") {
		return 0
	}
	rest := bytes.TrimLeft(src[i+1:], "=")
	if !hasPrefix(rest, "[") {
		return 0
	}
	l := lexer{src: src}
	return l.after(i, "]"+string(src[i+1:len(src)-len(rest)])+"]")
}
