package agent

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"darn/agent/event"
	"darn/internal/llm"
	"darn/internal/prompt"
)

//go:embed answer.txt
var answerQuestion string

// answer replies to a task that is a question. It runs and changes nothing.
func (r *run) answer(ctx context.Context) error {
	const mostSources = 5
	if err := r.gather(ctx); err != nil {
		return err
	}
	r.emit(event.Stage{Name: event.Answer, Detail: r.planner.Info().Name})
	messages, err := r.brief.Fit(func(prompt.Brief) string { return answerQuestion })
	if err != nil {
		return err
	}
	reply, err := r.planner.Chat(ctx, llm.Request{Messages: messages})
	if errors.Is(err, llm.ErrCut) || err == nil && strings.TrimSpace(reply.Text) == "" {
		return fmt.Errorf("%w: the model gave no whole answer; ask something narrower, or try `darn search`", ErrFailed)
	}
	if err != nil {
		return err
	}
	// These references come from the index, so they hold whatever the model says.
	lines := []string{strings.TrimSpace(reply.Text)}
	for i, hit := range r.hits[:min(mostSources, len(r.hits))] {
		if i == 0 {
			lines = append(lines, "\nSee:")
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("- %s:%d %s", hit.Path, hit.StartLine, hit.Name)))
	}
	r.outcome.Status, r.outcome.Reason, r.outcome.Answer = event.Answered, "the task was a question, and nothing was changed", strings.Join(lines, "\n")
	return nil
}
