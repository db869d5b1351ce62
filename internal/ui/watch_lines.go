package ui

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"darn/agent/event"
	"darn/planner"
	"darn/validate"
)

// margin is the width of a line's stage and mark.
const margin = 12

// say prints a line that stays. A terminal gets it wrapped beside the margin,
// with each stage named once; a pipe gets whole lines, each with its stage.
func (w *Watcher) say(mark, text string) {
	if mark == "" {
		mark = " "
	}
	label, text := w.stage, Printable(text)
	if w.t.live {
		if label == w.labelled {
			label = ""
		}
		w.labelled = w.stage
		text = strings.ReplaceAll(wrapWords(text, w.room()), "\n", "\n"+strings.Repeat(" ", margin))
	}
	w.t.progressLine(fmt.Sprintf("%s %s %s", w.t.ErrStyle.Dim(fmt.Sprintf("%-9s", label)), mark, text))
}

func (w *Watcher) room() int { return max(w.t.width()-margin-1, 20) }

// wrapWords breaks lines at spaces only, so that flags and paths stay whole.
func wrapWords(text string, width int) string {
	const hyphen, unbreakable = "-", "\u2011" // ansi breaks after any hyphen
	return strings.ReplaceAll(ansi.Wordwrap(strings.ReplaceAll(text, hyphen, unbreakable), width, ""), unbreakable, hyphen)
}

func (w *Watcher) showPlan(plan planner.Plan) {
	for line := range strings.Lines(Style{}.Plan(plan)) {
		w.say("", strings.TrimSpace(line))
	}
}

func (w *Watcher) showResult(r validate.Result) {
	style := w.t.ErrStyle
	mark, status := style.Red("✗"), string(r.Status)
	switch {
	case r.Status == validate.Passed:
		mark = style.Green("✓")
	case r.Status == validate.NoTests:
		mark = style.Yellow("–")
	case r.Status == validate.Failed && r.Failures[0].Test != "":
		status = fmt.Sprintf("%d failed", len(r.Failures))
	}
	command, verdict := r.Command, fmt.Sprintf(" (%s, %.1f s)", status, r.Duration.Seconds())
	if w.t.live { // the report has it in full
		command = ansi.Truncate(command, max(w.room()-len(r.Kind)-len(": ")-len(verdict), 20), "…")
	}
	w.say(mark, fmt.Sprintf("%s: %s%s", r.Kind, command, verdict))
	if lines := strings.Split(strings.TrimSpace(r.Output), "\n"); string(r.Kind) == string(planner.Run) && w.t.live {
		const most = 10
		for _, line := range lines[max(0, len(lines)-most):] {
			w.t.progressLine(fmt.Sprintf("%-9s %s %s", "", style.Dim("|"), Printable(line)))
		}
	}
}

// showTried says why a candidate was not kept. One after another fails the same
// test, so a terminal gets only the part that differs from the last.
func (w *Watcher) showTried(e event.Tried) {
	problem, _, _ := strings.Cut(e.Problem, "\n")
	if problem == "" {
		return
	}
	shown := problem
	if subject, message, ok := strings.Cut(problem, ": "); ok && w.t.live && strings.HasPrefix(w.problem, subject+": ") {
		shown = message
	}
	w.problem = problem
	w.say(w.t.ErrStyle.Red("✗"), strings.TrimPrefix(e.Target+": ", ": ")+shown)
}

func describeContext(e event.Retrieved) string {
	const most = 4
	var names []string
	for _, s := range e.Snippets[:min(most, len(e.Snippets))] {
		if s.Name == "" || s.WholeFile {
			names = append(names, s.Path)
		} else {
			names = append(names, s.Name)
		}
	}
	switch more := len(e.Snippets) - most; {
	case len(names) == 0:
		return "no code bears on the task"
	case more > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func describeReply(e event.Replied) string {
	u := e.Usage
	text := fmt.Sprintf("%s read %d tokens and wrote %d in %.1f s", e.Model, u.PromptTokens, u.CompletionTokens, u.Duration.Seconds())
	if writing := u.Duration - u.FirstToken; writing > 50*time.Millisecond {
		text += fmt.Sprintf(" (%.1f tokens/s)", float64(u.CompletionTokens)/writing.Seconds())
	}
	return text
}
