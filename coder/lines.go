package coder

import (
	"slices"
	"strings"
)

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// firstText is the index of the first line that is not blank, or len(lines).
func firstText(lines []string) int {
	if i := slices.IndexFunc(lines, func(line string) bool { return !isBlank(line) }); i >= 0 {
		return i
	}
	return len(lines)
}

func trimBlank(lines []string) []string {
	lines = lines[firstText(lines):]
	for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// essence is the lines that are not blank, without their outer white space.
func essence(lines []string) []string {
	var out []string
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" {
			out = append(out, line)
		}
	}
	return out
}

func lineSet(lines []string) map[string]bool {
	set := make(map[string]bool, len(lines))
	for _, line := range lines {
		set[line] = true
	}
	return set
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return hasAnyPrefix(line, "//", "/*", "* ", "*/", "# ", "#!", "##", "-- ", "<!--") || line == "*" || line == "#"
}

// InsideString marks the lines that begin within a multi-line string, whose
// white space is data.
func InsideString(lines []string) []bool {
	inside := make([]bool, len(lines))
	open := ""
	for i, line := range lines {
		inside[i] = open != ""
		if open == "" && isComment(line) {
			continue
		}
		open = openQuote(line, open)
	}
	return inside
}

// openQuote returns the multi-line quote that is open at the end of line.
func openQuote(line, open string) string {
	for i := 0; i < len(line); i++ {
		switch rest := line[i:]; {
		case rest[0] == '\\' && open != "`":
			i++
		case open != "":
			if strings.HasPrefix(rest, open) {
				i, open = i+len(open)-1, ""
			}
		case hasAnyPrefix(rest, `"""`, `'''`):
			i, open = i+2, rest[:3]
		case hasAnyPrefix(rest, " // ", " # "):
			return ""
		case strings.ContainsRune("\"'`", rune(rest[0])):
			open = rest[:1]
		}
	}
	if open == `"` || open == "'" {
		return ""
	}
	return open
}

// docstring returns the range of the string that opens a Python definition's
// body, or an empty range.
func docstring(lines []string) (start, end int) {
	inside := append(InsideString(lines), false)
	for i := 1; i < len(lines) && !inside[i]; i++ {
		header, _, _ := strings.Cut(lines[i-1], " #")
		if !strings.HasSuffix(strings.TrimSpace(header), ":") {
			continue
		}
		if start = i + firstText(lines[i:]); start == len(lines) || !hasAnyPrefix(strings.TrimLeft(lines[start], " \trRuU"), `"""`, `'''`) {
			return 0, 0
		}
		return start, start + 1 + slices.Index(inside[start+1:], false)
	}
	return 0, 0
}
