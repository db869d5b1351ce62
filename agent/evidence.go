package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"darn/repair"
	"darn/validate"
	"darn/workspace"
)

// weighEvidence says what checked the task itself, and what of the change that
// left unchecked. Running out of time here must not cost the fix.
func (r *run) weighEvidence(ctx context.Context, verdict repair.Verdict) (err error) {
	changes, witnesses := verdict.Draft.Changes(), r.goal.Targets()
	if witnesses.Failures = verdict.Fixed; len(witnesses.Failures) == 0 {
		witnesses, err = r.seekWitnesses(ctx, changes)
		for _, f := range witnesses.Failures {
			name := repair.Name(f) + " (written in this run)"
			if f.Test == "" && f.Path != "" {
				name = f.Path + " (written in this run; it cannot be built or loaded without the change)"
			}
			if !slices.Contains(r.outcome.Fixed, name) {
				r.outcome.Fixed = append(r.outcome.Fixed, name)
			}
		}
	}
	switch {
	case err != nil && !errors.Is(err, context.DeadlineExceeded):
		return err
	case len(witnesses.Failures) == 0:
		r.caveat("No test went from failing to passing: the checks show that nothing broke, not that the task is done.")
	case witnesses.Kind == validate.Test:
		r.noteUntested(ctx, witnesses, changes)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return nil
}

// seekWitnesses runs the tests that the change brought without the rest of the
// change, and returns those that then fail.
func (r *run) seekWitnesses(ctx context.Context, changes []workspace.Change) (validate.Result, error) {
	tests := slices.DeleteFunc(slices.Clone(changes), func(c workspace.Change) bool { return !workspace.IsTest(c.Path) })
	at := slices.IndexFunc(r.checks, func(c validate.Check) bool { return c.Kind == validate.Test })
	if len(tests) == 0 || len(tests) == len(changes) || at < 0 || len(r.commands) > 0 {
		return validate.Result{}, nil
	}
	r.note("running the changed tests without the rest of the change, to see them fail")
	check := r.checks[at]
	var result validate.Result
	err := r.instead(tests, func() (err error) {
		result, err = r.check(ctx, check, validate.Options{Timeout: r.patienceFor(check)}, false)
		return err
	})
	if err != nil {
		return validate.Result{}, err
	}
	result.Failures = validate.Compare(r.goal.Before(check), result).New
	return result, nil
}

// noteUntested names the changed statements that the witnesses do not run.
func (r *run) noteUntested(ctx context.Context, witnesses validate.Result, changes []workspace.Change) {
	const mostNamed = 12
	statements := repair.ChangedStatements(changes)
	if len(statements) < 2 {
		return // one statement that makes a test pass has been run
	}
	ran := r.trace(ctx, witnesses)
	var places []string
	for _, s := range statements {
		if len(ran) > 0 && !slices.ContainsFunc(ran, s.Holds) {
			places = append(places, fmt.Sprintf("%s:%d", s.Path, s.First))
		}
	}
	if more := len(places) - mostNamed; more > 0 {
		places = append(places[:mostNamed], fmt.Sprint(more, " more"))
	}
	if len(places) > 0 {
		r.caveat(fmt.Sprintf("No test of the task was seen to run the changed code at %s.", list(places)))
	}
}
