package ui

import (
	"context"
	"os"
	"strings"
)

// Confirm asks a yes-or-no question. No answer, or no person, means no.
func (t *Terminal) Confirm(ctx context.Context, question string) bool {
	answer := strings.ToLower(t.Ask(ctx, question+" [y/N]"))
	return answer == "y" || answer == "yes"
}

// Ask returns the line that the user types, or "" when there is none.
func (t *Terminal) Ask(ctx context.Context, question string) string {
	if !t.interactive {
		return ""
	}
	defer t.yield()()
	t.write(t.ErrStyle.Bold(Printable(question)) + " ")
	line, err := t.readUntil(ctx, "\n")
	if err != nil {
		t.write("\n")
		return ""
	}
	return strings.TrimSpace(line)
}

// Watched reports whether a person is there and sees the result too, which a pipe would take from them.
func (t *Terminal) Watched() bool {
	out, isFile := t.Out.(*os.File)
	return t.interactive && isFile && isTerminal(out)
}
