package coder

import "strings"

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// outdent takes prefix off the lines that have it.
func outdent(lines []string, prefix string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = strings.TrimPrefix(line, prefix)
	}
	return out
}

// indentUnit is one level of indentation in these lines, or "" if none shows.
func indentUnit(lines []string) string {
	votes, best, previous := map[string]int{}, "", ""
	inside := InsideString(lines)
	for i, line := range lines {
		if isBlank(line) || inside[i] || isComment(line) {
			continue
		}
		indent := indentOf(line)
		if step, deeper := strings.CutPrefix(indent, previous); deeper && step != "" && i > firstText(lines) {
			if step[0] == '\t' {
				step = "\t"
			}
			if votes[step]++; votes[step] > votes[best] {
				best = step
			}
		}
		previous = indent
	}
	return best
}

// margin says how a reply's indentation maps to a file's.
type margin struct {
	from, to         string // the same level in the reply and in the file
	fromUnit, toUnit string
}

// marginBetween lines a reply's line up with the file's line that it stands for.
func marginBetween(reply []string, replyLine string, file []string, fileLine string) margin {
	m := margin{from: indentOf(replyLine), to: indentOf(fileLine), fromUnit: indentUnit(reply), toUnit: indentUnit(file)}
	if m.fromUnit == "" || m.toUnit == "" {
		m.fromUnit, m.toUnit = m.toUnit+m.fromUnit, m.toUnit+m.fromUnit
	}
	return m
}

// apply re-indents lines. Within a multi-line string, white space is data: a
// line moves only if that makes it one of the file's, or it is a docstring.
func (m margin) apply(lines, file []string) []string {
	if m.from == m.to && m.fromUnit == m.toUnit {
		return lines
	}
	known, inside := lineSet(file), InsideString(lines)
	out := make([]string, len(lines))
	inDocstring := false
	for i, line := range lines {
		if !inside[i] {
			inDocstring = hasAnyPrefix(strings.TrimSpace(line), `"""`, `'''`)
		}
		moved := m.move(line)
		if inside[i] && !known[moved] && (known[line] || !inDocstring) {
			moved = line
		}
		out[i] = moved
	}
	return out
}

func (m margin) move(line string) string {
	if isBlank(line) {
		return ""
	}
	indent := indentOf(line)
	unit := max(1, len(m.fromUnit))
	extra := len(indent) - len(m.from)
	if extra < 0 {
		return m.to[:max(0, len(m.to)+extra/unit*len(m.toUnit))] + line[len(indent):]
	}
	if m.fromUnit == m.toUnit {
		return m.to + line[len(m.from):]
	}
	return m.to + strings.Repeat(m.toUnit, extra/unit) + strings.Repeat(" ", extra%unit) + line[len(indent):]
}
