package ui

import (
	"context"
	"io"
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
	t.ClearStatus()
	_, _ = io.WriteString(t.Err, t.ErrStyle.Bold(Printable(question))+" ")
	answer := make(chan string, 1)
	go func() {
		line, _ := t.lines.ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}
