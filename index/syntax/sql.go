package syntax

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"sync"
)

var sqlCreate = sync.OnceValue(func() *regexp.Regexp {
	const part = "(?:[\\pL\\w$#@{}]+|\"[^\"]+\"|`[^`]+`|\\[[^\\]]+\\])"
	return regexp.MustCompile(`(?i)^create\s+(?:[^\s(;]+\s+){0,9}?` +
		`(table|view|index|sequence|trigger|function|procedure|proc|aggregate|type|domain|schema|package)\s+` +
		`(?:(?:body|concurrently|if\s+not\s+exists)\s+)*((?:` + part + `\.)*)(` + part + `)`)
})

// addSQLObjects finds what CREATE statements define. It reads words and not a
// tree, because no one grammar reads the dialects, their routines least of all.
func addSQLObjects(f *file) {
	const maxHead = 500
	s := sqlLexer{lexer{src: f.src}}
	previous := ""
	for word, at, end := s.word(0); word != ""; word, at, end = s.word(end) {
		granted := previous == "grant" || previous == "revoke" || previous == "," || previous == "show"
		if previous = word; word != "create" || granted {
			continue
		}
		m := sqlCreate().FindSubmatch(f.src[at:min(at+maxHead, len(f.src))])
		if m == nil || strings.EqualFold(string(m[3]), "on") { // an index with no name
			continue
		}
		kind := strings.ToLower(string(m[1]))
		kind = cmp.Or(map[string]string{
			"procedure": "function", "proc": "function", "aggregate": "function",
			"domain": "type", "schema": "module", "package": "module",
		}[kind], kind)
		end = s.endOfStatement(end)
		unquote := strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace
		f.found = append(f.found, definition{
			name: unquote(oneLine(m[3])), parent: unquote(strings.TrimSuffix(oneLine(m[2]), ".")), kind: kind,
			span: span{at, end}, signature: strings.TrimRight(oneLine(firstLine(f.src[at:end])), " (;"),
		})
	}
}

type sqlLexer struct{ lexer }

// endOfStatement finds the semicolon that is outside BEGIN and END, or the
// last word before the next statement or batch.
func (s *sqlLexer) endOfStatement(last int) int {
	open, previous := 0, ""
	for word, at, end := s.word(last); word != ""; word, at, end = s.word(end) {
		atMargin := s.src[at-1] == '\n'
		switch {
		case word == "go" && atMargin, word == "create" && (open <= 0 || atMargin):
			return last
		case word == ";" && open <= 0:
			return end
		case previous == "end" && (word == "if" || word == "loop" || word == "while" || word == "repeat"):
			open++ // that END closed something that was not counted
		case word == "begin", word == "case" && previous != "end":
			open++
		case word == "end":
			open--
		}
		previous, last = word, end
	}
	return last
}

// word returns the next token, in lower case if it is a word, else as its first byte; "" at the end.
func (s *sqlLexer) word(i int) (word string, start, end int) {
	for i < len(s.src) {
		switch c, rest := s.src[i], s.src[i:]; {
		case isSpace(c):
			i++
		case hasPrefix(rest, "--") || hasPrefix(rest, "# "):
			i = lineEnd(s.src, i)
		case hasPrefix(rest, "/*"):
			i = s.after(i+2, "*/")
		case c == '\'' || c == '"' || c == '`':
			return "'", i, s.text(i)
		case c == '$' && s.dollarQuote(i) != "":
			tag := s.dollarQuote(i)
			return "'", i, s.after(i+len(tag), tag)
		case isWord(c):
			for end = i + 1; end < len(s.src) && isWord(s.src[end]) && s.src[end] != '$'; {
				end++
			}
			return strings.ToLower(string(s.src[i:end])), i, end
		default:
			return string(rest[:1]), i, i + 1
		}
	}
	return "", i, i
}

// text steps over a quoted text. Only some dialects escape with a backslash,
// so \' is taken to close the text where what follows could follow one.
func (s *sqlLexer) text(i int) int {
	quote := string(s.src[i : i+1])
	for i = s.after(i+1, quote); i < len(s.src); i = s.after(i, quote) {
		backslashes := i - 1 - len(bytes.TrimRight(s.src[:i-1], `\`))
		if backslashes%2 == 0 || strings.IndexByte(",);\n", s.src[i]) >= 0 {
			break
		}
	}
	return i
}

// dollarQuote returns the tag, such as $body$, that opens one of PostgreSQL's
// strings at i. MySQL scripts use $$ to end statements, and never after AS or DO.
func (s *sqlLexer) dollarQuote(i int) string {
	if before := strings.ToLower(string(lastWord(trimEnd(s.src[:i])))); before != "as" && before != "do" {
		return ""
	}
	for end := i + 1; end < len(s.src) && isWord(s.src[end]); end++ {
		if s.src[end] == '$' {
			return string(s.src[i : end+1])
		}
	}
	return ""
}
