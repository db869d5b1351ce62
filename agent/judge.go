package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"darn/agent/event"
	"darn/coder"
	"darn/planner"
	"darn/repair"
	"darn/validate"
	"darn/workspace"
)

// place returns base with an answer's edits, if they get past the guards.
// planned says that the answer is to a step of the plan, and not a repair.
func (r *run) place(ctx context.Context, base *coder.Draft, answer coder.Answer, planned bool) (*coder.Draft, []string, error) {
	draft := base.Copy()
	placed, err := draft.Place(r.brief, answer)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range draft.Changes() {
		if !slices.Contains(placed.Paths, change.Path) {
			continue
		}
		inPlan := planned && slices.ContainsFunc(r.steps, func(s planner.Step) bool { return s.Path == change.Path })
		if err := r.admit(ctx, change, inPlan, answer.Hide); err != nil {
			return nil, nil, err
		}
	}
	r.note(placed.Notes...)
	return draft, placed.Paths, nil
}

// admit refuses a change that is not worth running. cheap says that it is one of many guesses.
func (r *run) admit(ctx context.Context, change workspace.Change, inPlan, cheap bool) error {
	guard := r.guard()
	if refusal := guard.Inspect(change, inPlan); refusal != nil {
		return refusal
	}
	if r.isFrugal() { // others are doubted once they pass: a real failure tells them more
		if refusal := guard.Doubt(change); refusal != nil {
			return refusal
		}
	}
	if err := r.checkSyntax(ctx, change, cheap); err != nil {
		return &coder.Refusal{Reason: err.Error()}
	}
	return nil
}

// judge gives the verdict on a draft, or on the fault that there is none.
func (r *run) judge(ctx context.Context, c repair.Candidate, draft *coder.Draft, fault error) (verdict repair.Verdict, err error) {
	if err = fault; err == nil {
		verdict, err = r.test(ctx, draft, r.repairing && r.isFrugal())
	}
	if errors.Is(err, workspace.ErrChanged) {
		r.note(fmt.Sprintf("%v; starting again from the new text", err))
		verdict = repair.Verdict{Stale: true, Refusal: &coder.Refusal{Reason: err.Error()}}
		r.tried, r.covered = nil, nil
		err = r.gather(ctx)
	}
	if errors.As(err, &verdict.Refusal) {
		err = nil
	}
	if err == nil {
		r.emit(event.Tried{Round: r.outcome.Attempts - 1, Way: string(c.Way), Target: c.Request.String(), Diff: verdict.Diff, Results: verdict.Results, Problem: verdict.Problem()})
	}
	return verdict, err
}

// test applies a draft and runs the checks. It stays applied only if it passes.
func (r *run) test(ctx context.Context, draft *coder.Draft, likeliestFirst bool) (repair.Verdict, error) {
	changes := draft.Changes()
	if len(changes)+len(r.landed) == 0 && r.firstEdit < r.lastEdit {
		return repair.Verdict{}, coder.ErrUnchanged
	}
	if !r.isNew(changes) {
		return repair.Verdict{}, repair.ErrRepeat
	}
	if err := r.tx.Apply(changes...); errors.As(err, new(workspace.UnfitError)) && !errors.Is(err, workspace.ErrChanged) {
		return repair.Verdict{Draft: draft, Refusal: &coder.Refusal{Reason: err.Error()}}, nil
	} else if err != nil {
		return repair.Verdict{}, err
	}
	r.outcome.Candidates++
	verdict, err := r.verify(ctx, slices.Concat(r.landed, changes), likeliestFirst)
	if err != nil {
		return verdict, err
	}
	if verdict.Passed() {
		verdict.Refusal = r.guard().Doubt(changes...)
	}
	if verdict.Passed() && r.isFrugal() {
		if verdict.Refusal, err = r.refuseIdleLine(ctx, changes); err != nil {
			return verdict, err
		}
	}
	diff, err := r.tx.Diff()
	if verdict.Draft, verdict.Diff = draft, diff.Text; err == nil && !verdict.Passed() {
		err = r.tx.Revert(r.floor)
	}
	return verdict, err
}

// isNew reports, once, that these changes have not been tried in any spacing.
func (r *run) isNew(changes []workspace.Change) bool {
	var text strings.Builder
	for _, change := range changes {
		fmt.Fprintln(&text, change.Op, change.Path)
		for line := range strings.Lines(change.Text) {
			if code := strings.TrimSpace(line); code != "" {
				fmt.Fprintln(&text, strings.Index(line, code), code)
			}
		}
	}
	key := sha256.Sum256([]byte(text.String()))
	if r.tried == nil {
		r.tried = map[[sha256.Size]byte]bool{}
	}
	seen := r.tried[key]
	r.tried[key] = true
	return !seen
}

func (r *run) guard() repair.Guard {
	guard := repair.Guard{Task: r.Text, Failing: r.brief.Failures}
	for _, check := range r.checks {
		guard.Commands = append(guard.Commands, check.Command)
	}
	if r.goal.Targets().Kind != validate.Test {
		guard.Failing = ""
	}
	for _, snippet := range r.brief.Snippets {
		if guard.Failing != "" && workspace.IsTest(snippet.Path) {
			guard.Failing += "\n" + snippet.Text
		}
	}
	return guard
}
