package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"darn/agent/event"
	"darn/repair"
	"darn/validate"
)

const advice = "Name the file or function in the task, allow more tries with a longer --time, or use a stronger model"

// conclude turns the last verdict into a status that claims no more than the
// checks have shown.
func (r *run) conclude(ctx context.Context, verdict repair.Verdict) error {
	out := &r.outcome
	if !verdict.Passed() {
		next := advice
		if len(verdict.Fixed) > 0 && verdict.Broken == 0 {
			next = fmt.Sprintf("The best candidate mended %s, such as %s; its diff is in the report. To leave the others out, name the tests in the task",
				count(len(verdict.Fixed), "failure"), repair.Name(verdict.Fixed[0]))
		}
		return fmt.Errorf("%w after %s: %s\n%s", ErrFailed, count(out.Attempts, "attempt"), verdict.Problem(), next)
	}
	for _, f := range verdict.Fixed {
		out.Fixed = append(out.Fixed, repair.Name(f))
	}
	for _, f := range verdict.Excused {
		out.Excused = append(out.Excused, repair.Describe(f))
	}
	if out.Status, out.Reason = statusOf(verdict); out.Status == event.Passed {
		if err := r.weighEvidence(ctx, verdict); err != nil {
			return err
		}
	}
	for _, change := range slices.Concat(r.landed, verdict.Draft.Changes()) {
		if how := validate.Weakens(change); how != "" {
			r.caveat(fmt.Sprintf("The change alters the checks themselves, in %s.", how))
		}
	}
	diff, err := r.tx.Diff()
	if err != nil {
		return err
	}
	out.Diff, out.Files = diff.Text, append(out.Files, diff.Files...)
	out.Touched = diff.Touched
	if r.ReviewDiff != nil && !r.ReviewDiff(ctx, diff.Text) {
		return fmt.Errorf("%w: the change was declined", ErrFailed)
	}
	return nil
}

func statusOf(verdict repair.Verdict) (event.Status, string) {
	var passed, partly []string
	ran := false
	for _, result := range verdict.Results {
		switch {
		case result.Kind == repair.Command:
			ran = true
		case result.Status == validate.NoTests:
			return event.Unverified, "no tests ran, so the change is untested"
		case result.Status == validate.Passed:
			passed = append(passed, string(result.Kind))
		case result.Kind == validate.Test && len(result.Passed) == 0 && result.Ran <= len(result.Failures):
			return event.Unverified, "the tests fail as they did before the run, and none is known to pass, so the change is untested"
		case result.Kind == validate.Test:
			passed = append(passed, "the other tests")
			fallthrough
		default:
			partly = append(partly, string(result.Kind))
		}
	}
	switch {
	case len(passed) > 0 && len(partly) > 0:
		return event.Passed, fmt.Sprintf("%s passed; %s has only the failures that it had before", list(passed), list(partly))
	case len(passed) > 0:
		return event.Passed, list(passed) + " passed"
	case len(partly) > 0:
		return event.Unverified, list(partly) + " fails as it did before the run, and no other check could judge the change"
	case ran:
		return event.Unverified, "the plan's commands succeeded, but the project has no checks, so the change is untested"
	}
	return event.Unverified, "no check could judge the change, so it is untested; set TEST_COMMAND to have one"
}

func (r *run) caveat(text string) {
	if !slices.Contains(r.outcome.Caveats, text) {
		r.outcome.Caveats = append(r.outcome.Caveats, text)
	}
}

func list(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
