package syntax

import "bytes"

// dialect is one of the ways in which languages with braces write literals.
type dialect int

const (
	goDialect dialect = iota
	cDialect
	javaDialect
	rustDialect
	scriptDialect // TypeScript
	jsxDialect    // JavaScript and TSX, which may hold markup
)

// lexer steps over comments, literals and blocks without reading them.
// Where the source makes no sense to it, it is lost, and answers with the end.
type lexer struct {
	src     []byte
	dialect dialect
	lost    bool

	comments span // the last run of comments and the space between them
	depth    int  // of blocks within literals
	guesses  int  // how often a "<" was tried as markup in vain
}

// notable marks the bytes that may start or end something in some dialect.
var notable = [256]bool{'{': true, '}': true, '/': true, '"': true, '\'': true, '`': true, '<': true, '#': true}

// next returns the offset of the next notable byte, or the end.
func (l *lexer) next(i int) int {
	for n, c := range l.src[i:] {
		if notable[c] {
			return i + n
		}
	}
	return len(l.src)
}

// block returns the offset after the brace that closes the one at i.
func (l *lexer) block(i int) int {
	l.depth++
	defer func() { l.depth-- }()
	for open := 0; i < len(l.src) && l.depth < maxDepth; i = l.next(i) {
		switch l.src[i] {
		case '{':
			open++
			i++
		case '}':
			i++
			if open--; open == 0 {
				return i
			}
		default:
			i = l.token(i)
		}
	}
	return l.giveUp()
}

// token returns the offset after the comment or literal at i, or else i+1.
func (l *lexer) token(i int) int {
	script := l.dialect >= scriptDialect
	switch c := l.src[i]; {
	case l.isComment(i):
		return l.comment(i)
	case c == '/' && script && l.startsValue(i):
		return l.regexp(i)
	case c == '<' && l.dialect == jsxDialect && l.startsValue(i):
		return l.markup(i)
	case c == '`' && script:
		return l.template(i)
	case c == '`' && l.dialect == goDialect:
		return l.after(i+1, "`")
	case c == '#' && l.dialect == cDialect:
		return l.directive(i)
	case c == '"':
		return l.doubleQuoted(i)
	case c == '\'' && l.opensCharacter(i):
		return l.quoted(i)
	}
	return i + 1
}

func (l *lexer) isComment(i int) bool {
	return l.src[i] == '/' && i+1 < len(l.src) && (l.src[i+1] == '/' || l.src[i+1] == '*')
}

func (l *lexer) comment(i int) int {
	var end int
	switch {
	case l.src[i+1] == '/':
		end = lineEnd(l.src, i)
	case l.dialect == rustDialect:
		end = l.nestedComment(i)
	default:
		end = l.after(i+2, "*/")
	}
	if len(trimEnd(l.src[:i])) > l.comments.end {
		l.comments.start = i
	}
	l.comments.end = end
	return end
}

func (l *lexer) nestedComment(i int) int {
	for open := 0; i < len(l.src); i++ {
		if hasPrefix(l.src[i:], "/*") {
			open++
			i++
		} else if hasPrefix(l.src[i:], "*/") {
			i++
			if open--; open == 0 {
				return i + 1
			}
		}
	}
	return l.giveUp()
}

// opensCharacter tells a quote from Rust's lifetimes ('a) and C++'s digit groups (1'000).
func (l *lexer) opensCharacter(i int) bool {
	switch l.dialect {
	case rustDialect:
		rest := l.src[i+1:]
		return len(rest) > 1 && (rest[0] == '\\' || rest[0] >= 0x80 || rest[1] == '\'')
	case cDialect:
		word := lastWord(l.src[:i])
		return len(word) == 0 || word[0] > '9' || string(word) == "8"
	default:
		return true
	}
}

func (l *lexer) doubleQuoted(i int) int {
	switch before := l.src[:i]; l.dialect {
	case javaDialect:
		if hasPrefix(l.src[i:], `"""`) {
			return l.afterUnescaped(i+3, `"""`, true)
		}
	case rustDialect:
		prefix := bytes.TrimRight(before, "#")
		if word := string(lastWord(prefix)); word == "r" || word == "br" || word == "cr" {
			return l.after(i+1, `"`+string(before[len(prefix):]))
		}
		return l.afterUnescaped(i+1, `"`, true)
	case cDialect:
		if word := string(lastWord(before)); word == "R" || word == "LR" || word == "u8R" {
			delimiter, _, _ := bytes.Cut(l.src[i+1:], []byte("("))
			return l.after(i+1, ")"+string(delimiter)+`"`)
		}
	}
	return l.quoted(i)
}

func (l *lexer) quoted(i int) int { return l.afterUnescaped(i+1, string(l.src[i:i+1]), false) }

// directive steps over a line for C's preprocessor, which need not be code.
func (l *lexer) directive(i int) int {
	for i < len(l.src) && l.src[i] != '\n' {
		switch {
		case l.src[i] == '\\':
			i += escapeLength(l.src[i:])
		case l.isComment(i):
			i = l.comment(i)
		case l.src[i] == '"':
			i = max(i+1, endOfQuote(l.src, i+1, `"`, false))
		default:
			i++
		}
	}
	return min(i, len(l.src))
}

func (l *lexer) after(i int, closer string) int {
	n := bytes.Index(l.src[i:], []byte(closer))
	if n < 0 {
		return l.giveUp()
	}
	return i + n + len(closer)
}

func (l *lexer) afterUnescaped(i int, closer string, multiline bool) int {
	if end := endOfQuote(l.src, i, closer, multiline); end >= 0 {
		return end
	}
	return l.giveUp()
}

func (l *lexer) giveUp() int {
	l.lost = true
	return len(l.src)
}

// endOfQuote returns the offset after the first closer that no backslash escapes, or -1.
func endOfQuote(src []byte, i int, closer string, multiline bool) int {
	for quote := closer[0]; i < len(src); i++ {
		switch c := src[i]; {
		case c == '\\':
			i += escapeLength(src[i:]) - 1
		case c == quote && hasPrefix(src[i:], closer):
			return i + len(closer)
		case c == '\n' && !multiline:
			return -1
		}
	}
	return -1
}

func escapeLength(text []byte) int {
	if hasPrefix(text, "\\\r\n") {
		return 3
	}
	return 2
}
