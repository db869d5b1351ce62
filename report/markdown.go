package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"darn/agent/event"
	"darn/internal/tokens"
	"darn/planner"
	"darn/validate"
)

// Markdown is the report: the outcome and its evidence, then how it came about.
func (l *Log) Markdown(outcome event.Outcome) string {
	l.enter(l.current.name)
	var p page
	l.outcome(&p, outcome)
	p.paragraph("## Task")
	p.block(l.task)
	l.context(&p)
	l.steps(&p)
	if len(l.baseline) > 0 {
		p.paragraph("## Checks before the change")
		results(&p, l.baseline, false)
	}
	l.attempts(&p)
	if len(l.commands) > 0 {
		p.paragraph("## Other commands")
		results(&p, l.commands, true)
	}
	p.list("## Notes", l.notes, prose)
	l.costs(&p)
	return strings.TrimSuffix(p.String(), "\n")
}

func (l *Log) outcome(p *page, o event.Outcome) {
	p.paragraph("# darn run %s: %s", o.Run, o.Status)
	if o.Status == event.Failed {
		p.block(o.Reason)
	} else {
		p.paragraph("%s.", prose(strings.ToUpper(o.Reason[:1])+o.Reason[1:]))
	}
	switch {
	case o.Answer != "":
		p.block(o.Answer)
	case o.Status == event.Failed:
		p.paragraph("Nothing that this run changed was kept.")
	case o.DryRun:
		p.paragraph("This was a dry run: the change was rolled back.")
	case len(o.Files) > 0:
		p.paragraph("To take the change back: `darn undo %s`.", o.Run)
	}
	p.list("Files changed:", o.Files, code)
	p.list("Other files that changed while the checks ran:", o.Touched, code)
	p.list("Went from failing to passing:", o.Fixed, code)
	p.list("Pre-existing failures, which are no part of the task:", o.Excused, code)
	p.list("What the checks do not show:", o.Caveats, prose)
	var kept []string
	for _, file := range o.Kept {
		kept = append(kept, file.String())
	}
	p.list("Both versions of these files were kept:", kept, prose)
	if o.Attempts > 0 {
		p.paragraph("Attempts: %d. Candidates checked: %d.", o.Attempts, o.Candidates)
	}
}

func (l *Log) context(p *page) {
	if len(l.retrieved.Snippets) == 0 {
		return
	}
	const mainSignals = 4
	var rows [][]string
	used := 0
	for _, s := range l.retrieved.Snippets {
		var signals []string
		for _, signal := range s.Signals[:min(mainSignals, len(s.Signals))] {
			signals = append(signals, fmt.Sprintf("%s %.0f%%", signal.Name, 100*signal.Share))
		}
		used += tokens.Count(s.Text)
		rows = append(rows, []string{code(fmt.Sprintf("%s:%d-%d", s.Path, s.StartLine, s.EndLine)), code(s.Name), prose(cmp.Or(strings.Join(signals, ", "), s.Why))})
	}
	p.paragraph("## Context")
	p.paragraph("About %d tokens of code, of a budget of %d.", used, l.retrieved.Budget)
	p.table([]string{"Code", "Name", "Why"}, rows)
}

func (l *Log) steps(p *page) {
	if l.plan == nil {
		return
	}
	p.paragraph("## Plan")
	if l.plan.Summary != "" {
		p.paragraph("%s", prose(l.plan.Summary))
	}
	for i, step := range l.plan.Steps {
		fmt.Fprintf(p, "%d. %s", i+1, code(step.String()))
		if step.Detail != "" && step.Action != planner.Run {
			p.WriteString(": " + prose(step.Detail))
		}
		p.WriteString("\n")
	}
	p.WriteString("\n")
}

func (l *Log) attempts(p *page) {
	const inFull = 2 // of a round's failed candidates; the rest get a line each
	round, failed := -1, 0
	for _, try := range l.tries {
		if try.Round != round {
			round, failed = try.Round, 0
			p.paragraph("## Attempt %d", round+1)
		}
		verdict := "passed"
		switch {
		case try.Problem != "" && try.Diff == "" && len(try.Results) == 0:
			verdict = "refused"
		case try.Problem != "":
			verdict = "failed"
		}
		title := strings.TrimSuffix(prose(try.Way)+", "+code(try.Target), ", ")
		if verdict == "refused" && !strings.Contains(try.Problem, "\n") {
			p.paragraph("Refused (%s): %s", title, prose(try.Problem))
			continue
		}
		if failed++; verdict == "failed" && failed > inFull && len(newLines(try.Diff)) == 1 {
			problem, _, _ := strings.Cut(try.Problem, "\n")
			p.paragraph("Failed (%s): %s gave %s", title, code(newLines(try.Diff)[0]), prose(problem))
			continue
		}
		p.paragraph("### %s: %s", strings.ToUpper(title[:1])+title[1:], verdict)
		if try.Problem != "" {
			p.block(try.Problem)
		}
		if try.Diff != "" {
			p.diff(try.Diff)
		}
		results(p, try.Results, verdict == "passed")
	}
}

func newLines(diff string) (lines []string) {
	for line := range strings.Lines(diff) {
		if added, ok := strings.CutPrefix(line, "+"); ok && !strings.HasPrefix(line, "+++ ") {
			lines = append(lines, strings.TrimSpace(added))
		}
	}
	return lines
}

// results shows each command with its output. Of many failed candidates only
// the gist is worth keeping.
func results(p *page, all []validate.Result, inFull bool) {
	const gist = 1500 // tokens
	for _, r := range all {
		p.paragraph("**%s** %s (%s): %s, exit status %d, %s", r.Kind, code(r.Command), prose(r.Source), r.Status, r.Exit, seconds(r.Duration))
		output := strings.TrimSpace(r.Output)
		if !inFull && tokens.Count(output) > gist {
			var details []string
			for _, f := range r.Failures {
				details = append(details, cmp.Or(f.Detail, f.Message))
			}
			output = tokens.Clip(cmp.Or(strings.Join(details, "\n\n"), output), gist)
		}
		if output != "" {
			p.block(output)
		}
	}
}

func (l *Log) costs(p *page) {
	row := func(s stage) []string {
		return []string{s.name, seconds(s.total), seconds(s.model), seconds(s.command),
			strconv.Itoa(s.usage.Calls), strconv.Itoa(s.usage.PromptTokens), strconv.Itoa(s.usage.CompletionTokens)}
	}
	var rows [][]string
	sum := stage{name: "**total**", total: l.now().Sub(l.started), usage: l.Usage()}
	for _, s := range l.stages {
		rows = append(rows, row(*s))
		sum.model, sum.command = sum.model+s.model, sum.command+s.command
	}
	p.paragraph("## Time and tokens")
	if len(l.models) > 0 {
		p.paragraph("Model: %s. Prompt tokens include those that the server had in its cache.", code(strings.Join(l.models, ", ")))
	}
	p.table([]string{"Stage", "Time", "In the model", "In checks", "Calls", "Prompt tokens", "Completion tokens"}, append(rows, row(sum)))
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }
