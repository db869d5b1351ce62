package agent

import (
	"context"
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

// carryOut is the first attempt. Steps that cannot be drafted (renames,
// deletions, and commands that later edits may depend on) land at once and
// become the floor. The edits after them are drafted and land together, and
// the commands after those are judged with the checks.
func (r *run) carryOut(ctx context.Context, plan planner.Plan) (repair.Verdict, error) {
	r.emit(event.Stage{Name: event.Code, Detail: r.coder.Info().Name})
	r.outcome.Attempts, r.steps = 1, plan.Steps
	end := len(r.steps)
	for end > 0 && r.steps[end-1].Action == planner.Run {
		end--
	}
	start := end
	for start > 0 && isEdit(r.steps[start-1]) {
		start--
	}
	for done := 0; done < start; {
		next := done + slices.IndexFunc(r.steps[done:], func(s planner.Step) bool { return !isEdit(s) })
		if err := r.land(ctx, done, next); err != nil {
			return repair.Verdict{}, err
		}
		done = next + 1
	}
	r.floor, r.firstEdit, r.lastEdit = r.tx.Mark(), start, end
	for _, step := range r.steps[end:] {
		r.addCommand(step)
	}
	verdict, err := r.replay(ctx, repair.Candidate{Way: repair.Planned})
	if verdict.Passed() && err == nil {
		for i := end; i < len(r.steps); i++ {
			r.emit(event.Stepped{Index: i, Step: r.steps[i]})
		}
	}
	return verdict, err
}

func isEdit(step planner.Step) bool {
	return step.Action == planner.Create || step.Action == planner.Edit
}

// land applies the edits in steps[from:at], and then carries out steps[at].
func (r *run) land(ctx context.Context, from, at int) error {
	step := r.steps[at]
	draft, err := r.draftSteps(ctx, from, at, coder.Request{})
	if err != nil {
		return asFailure(err)
	}
	changes := draft.Changes()
	if step.Action != planner.Run {
		change := workspace.Change{Op: workspace.Delete, Path: step.Path}
		if step.Action == planner.Rename {
			change.Op, change.To = workspace.Rename, step.To
		}
		change.Base, _ = r.ws.Read(step.Path) // a file that is not text can still be moved
		if slices.ContainsFunc(changes, func(c workspace.Change) bool { return c.Path == step.Path }) {
			change.Base = nil
		}
		if refusal := r.guard().Inspect(change, true); refusal != nil {
			return asFailure(refusal)
		}
		changes = append(changes, change)
	}
	for _, change := range changes {
		if err := r.tx.Apply(change); err != nil {
			return asFailure(err)
		}
	}
	r.landed = append(r.landed, changes...)
	if step.Action == planner.Run {
		result, err := r.check(ctx, commandOf(step), validate.Options{}, false)
		if err != nil {
			return err
		}
		if result.Status != validate.Passed {
			r.addCommand(step) // it has to pass in the end
		}
	}
	r.emit(event.Stepped{Index: at, Step: step})
	err = r.listFiles(ctx)
	r.clean = coder.NewDraft(r.ws, r.paths)
	return err
}

func asFailure(err error) error {
	if errors.As(err, new(*coder.Refusal)) || errors.Is(err, workspace.ErrChanged) {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return err
}

func commandOf(step planner.Step) validate.Check {
	return validate.Check{Kind: repair.Command, Command: step.Command, Source: "the plan"}
}

// addCommand leaves out a step that only repeats one of the project's checks.
func (r *run) addCommand(step planner.Step) {
	if !slices.ContainsFunc(slices.Concat(r.checks, r.commands), func(c validate.Check) bool { return c.Command == step.Command }) {
		r.commands = append(r.commands, commandOf(step))
	}
}

// draftSteps writes steps[from:to] into a copy of the clean draft.
func (r *run) draftSteps(ctx context.Context, from, to int, sampling coder.Request) (*coder.Draft, error) {
	draft := r.clean.Copy()
	var early []string // files that a reply changed ahead of their own step
	for i := from; i < to; i++ {
		step := r.steps[i]
		if !slices.Contains(early, step.Path) {
			request, err := r.requestFor(ctx, step, draft, sampling)
			if err != nil {
				return nil, err
			}
			next, paths, err := r.write(ctx, draft, request)
			switch {
			case errors.Is(err, coder.ErrUnchanged) && len(r.steps) > 1 && (i < to-1 || len(draft.Changes())+len(r.landed) > 0):
				r.caveat(fmt.Sprintf("The model changed nothing for the step %q.", step))
			case err != nil:
				return nil, err
			default:
				draft, early = next, append(early, slices.DeleteFunc(paths, func(p string) bool { return p == step.Path })...)
			}
		}
		r.emit(event.Stepped{Index: i, Step: step})
	}
	return draft, nil
}

// requestFor adds to a step what the coder needs and the brief lacks.
func (r *run) requestFor(ctx context.Context, step planner.Step, draft *coder.Draft, request coder.Request) (coder.Request, error) {
	request.Target = coder.Target{Path: step.Path, Symbol: step.Symbol, Create: step.Action == planner.Create}
	request.Detail, request.Frugal = step.Detail, r.isFrugal()
	request.SoFar = coder.Summary(slices.Concat(r.landed, draft.Changes()), r.brief.Limit/4)
	for _, hit := range r.hits {
		if hit.Path == step.Path && hit.Name != "" && strings.HasSuffix(step.Symbol, hit.Name) {
			request.Line = hit.StartLine
			break
		}
	}
	text, err := draft.Text(step.Path)
	if err == nil {
		request.Snippets, err = r.codeFor(ctx, step, text)
	}
	return request, err
}

// write asks for one edit and, when the reply is refused, again with the reason.
func (r *run) write(ctx context.Context, draft *coder.Draft, request coder.Request) (*coder.Draft, []string, error) {
	const longest = 20 // lines of code; beyond that a small model takes a minute to copy the bug
	if r.willProofread() && len(r.covered) > 0 && draft.Size(request.Target) > longest {
		return nil, nil, &coder.Refusal{Reason: fmt.Sprintf("%s is too long for this model to write again", request.Target)}
	}
	for retries := 0; ; retries++ {
		question, err := coder.Prepare(r.coder, r.brief, draft, request)
		if err != nil {
			return nil, nil, err
		}
		answer, err := question.Ask(ctx, r.coder)
		var next *coder.Draft
		var paths []string
		if err == nil {
			next, paths, err = r.place(ctx, draft, answer, true)
		}
		var refusal *coder.Refusal
		spent := request.Frugal || r.repairing && r.lastEdit-r.firstEdit == 1 || !r.mayTryAgain() ||
			retries >= r.settings.MaxRepairAttempts || errors.Is(err, coder.ErrUnchanged) && retries > 0
		if !errors.As(err, &refusal) || spent {
			return next, paths, err
		}
		r.emit(event.Tried{Round: r.outcome.Attempts - 1, Way: string(repair.Planned), Target: request.String(), Problem: refusal.Reason})
		request = repair.Retry(request, refusal)
		r.outcome.Attempts++
	}
}
