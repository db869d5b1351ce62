package syntax

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	exportMacro = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:template\s*<.*>\s*)?(?:class|struct)((?:\s+[A-Z][A-Z0-9]*_[A-Z0-9_]+(?:\([^()]*\))?)+)\s+(\w+)\s*(?:[:{]|final\b|$)`)
	})
	loneMacro = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^_*[A-Z][A-Z0-9]*_[A-Z0-9_]+(?:\([^;{}]*\))?$`)
	})
	untypedFunction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w:]*[a-z][\w:]*\s*\(`) })
)

// preprocessed blanks the uses of C's preprocessor that the grammars cannot read.
func preprocessed(src []byte) []byte {
	lines := codeLines(src)
	return blanked(src, slices.Concat(partialBranches(src, lines), strayMacros(src, lines), commentsInMacros(src, lines))...)
}

// withoutPartialBranches is that part of preprocessed which C# needs.
func withoutPartialBranches(src []byte) []byte {
	return blanked(src, partialBranches(src, codeLines(src))...)
}

// codeLines returns the lines that hold more than comments, trimmed. A directive is one line.
func codeLines(src []byte) []span {
	var lines []span
	l := lexer{src: src, dialect: cDialect}
	for i := 0; i < len(src); {
		if isSpace(src[i]) || l.isComment(i) {
			i = l.token(i)
			continue
		}
		end := i + 1
		if src[i] == '#' {
			end = l.directive(i)
		}
		for end < len(src) && src[end] != '\n' && !l.isComment(end) {
			if end++; src[end-1] == '"' {
				end = max(end, endOfQuote(src, end, `"`, false))
			}
		}
		lines, i = append(lines, span{i, i + len(trimEnd(src[i:end]))}), end
	}
	return lines
}

// commentsInMacros finds the comments after which a macro goes on, where the grammars end it.
func commentsInMacros(src []byte, lines []span) []span {
	var parts []span
	for _, line := range lines {
		for at := line.start; src[line.start] == '#'; {
			before, rest, _ := bytes.Cut(src[at:line.end], []byte("/*"))
			comment, after, _ := bytes.Cut(rest, []byte("*/"))
			if len(after) == 0 || countLines(comment) > 0 || bytes.Count(before, []byte(`"`))%2 == 1 {
				break
			}
			parts = append(parts, span{at + len(before), line.end - len(after)})
			at = line.end - len(after)
		}
	}
	return parts
}

// partialBranches finds conditionals that hold parts of declarations, such as a
// parameter or a function's head. Of each, all but the first branch is to go.
func partialBranches(src []byte, lines []span) []span {
	type conditional struct {
		opening   span
		otherwise int // where the second branch starts, or 0
		braces    int // that the first branch leaves open
		partial   bool
	}
	var open []conditional
	var parts []span
	between := true // the last line ended a declaration
	for _, line := range lines {
		text := src[line.start:line.end]
		directive := ""
		if text[0] == '#' {
			directive = string(bytes.TrimLeft(text[1:min(len(text), 16)], " \t"))
		}
		switch n := len(open) - 1; {
		case strings.HasPrefix(directive, "if"):
			open = append(open, conditional{opening: line, partial: !between})
		case n >= 0 && (strings.HasPrefix(directive, "el") || strings.HasPrefix(directive, "endif")):
			c := &open[n]
			if c.otherwise == 0 {
				c.otherwise, c.partial = line.start, c.partial || !between || c.braces != 0
			}
			if strings.HasPrefix(directive, "endif") {
				if open = open[:n]; c.partial {
					parts = append(parts, c.opening, span{c.otherwise, line.end})
				}
			}
		case directive == "":
			between = bytes.ContainsAny(text[len(text)-1:], ";{}:") || isLoneMacro(text)
			if n >= 0 {
				open[n].braces += bytes.Count(text, []byte("{")) - bytes.Count(text, []byte("}"))
			}
		}
	}
	return parts
}

// strayMacros finds macros in a class's head, and those that stand alone between declarations.
func strayMacros(src []byte, lines []span) []span {
	var parts []span
	between := true
	for i, line := range lines {
		text := src[line.start:line.end]
		if text[0] == '#' {
			continue
		}
		if hasPrefix(text, "class") || hasPrefix(text, "struct") || hasPrefix(text, "template") {
			if m := exportMacro().FindSubmatchIndex(text); m != nil && string(text[m[4]:m[5]]) != "final" {
				parts = append(parts, span{line.start + m[2], line.start + m[3]})
			}
		}
		var next []byte
		if i+1 < len(lines) {
			next = src[lines[i+1].start:lines[i+1].end]
		}
		// Not so a macro that is a function's head or its type.
		if between && isLoneMacro(text) && !hasPrefix(next, "{") && !untypedFunction().Match(next) {
			parts = append(parts, line)
		} else {
			between = bytes.ContainsAny(text[len(text)-1:], ";{}:")
		}
	}
	return parts
}

func isLoneMacro(line []byte) bool {
	return (line[0] == '_' || line[0]-'A' < 26) && line[len(line)-1] != ';' && loneMacro().Match(line)
}
