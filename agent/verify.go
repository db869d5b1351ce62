package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"darn/agent/event"
	"darn/internal/proc"
	"darn/repair"
	"darn/validate"
	"darn/workspace"
)

// runBaseline runs the checks before any change, to tell old failures from new
// ones, and traces the failing tests that the task is about.
func (r *run) runBaseline(ctx context.Context) error {
	r.emit(event.Stage{Name: event.Baseline})
	r.detectChecks(r.paths)
	return r.tx.Together(func() error { return r.findGoal(ctx) })
}

func (r *run) findGoal(ctx context.Context) error {
	var results []validate.Result
	options := validate.Options{Timeout: r.settings.CommandTimeout}
	if share := r.settings.TimeLimit * 2 / 5; share > 0 && (options.Timeout == 0 || share < options.Timeout) {
		options.Timeout = share // the bug may be an endless loop, and the checks must run again
	}
	for _, check := range slices.Clone(r.checks) {
		result, err := r.check(ctx, check, options, true)
		others := slices.DeleteFunc(slices.Clone(r.checks), func(c validate.Check) bool { return c == check })
		switch {
		case err == nil:
			results = append(results, result)
		case result.Status == validate.Broken && slices.ContainsFunc(others, func(c validate.Check) bool { return c.Kind == check.Kind }):
			// One part of a mixed project that is not set up does not hold up the rest.
			r.checks = others
			r.caveat(fmt.Sprintf("`%s` was left out: %s", check.Command, result.Advice))
		default:
			return err
		}
	}
	r.goal = repair.NewGoal(r.Text, results, len(r.mentions.files)+len(r.mentions.names) > 0)
	for _, result := range results {
		if r.goal.Needs(result) {
			return fmt.Errorf("%w: `%s` cannot run in full: %s", ErrSetup, result.Command, result.Advice)
		}
		if blocked := result.BlockedTests(); len(blocked) > 0 {
			r.caveat(fmt.Sprintf("%s, such as %s, could not judge the change: %s.", count(len(blocked), "test"), blocked[0], result.Advice))
		}
	}
	if targets := r.goal.Targets(); targets.Kind == validate.Test {
		r.covered = r.trace(ctx, targets)
	}
	return ctx.Err()
}

// detectChecks adds the checks of any kind that has none yet.
func (r *run) detectChecks(paths []string) {
	known := slices.Clone(r.checks)
	for _, check := range validate.Detect(r.ws.Root(), paths, r.settings.Commands) {
		if !slices.ContainsFunc(known, func(c validate.Check) bool { return c.Kind == check.Kind }) {
			r.checks = append(r.checks, check)
		}
	}
}

// trace finds the lines that failing tests run, at a bounded cost. Without
// coverage the ranking does without it.
func (r *run) trace(ctx context.Context, failing validate.Result) (lines []validate.Suspect) {
	bounded, cancel := context.WithTimeout(ctx, min(time.Minute, 8*time.Second+3*failing.Duration))
	defer cancel()
	err := r.tx.TrackCheck(ctx, func() (err error) {
		lines, err = r.checker.Suspects(bounded, failing)
		return err
	})
	if err != nil && ctx.Err() == nil {
		r.note(fmt.Sprintf("no coverage of the failing tests: %v", err))
	}
	return lines
}

// verify judges the applied changes. The task's own tests go first when most
// candidates are expected to fail them; nothing passes without every check.
func (r *run) verify(ctx context.Context, changes []workspace.Change, likeliestFirst bool) (verdict repair.Verdict, err error) {
	if verdict.Failures, err = r.leftovers(ctx, changes); err != nil || len(verdict.Failures) > 0 {
		verdict.Kind, verdict.Broken = validate.Build, len(verdict.Failures)
		return verdict, err
	}
	if targets := r.goal.Targets(); likeliestFirst {
		result, err := r.check(ctx, targets.Check, validate.Options{Only: targets.Failures, Timeout: 5*time.Second + 2*targets.Duration}, false)
		if err != nil || len(result.Failures) > 0 {
			fixed := validate.Compare(targets, result).Fixed
			return repair.Verdict{Kind: validate.Test, Failures: result.Failures, Fixed: fixed, Results: []validate.Result{result}}, err
		}
	}
	paths := slices.Clone(r.paths)
	for _, change := range changes {
		if change.Op == workspace.Write && change.Base == nil {
			paths = append(paths, change.Path)
		}
	}
	if len(paths) > len(r.paths) {
		r.detectChecks(paths) // the change may bring the first test
	}
	err = r.tx.Together(func() error { return r.runChecks(ctx, &verdict, changes) })
	if err == nil && verdict.Passed() {
		err = r.keepsExamples(ctx, &verdict, changes)
	}
	return verdict, cmp.Or(err, ctx.Err())
}

// runChecks stops at the first that fails the verdict.
func (r *run) runChecks(ctx context.Context, verdict *repair.Verdict, changes []workspace.Change) error {
	for _, check := range slices.Concat(r.commands, r.checks) {
		result, err := r.check(ctx, check, validate.Options{Timeout: r.patienceFor(check)}, false)
		if err != nil {
			return err
		}
		r.goal.Judge(verdict, result, func(failures []validate.Failure) bool { return r.touches(ctx, result, failures, changes) })
		if !verdict.Passed() {
			break
		}
	}
	return nil
}

// patienceFor cuts a check short that the change has sent into an endless loop.
func (r *run) patienceFor(check validate.Check) time.Duration {
	before := r.goal.Before(check)
	if before.Status != validate.Passed && before.Status != validate.Failed || r.goal.Targets().Kind == validate.Build {
		return 0
	}
	patience := 2*time.Minute + 10*before.Duration
	if r.isFrugal() {
		patience = 20*time.Second + 5*before.Duration
	}
	if limit := r.settings.CommandTimeout; limit > 0 {
		return min(patience, limit)
	}
	return patience
}

// check runs one command inside the transaction. What no edit can mend, such
// as a missing program or the sandbox, ends the run.
func (r *run) check(ctx context.Context, check validate.Check, options validate.Options, baseline bool) (result validate.Result, err error) {
	r.emit(event.Checking{Check: check})
	options.OnLine = func(line string) { r.emit(event.Output{Line: line}) }
	result, err = r.runTracked(ctx, check, options)
	if errors.Is(err, proc.ErrCannotConfine) || errors.Is(err, proc.ErrRefused) {
		return result, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	if err != nil {
		return result, err
	}
	r.emit(event.Checked{Result: result, Baseline: baseline})
	if result.Status == validate.Broken && check.Kind == repair.Command {
		return result, fmt.Errorf("%w: the plan's command `%s` cannot run: %s", ErrFailed, check.Command, result.Advice)
	}
	if result.Status == validate.Broken {
		return result, fmt.Errorf("%w: `%s` cannot run: %s", ErrSetup, check.Command, result.Advice)
	}
	return result, nil
}

// runTracked runs a command so that what it does to the files can be taken back.
func (r *run) runTracked(ctx context.Context, check validate.Check, options validate.Options) (result validate.Result, err error) {
	track := r.tx.TrackCheck
	if check.Kind == repair.Command {
		track = r.tx.Track
	}
	err = track(ctx, func() (err error) {
		result, err = r.checker.Run(ctx, check, options)
		return err
	})
	return result, err
}
