package coder

import (
	"fmt"
	"strings"

	"darn/internal/tokens"
	"darn/workspace"
)

// Target is the code to write.
type Target struct {
	Path   string
	Symbol string // "" for the file as a whole
	Line   int    // a line of the symbol, to tell namesakes apart; may be 0
	Create bool
}

func (t Target) String() string {
	switch {
	case t.Symbol == "":
		return t.Path
	case t.Line == 0:
		return fmt.Sprintf("%s in %s", t.Symbol, t.Path)
	}
	return fmt.Sprintf("%s at %s:%d", t.Symbol, t.Path, t.Line)
}

// TargetAt is the innermost function or type around a line, or else the file.
func (d *Draft) TargetAt(path string, line int) Target {
	text, _ := d.Text(path) // Prepare reports a file that cannot be read
	target := Target{Path: path, Line: line}
	for _, def := range flatten((&placer{path: path}).outline(splitLines(text))) {
		if def.start < line && line <= def.end && !def.isValue() {
			target.Symbol = def.Qualified()
		}
	}
	return target
}

// Size counts the lines that rewriting a target takes, beyond its signature and docstring.
func (d *Draft) Size(target Target) int {
	text, _ := d.Text(target.Path) // Prepare reports a file that cannot be read
	lines := splitLines(text)
	if def := find((&placer{path: target.Path}).outline(lines), target.Symbol, target.Line); def != nil {
		lines = lines[def.start:def.end]
		lines = lines[headOf(lines, target.Symbol):]
	}
	return len(essence(lines))
}

// GoesWhole reports whether a file is small enough to be written out again.
func GoesWhole(text string) bool { return strings.Count(text, "\n") <= wholeFileLines }

// Summary shows the model the changes so far, as a diff with no context,
// within about budget tokens.
func Summary(changes []workspace.Change, budget int) string {
	var out strings.Builder
	for _, change := range changes {
		switch change.Op {
		case workspace.Rename:
			fmt.Fprintf(&out, "renamed %s to %s\n", change.Path, change.To)
		case workspace.Delete:
			fmt.Fprintf(&out, "deleted %s\n", change.Path)
		case workspace.Write:
			before := change.Before()
			fmt.Fprintf(&out, "%s:\n", change.Path)
			old, fresh := splitLines(before), splitLines(change.Text)
			for _, hunk := range workspace.DiffLines(before, change.Text) {
				for _, line := range hunk.Old.Of(old) {
					out.WriteString("-" + line + "\n")
				}
				from, to := hunk.New.From(), hunk.New.To()
				// A new definition should not seem to start with the end of the one above it.
				for hunk.Old.From() == hunk.Old.To() && to < len(fresh) && fresh[from] == fresh[to] && !isBlank(fresh[from]) {
					from, to = from+1, to+1
				}
				for _, line := range fresh[from:to] {
					out.WriteString("+" + line + "\n")
				}
			}
		}
	}
	return tokens.Clip(out.String(), budget)
}
