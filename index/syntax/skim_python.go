package syntax

import "bytes"

// skimPython keeps the heads of definitions and the statements around them.
// A function's body becomes one digit; comments, the text of strings and the
// inside of brackets go.
func skimPython(src []byte) *excerpt {
	p := pythonLexer{lexer{src: src}}
	e := newExcerpt(src)
	for at, indent := p.nextStatement(0); at < len(src); {
		line := src[at:]
		isFunction := hasPrefix(line, "def ") || hasPrefix(line, "async def ")
		end := p.statement(at, e)
		next, nextIndent := p.nextStatement(end)
		if body := next; isFunction && nextIndent > indent {
			e.cut(end, lineStart(src, body)-1)
			for nextIndent > indent {
				end = p.statement(next, nil)
				next, nextIndent = p.nextStatement(end)
			}
			if p.lost {
				return nil
			}
			e.replace(body, end, '0')
		}
		if gap := bytes.LastIndexByte(src[end:next], '\n'); gap > 0 {
			e.cut(end, end+gap)
		}
		at, indent = next, nextIndent
	}
	if p.lost {
		return nil
	}
	return e.copyTo(len(src))
}

type pythonLexer struct{ lexer }

// nextStatement skips blank lines and comments. At the end, the indent is -1.
func (p *pythonLexer) nextStatement(i int) (at, indent int) {
	for ; i < len(p.src); i++ {
		switch p.src[i] {
		case ' ':
			indent++
		case '\t':
			indent += 8
		case '\n', '\r', '\f':
			indent = 0
		case '#':
			i = lineEnd(p.src, i) - 1
		default:
			if indent >= maxLookBack {
				return p.giveUp(), -1
			}
			return i, indent
		}
	}
	return i, -1
}

var notableInPython = [256]bool{
	'(': true, ')': true, '[': true, ']': true, '{': true, '}': true,
	'"': true, '\'': true, '#': true, '\\': true, '\n': true,
}

// statement returns the end of the code of the logical line at start, and, if
// there is an excerpt, cuts what cannot hold a name that the line defines.
func (p *pythonLexer) statement(start int, e *excerpt) int {
	src, open, opened := p.src, 0, 0
	i := start
	for ; i < len(src); i++ {
		if !notableInPython[src[i]] {
			continue
		}
		switch c := src[i]; c {
		case '(', '[', '{':
			if open++; open == 1 {
				opened = i
			}
		case ')', ']', '}':
			if open--; open == 0 && e != nil && mayBeEmpty(src, start, opened) {
				e.cut(opened+1, i)
			}
		case '"', '\'':
			end := p.text(i)
			if open == 0 && e != nil && !p.lost {
				e.cut(i+1, end-1)
			}
			i = end - 1
		case '\\':
			i += escapeLength(src[i:]) - 1
		default:
			if open == 0 {
				return len(trimEnd(src[:i]))
			}
			i = lineEnd(src, i)
		}
	}
	if open != 0 {
		return p.giveUp()
	}
	return len(trimEnd(src))
}

// mayBeEmpty reports whether the brackets at opened are those of a call, of
// parameters or of an assigned literal. Subscripts and targets need their contents.
func mayBeEmpty(src []byte, statement, opened int) bool {
	before := src[statement:opened]
	return src[opened] == '(' && len(before) > 0 && isWord(before[len(before)-1]) &&
		!hasPrefix(before, "from ") || endsWith(trimEnd(before), "=")
}

// text returns the offset after the string whose first quote is at i.
func (p *pythonLexer) text(i int) int {
	closer := string(p.src[i : i+1])
	if triple := closer + closer + closer; hasPrefix(p.src[i:], triple) {
		closer = triple
	}
	prefix := lastWord(p.src[:i])
	if len(prefix) > 2 || !bytes.ContainsAny(prefix, "fFtT") || len(prefix) == 2 && !bytes.ContainsAny(prefix, "rR") {
		return p.afterUnescaped(i+len(closer), closer, len(closer) > 1)
	}
	return p.formatted(i+len(closer), closer)
}

// formatted steps over the rest of an f-string, whose fields may hold strings with its own quotes.
func (p *pythonLexer) formatted(i int, closer string) int {
	p.depth++
	defer func() { p.depth-- }()
	for open := 0; i < len(p.src) && p.depth < maxDepth; i++ {
		switch c, rest := p.src[i], p.src[i:]; {
		case open == 0 && hasPrefix(rest, closer):
			return i + len(closer)
		case open == 0 && hasPrefix(rest, "{{"), c == '\\' && !hasPrefix(rest, `\{`):
			i++
		case c == '{':
			open++
		case c == '}' && open > 0:
			open--
		case open > 0 && (c == '"' || c == '\''):
			i = p.text(i) - 1
		}
	}
	return p.giveUp()
}
