package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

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

// instead runs look with other changes on the floor in place of the candidate,
// and then puts the candidate back. A failure to do so outranks look's own.
func (r *run) instead(changes []workspace.Change, look func() error) error {
	candidate := r.tx.Mark()
	if err := r.tx.Revert(r.floor); err != nil {
		return err
	}
	if err := r.tx.Apply(changes...); err != nil {
		return err
	}
	err := look()
	return cmp.Or(r.tx.Revert(candidate), err)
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
