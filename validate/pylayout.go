package validate

import (
	"slices"
	"strings"
)

// pythonLayout checks indentation, which tree-sitter's grammar lets pass and
// small models often get wrong. It follows Python's tokeniser, and holds its
// peace where it meets something that it cannot follow.
func pythonLayout(text string) *SyntaxError {
	lines, ok := logicalLines(text)
	if !ok {
		return nil
	}
	levels, opened := []int{0}, false
	for _, line := range lines {
		top, reason := levels[len(levels)-1], ""
		switch at := slices.Index(levels, line.indent); {
		case opened && line.indent <= top:
			reason = "expected an indented block"
		case opened:
			levels = append(levels, line.indent)
		case line.indent > top:
			reason = "unexpected indent"
		case at < 0:
			reason = "unindent does not match any outer indentation level"
		default:
			levels = levels[:at+1]
		}
		if reason != "" {
			return &SyntaxError{Line: line.number, Reason: reason, Certain: true}
		}
		opened = line.last == ':'
	}
	if opened {
		return &SyntaxError{Line: lines[len(lines)-1].number, Reason: "expected an indented block", Certain: true}
	}
	return nil
}

// A logicalLine is a statement's line together with those that continue it.
type logicalLine struct {
	number, indent int
	last           byte // its last character outside comments
}

func logicalLines(text string) (lines []logicalLine, ok bool) {
	number, column, depth, fresh := 1, 0, 0, true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case ' ':
			column++
		case '\t':
			column += 8 - column%8
		case '\f':
			column = 0
		case '\n':
			number, column, fresh = number+1, 0, fresh || depth == 0
		case '#':
			i += len(strings.SplitN(text[i:], "\n", 2)[0]) - 1
		case '\\':
			if fresh || !strings.HasPrefix(text[i:], "\\\n") {
				return nil, false
			}
			i, number = i+1, number+1
		default:
			if fresh {
				lines, fresh = append(lines, logicalLine{number: number, indent: column}), false
			}
			lines[len(lines)-1].last = c
			if c == '"' || c == '\'' {
				length := pythonString(text[i:], isFormatPrefix(text[:i]))
				if length < 0 {
					return nil, false
				}
				number += strings.Count(text[i:i+length], "\n")
				i += length - 1
			}
			depth += strings.Count("([{", string(c)) - strings.Count(")]}", string(c))
		}
	}
	return lines, depth == 0
}

func isFormatPrefix(before string) bool {
	prefix := before[len(strings.TrimRight(before, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")):]
	return slices.Contains([]string{"f", "fr", "rf", "t", "tr", "rt"}, strings.ToLower(prefix))
}

// pythonString returns the length of the literal that text starts with, or -1
// if it has no end, or is an f-string that nests its own quotes.
func pythonString(text string, formatted bool) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			fields := strings.NewReplacer("{{", "", "}}", "").Replace(text[:i])
			if formatted && strings.Count(fields, "{") > strings.Count(fields, "}") {
				return -1
			}
			return i + len(quote)
		case text[i] == '\n' && len(quote) == 1:
			return -1
		}
	}
	return -1
}
