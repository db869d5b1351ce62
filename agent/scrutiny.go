package agent

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"darn/agent/event"
	"darn/coder"
	"darn/internal/proc"
	"darn/repair"
	"darn/validate"
	"darn/workspace"
)

// keepsExamples fails a repair that breaks a doctest of a changed file. Many
// projects document examples that their test command never runs.
func (r *run) keepsExamples(ctx context.Context, verdict *repair.Verdict, changes []workspace.Change) error {
	argv, _ := proc.Simple(r.goal.Targets().Command)
	runner := slices.IndexFunc(argv, func(word string) bool { return path.Base(word) == "pytest" })
	if runner < 0 || !r.onlyMendsTests() {
		return nil
	}
	argv = append(argv[:runner+1], "-q", "-o", "addopts=", "--doctest-modules")
	options := len(argv)
	for _, change := range changes {
		if path.Ext(change.Path) == ".py" && strings.Contains(change.Before(), ">>> ") {
			argv = append(argv, "./"+change.Path)
		}
	}
	if len(argv) == options {
		return nil
	}
	check := validate.Check{Kind: validate.Test, Command: proc.Quote(argv...), Source: "the documented examples"}
	limit := validate.Options{Timeout: 10*time.Second + r.goal.Targets().Duration}
	after, err := r.runTracked(ctx, check, limit)
	if err != nil || after.Status != validate.Failed {
		return err
	}
	var before validate.Result
	err = r.instead(nil, func() (err error) {
		before, err = r.runTracked(ctx, check, limit)
		return err
	})
	if broken := validate.Compare(before, after).New; len(broken) > 0 && len(before.Passed) > 0 {
		r.emit(event.Checked{Result: after})
		verdict.Kind, verdict.Failures, verdict.Broken = validate.Test, broken, len(broken)
		verdict.Results = append(verdict.Results, after)
	}
	return err
}

// refuseIdleLine refuses a one-line fix if the checks pass just as well with no line
// there: it has only switched the old line off, or put something untested in its place.
// A line that crashed is exempt, since tests may need no more of it than that it runs.
func (r *run) refuseIdleLine(ctx context.Context, changes []workspace.Change) (*coder.Refusal, error) {
	without, place, ok := repair.WithoutItsLine(changes)
	crashed := slices.ContainsFunc(r.goal.Targets().Failures, func(f validate.Failure) bool { return slices.Contains(placesOf(f), place) })
	if !ok || crashed {
		return nil, nil
	}
	r.note("running the checks without the changed line, to see that they need it")
	deletion := []workspace.Change{without}
	var verdict repair.Verdict
	err := r.instead(deletion, func() (err error) {
		verdict, err = r.verify(ctx, deletion, true)
		return err
	})
	if err != nil || !verdict.Passed() {
		return nil, err
	}
	return &coder.Refusal{Reason: fmt.Sprintf("the checks pass just as well without line %d of %s, so the new line is not shown to do anything", place.Line, place.Path)}, nil
}

// shrink takes out each hunk that the fix passes without. A small model that
// rewrites a definition also changes things that no test looks at.
func (r *run) shrink(ctx context.Context, best repair.Verdict) (repair.Verdict, error) {
	const mostTries = 8
	// Running out of time here must not cost the fix.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Second))
		defer cancel()
	}
	kept, parts := r.tx.Mark(), best.Draft.Parts()
	for next, tries := 0, 0; len(parts) > 1 && next < len(parts) && tries < mostTries && ctx.Err() == nil; tries++ {
		if err := r.tx.Revert(r.floor); err != nil {
			return best, err
		}
		verdict, err := r.test(ctx, parts[next], true)
		if err != nil && ctx.Err() == nil && !errors.As(err, new(*coder.Refusal)) {
			return best, err
		}
		if err != nil || !verdict.Passed() {
			next++
			continue
		}
		best, kept, parts = verdict, r.tx.Mark(), verdict.Draft.Parts()
		r.emit(event.Tried{Round: r.outcome.Attempts - 1, Way: string(repair.Smaller), Diff: verdict.Diff, Results: verdict.Results})
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return best, ctx.Err()
	}
	return best, r.tx.Revert(kept)
}
