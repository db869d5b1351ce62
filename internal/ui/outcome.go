package ui

import (
	"fmt"
	"strings"

	"darn/agent/event"
	"darn/planner"
)

// Outcome prints how a run ended. Why it failed is the caller's error to show.
// undo is the command that takes the run back.
func (t *Terminal) Outcome(o event.Outcome, undo string) {
	style := t.OutStyle
	for _, file := range o.Kept {
		t.Warn("%s", file)
	}
	switch o.Status {
	case event.Failed:
		t.line(fmt.Sprintf("%s no change was kept; report: %s", t.ErrStyle.Red("failed:"), o.Report))
		return
	case event.Answered:
		t.Printf("%s\n", Printable(o.Answer))
		return
	}
	t.progressLine("")
	t.Diff(o.Diff)
	status := style.Green(string(o.Status))
	if o.Status == event.Unverified {
		status = style.Yellow(string(o.Status))
	}
	t.Printf("\n%s: %s\n", style.Bold(status), Printable(o.Reason))
	const most = 5
	if len(o.Fixed) > 0 {
		t.Printf("now passing: %s\n", Printable(firstOf(o.Fixed, most)))
	}
	if len(o.Excused) > 0 {
		t.Printf("pre-existing: %s\n", Printable(firstOf(o.Excused, 1)))
	}
	if len(o.Touched) > 0 {
		t.Printf("changed while the checks ran: %s\n", Printable(firstOf(o.Touched, most)))
	}
	for _, caveat := range o.Caveats {
		t.Printf("%s\n", style.Yellow(Printable(caveat)))
	}
	switch t.Printf("report: %s\n", o.Report); {
	case o.DryRun:
		t.Printf("%s\n", style.Dim("This was a dry run; no file was changed."))
	case len(o.Files) > 0:
		t.Printf("%s\n", style.Dim("To take it back: "+Printable(undo)))
	}
}

func firstOf(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// Plan renders a plan as a numbered list.
func (s Style) Plan(plan planner.Plan) string {
	var out strings.Builder
	if plan.Summary != "" {
		fmt.Fprintf(&out, "%s\n", s.Bold(Printable(plan.Summary)))
	}
	for i, step := range plan.Steps {
		fmt.Fprintf(&out, "%3d. %s", i+1, Printable(step.String()))
		if step.Detail != "" {
			out.WriteString(s.Dim(": " + Printable(step.Detail)))
		}
		out.WriteString("\n")
	}
	return out.String()
}
