package ui

import (
	"os"
	"strings"
)

// Diff prints a unified diff as the command's result. A pipe gets the exact
// bytes, so that `git apply` accepts them.
func (t *Terminal) Diff(text string) {
	if out, ok := t.Out.(*os.File); ok && isTerminal(out) {
		text = t.OutStyle.Diff(text)
	}
	t.Printf("%s", text)
}

// Diff colours a unified diff.
func (s Style) Diff(text string) string {
	var out strings.Builder
	inHunk := false
	for line := range strings.Lines(Printable(text)) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "@@"):
			inHunk, line = true, s.Cyan(line)
		case !inHunk || strings.HasPrefix(line, "diff "):
			inHunk, line = false, s.Bold(line)
		case strings.HasPrefix(line, "+"):
			line = s.Green(line)
		case strings.HasPrefix(line, "-"):
			line = s.Red(line)
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
