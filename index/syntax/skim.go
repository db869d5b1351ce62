package syntax

import (
	"bytes"
	"strings"
)

func skimGo(src []byte) *excerpt {
	return skimBraces(src, goDialect, func([]byte) bool { return true })
}

func skimRust(src []byte) *excerpt {
	return skimBraces(src, rustDialect, func(head []byte) bool {
		return hasWord(head, "fn", "use", "struct")
	})
}

func skimJava(src []byte) *excerpt {
	return skimBraces(src, javaDialect, func(head []byte) bool {
		return followsParameters(head) && !hasWord(head, "class", "interface", "enum", "record")
	})
}

func skimC(src []byte) *excerpt {
	return skimBraces(src, cDialect, func(head []byte) bool {
		head = head[bytes.LastIndex(head, []byte("\n\n"))+1:]
		return endsWith(head, ")") || endsWith(head, "=") ||
			followsParameters(head) && !hasWord(head, "class", "struct", "union", "enum", "namespace")
	})
}

func skimScript(src []byte) *excerpt { return skimBraces(src, scriptDialect, isScriptBody) }
func skimJSX(src []byte) *excerpt    { return skimBraces(src, jsxDialect, isScriptBody) }

func isScriptBody(head []byte) bool {
	if last := string(lastWord(head)); last == "import" || last == "type" {
		return true
	}
	if !endsWith(head, "=>") && !followsParameters(head) {
		return false
	}
	line := bytes.TrimSpace(head[lineStart(head, len(head)):])
	wrapper := strings.IndexByte("(!", line[0]) >= 0 && hasWord(line, "function") || hasPrefix(line, "(async") ||
		hasPrefix(line, "(()") || bytes.Contains(line, []byte("= (function")) || bytes.Contains(line, []byte("= (() "))
	return !wrapper && !hasWord(head, "class", "interface", "enum", "namespace", "if", "catch", "try", "else",
		"describe", "suite", "context", "define", "$", "jQuery")
}

// skimBraces cuts comments, the text of strings and the inside of bodies from a
// language with braces. From the text since the last statement, isBody guesses
// whether a brace opens a body without definitions. A wrong guess costs time
// only: the walker notices when it needs something that was cut.
func skimBraces(src []byte, d dialect, isBody func(head []byte) bool) *excerpt {
	l, e := &lexer{src: src, dialect: d}, newExcerpt(src)
	open, afterBrace := 0, 0
	for i, end := l.next(0), 0; i < len(src); i = l.next(end) {
		if d == goDialect {
			cutGoParameters(e, end, i)
		}
		switch c := src[i]; c {
		case '{':
			head := e.copyTo(i).text[afterBrace:]
			end = i + 1
			if isBody(trimEnd(head[bytes.LastIndexByte(head, ';')+1:])) {
				if end = l.block(i); !l.lost {
					e.cutBody(i, end)
				}
			} else {
				open++
			}
			afterBrace = len(e.copyTo(end).text)
		case '}':
			end = i + 1
			afterBrace = len(e.copyTo(end).text)
			if open--; open < 0 {
				return nil
			}
		default:
			end = l.token(i)
			if l.isComment(i) {
				cutComment(e, i, end)
			} else if end > i+2 && isText(c, d) && src[end-1] == c {
				e.cut(i+1, end-1)
			}
		}
	}
	if l.lost || open != 0 {
		return nil
	}
	return e.copyTo(len(src))
}

// cutGoParameters empties the lists of parameters and arguments in a run of plain code.
func cutGoParameters(e *excerpt, start, end int) {
	for {
		n := bytes.IndexByte(e.src[start:end], ')')
		if n < 0 {
			return
		}
		closed := start + n
		if opened := start + bytes.LastIndexByte(e.src[start:closed], '('); opened > start {
			switch string(lastWord(e.src[start:opened])) {
			case "", "func", "const", "var", "type", "import":
			default:
				e.cut(opened+1, closed)
			}
		}
		start = closed + 1
	}
}

// cutComment leaves what the comment meant to the grammar: a space or a line break.
func cutComment(e *excerpt, start, end int) {
	switch {
	case e.src[start+1] == '/':
		e.cut(start, end)
	case countLines(e.src[start:end]) > 0:
		e.replace(start, end, '\n')
	default:
		e.replace(start, end, ' ')
	}
}

// isText reports whether a quote opens a literal that is still one when empty.
func isText(quote byte, d dialect) bool {
	return (quote == '"' || quote == '`') && d != cDialect || quote == '\'' && d >= scriptDialect
}

// followsParameters reports whether head ends with a parameter list, or with a type after one.
func followsParameters(head []byte) bool {
	if bytes.IndexByte(head, ')') < 0 {
		return false
	}
	last := head[len(head)-1]
	return isWord(last) && string(lastWord(head)) != "return" && string(lastWord(head)) != "default" ||
		last == ')' || last == '>' || last == ']'
}
