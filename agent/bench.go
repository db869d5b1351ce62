package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"darn/agent/event"
	"darn/coder"
	"darn/planner"
	"darn/repair"
	"darn/validate"
	"darn/workspace"
)

// bench is where candidates are tried. The files rest at the floor while the
// model writes; each candidate is a draft that is applied, checked and, unless
// it passes, reverted.
type bench struct {
	steps               []planner.Step
	firstEdit, lastEdit int              // steps[firstEdit:lastEdit] are the edits above the floor
	commands            []validate.Check // the plan's commands, which each candidate must pass

	floor     workspace.Mark
	landed    []workspace.Change // what lies below the floor
	clean     *coder.Draft       // the files at the floor
	repairing bool               // the first attempt is over
	tried     map[[sha256.Size]byte]bool
}

// Try asks for candidates, side by side where the server can, and checks each
// while the next is being written.
func (r *run) Try(ctx context.Context, round int, candidates []repair.Candidate, each func(repair.Candidate, repair.Verdict)) error {
	r.outcome.Attempts++
	r.repairing = true
	r.emit(event.Stage{Name: event.Repair, Detail: fmt.Sprintf("round %d: %s", round, candidates[0].Way)})
	if candidates[0].Request.Path == "" {
		verdict, err := r.replay(ctx, candidates[0])
		if err == nil {
			each(candidates[0], verdict)
		}
		return err
	}
	if candidates[0].Guess != "" {
		return r.tryGuesses(ctx, candidates, each)
	}
	asking, stop := context.WithCancel(ctx)
	replies := r.askAll(asking, candidates)
	defer func() {
		stop()
		for range replies { //nolint:revive // waits until every request has ended
		}
	}()
	for reply := range replies {
		var draft *coder.Draft
		err := reply.err
		if err == nil {
			draft, _, err = r.place(ctx, cmp.Or(reply.On, r.clean), reply.answer, false)
		}
		if err != nil && reply.err == nil && reply.On != nil && r.lastEdit-r.firstEdit == 1 && !errors.Is(err, coder.ErrUnchanged) {
			// The model may have edited the code in the brief, not its own last change.
			if anew, _, failed := r.place(ctx, r.clean, reply.answer, false); failed == nil {
				draft, err = anew, nil
			}
		}
		verdict, err := r.judge(ctx, reply.Candidate, draft, err)
		if err != nil {
			return err
		}
		if each(reply.Candidate, verdict); verdict.Passed() || verdict.Stale {
			return nil
		}
	}
	return ctx.Err()
}

// Proofread has the model say what it would change in some lines of a definition.
func (r *run) Proofread(ctx context.Context, target coder.Target, lines []int) ([]coder.Guess, error) {
	r.emit(event.Stage{Name: event.Repair, Detail: fmt.Sprintf("proofreading %s of %s", count(len(lines), "line"), target)})
	return coder.Proofread(ctx, r.coder, r.clean, target, lines)
}

func (r *run) tryGuesses(ctx context.Context, candidates []repair.Candidate, each func(repair.Candidate, repair.Verdict)) error {
	for _, c := range candidates {
		draft, err := r.clean.WithLine(c.Request.Path, c.Request.Line, c.Guess)
		if err == nil {
			err = r.admit(ctx, draft.Changes()[0], false, true)
		}
		verdict, err := r.judge(ctx, c, draft, err)
		if err != nil {
			return err
		}
		if each(c, verdict); verdict.Passed() || verdict.Stale {
			break
		}
	}
	return ctx.Err()
}

type reply struct {
	repair.Candidate
	answer coder.Answer
	err    error
}

func (r *run) askAll(ctx context.Context, candidates []repair.Candidate) <-chan reply {
	questions, faults := make([]coder.Question, len(candidates)), make([]error, len(candidates))
	for i, c := range candidates {
		questions[i], faults[i] = coder.Prepare(r.coder, r.brief, cmp.Or(c.On, r.clean), c.Request)
	}
	replies := make(chan reply)
	go func() {
		defer close(replies)
		var slots errgroup.Group
		slots.SetLimit(max(1, r.coder.Info().Slots))
		for i, c := range candidates {
			slots.Go(func() error {
				got := reply{Candidate: c, err: cmp.Or(faults[i], ctx.Err())}
				if got.err == nil {
					got.answer, got.err = questions[i].Ask(ctx, r.coder)
				}
				replies <- got
				return nil
			})
		}
		_ = slots.Wait() // errors travel with the replies
	}()
	return replies
}

// replay drafts the plan's edits from the floor, and judges them.
func (r *run) replay(ctx context.Context, c repair.Candidate) (repair.Verdict, error) {
	draft, err := r.draftSteps(ctx, r.firstEdit, r.lastEdit, c.Request)
	if !r.repairing && err == nil {
		r.emit(event.Stage{Name: event.Validate})
	}
	return r.judge(ctx, c, draft, err)
}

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
	if err := r.tx.Apply(changes...); err != nil {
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
