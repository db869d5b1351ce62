package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"darn/agent/event"
	"darn/internal/intent"
	"darn/internal/prompt"
	"darn/planner"
	"darn/repair"
	"darn/report"
	"darn/retrieval"
	"darn/validate"
	"darn/workspace"
)

// MaxTaskBytes is the longest task, far more than a local model can read.
const MaxTaskBytes = 256 << 10

// Task is one job for the pipeline.
type Task struct {
	Text string
	// Plan, if set, is carried out instead of asking the planner for one.
	Plan *planner.Plan
	// DryRun rolls back even a change that passes.
	DryRun bool
	// ReviewPlan may change the plan before it runs, or decline it.
	ReviewPlan func(ctx context.Context, plan planner.Plan) (planner.Plan, bool)
	// ReviewDiff may decline a change that has passed.
	ReviewDiff func(ctx context.Context, diff string) bool
}

// run is the state of one task on its way through the pipeline.
type run struct {
	*Session
	Task
	wording        intent.Task
	tx             *workspace.Tx
	planner, coder model
	checker        *validate.Checker
	outcome        event.Outcome

	paths    []string // the workspace's files
	mentions mentions
	checks   []validate.Check
	goal     repair.Goal
	covered  []validate.Suspect // the lines that the task's failing tests run
	hits     []retrieval.Hit
	brief    prompt.Brief

	bench
}

// Run carries out a task. Unless the change is kept, every file is back as it
// was, and the error says why. A run that could begin always has a report.
func (s *Session) Run(ctx context.Context, task Task) (event.Outcome, error) {
	r, err := s.newRun(task)
	if err != nil {
		return event.Outcome{}, err
	}
	if r.tx, err = s.ws.Begin(r.Text); err != nil {
		return event.Outcome{}, err
	}
	log := report.NewLog(time.Now)
	s.recordTo(log.Add)
	defer s.recordTo(nil)
	s.emit(event.Started{Run: r.tx.ID(), Task: r.Text})

	limited, cancel := withTimeLimit(ctx, s.settings.TimeLimit)
	defer cancel()
	err = r.work(limited)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = fmt.Errorf("interrupted: %w", context.Canceled)
	case limited.Err() != nil:
		err = fmt.Errorf("%w: no change had passed the checks when the time limit of %s was reached\n%s", ErrFailed, s.settings.TimeLimit, advice)
	}
	return r.finish(log, err)
}

// Plan returns the plan for a task. It runs no command and changes nothing.
func (s *Session) Plan(ctx context.Context, task string) (planner.Plan, error) {
	r, err := s.newRun(Task{Text: task})
	if err == nil {
		err = r.prepare(ctx)
	}
	if err == nil {
		err = r.gather(ctx)
	}
	if err != nil {
		return planner.Plan{}, err
	}
	return r.makePlan(ctx)
}

func (s *Session) newRun(task Task) (*run, error) {
	switch task.Text = strings.TrimSpace(task.Text); {
	case task.Text == "":
		return nil, fmt.Errorf(`%w: it is empty; say what to do, as in darn "fix the failing tests"`, ErrSetup)
	case len(task.Text) > MaxTaskBytes:
		return nil, fmt.Errorf("%w: it is over the limit of %d KiB; keep the part that matters, and name files instead of pasting them", ErrSetup, MaxTaskBytes>>10)
	}
	task.Text = s.ws.Secrets().Mask(strings.ToValidUTF8(task.Text, "\uFFFD"))
	return &run{Session: s, Task: task, wording: intent.Read(task.Text), checker: validate.New(s.ws, s.runner), outcome: event.Outcome{Files: []string{}}}, nil
}

// work is the pipeline.
func (r *run) work(ctx context.Context) error {
	if err := r.prepare(ctx); err != nil {
		return err
	}
	if r.Task.Plan == nil && r.wording.IsQuestion() {
		return r.answer(ctx)
	}
	if err := r.runBaseline(ctx); err != nil {
		return err
	}
	if err := r.gather(ctx); err != nil {
		return err
	}
	plan, err := r.settlePlan(ctx)
	if err != nil {
		return err
	}
	verdict, err := r.carryOut(ctx, plan)
	if err == nil && !verdict.Passed() {
		verdict, err = r.repair(ctx, verdict)
	}
	if err == nil && verdict.Passed() && r.isFrugal() {
		verdict, err = r.shrink(ctx, verdict)
	}
	if err != nil {
		return err
	}
	return r.conclude(ctx, verdict)
}

// prepare finds the models, which then load while the index and the checks run.
func (r *run) prepare(ctx context.Context) (err error) {
	r.emit(event.Stage{Name: event.Connect})
	if r.planner, err = r.model(ctx, r.settings.PlannerModel); err != nil {
		return err
	}
	if r.coder, err = r.model(ctx, r.settings.CoderModel); err != nil {
		return err
	}
	go func() { _ = r.planner.Load(ctx) }() // the first request reports any fault
	r.emit(event.Stage{Name: event.Index})
	return r.survey(ctx)
}

// settlePlan makes or checks the plan, and lets the user review it.
func (r *run) settlePlan(ctx context.Context) (plan planner.Plan, err error) {
	if r.Task.Plan != nil {
		plan, err = r.checkPlan(*r.Task.Plan)
	} else {
		plan, err = r.makePlan(ctx)
	}
	if err == nil && r.ReviewPlan != nil {
		var accepted bool
		if plan, accepted = r.ReviewPlan(ctx, plan); !accepted {
			return plan, fmt.Errorf("%w: the plan was declined", ErrFailed)
		}
		plan, err = r.checkPlan(plan)
	}
	if err == nil {
		r.emit(event.Planned{Plan: plan})
	}
	return plan, err
}

func (r *run) makePlan(ctx context.Context) (planner.Plan, error) {
	r.emit(event.Stage{Name: event.Plan, Detail: r.planner.Info().Name})
	plan, notes, err := planner.Planner{
		Model: r.planner, Workspace: r.ws, Paths: r.paths, Search: r.searchMore, EditsOnly: r.onlyMendsTests(), Small: r.planner.isSmall(),
	}.Plan(ctx, r.brief)
	r.note(notes...)
	return plan, err
}

func (r *run) checkPlan(plan planner.Plan) (planner.Plan, error) {
	plan, notes, err := planner.Check(plan, r.ws, r.paths)
	if err != nil {
		return plan, fmt.Errorf("%w: the plan does not fit the workspace: %w; correct it, or make a new one with `darn plan`", ErrSetup, err)
	}
	r.note(notes...)
	return plan, nil
}

// repair goes on for MAX_REPAIR_ATTEMPTS rounds or, with a time limit, until then.
func (r *run) repair(ctx context.Context, first repair.Verdict) (repair.Verdict, error) {
	const idleLimit = 12 // rounds in a row that bring nothing new to check
	loop := repair.Loop{Bench: r, Small: r.isFrugal(), Proofreads: r.coder.Info().Odds, Width: r.coder.Info().Slots, Budget: r.failureBudget()}
	if len(r.goal.Targets().Failures) > 0 && len(r.landed) == 0 {
		loop.Suspects = repair.FindSuspects(r.hits, r.covered, r.clean)
	}
	idle, checked := 0, r.outcome.Candidates
	return loop.Run(ctx, first, func() bool {
		if idle++; r.outcome.Candidates > checked {
			idle, checked = 0, r.outcome.Candidates
		}
		return r.mayTryAgain() && (r.settings.TimeLimit == 0 || idle <= idleLimit)
	})
}

func (r *run) mayTryAgain() bool {
	return r.outcome.Attempts <= r.settings.MaxRepairAttempts || r.settings.TimeLimit > 0 && r.settings.MaxRepairAttempts > 0
}

// finish rolls back what is not to be kept, and stores the run with its report.
func (r *run) finish(log *report.Log, err error) (event.Outcome, error) {
	out := &r.outcome
	if err != nil {
		out.Status, out.Reason = event.Failed, r.ws.Secrets().Mask(err.Error())
		out.Files, out.Diff, out.Fixed, out.Caveats = []string{}, "", nil, nil
	}
	if err != nil || r.DryRun {
		if undone := r.tx.Rollback(); undone != nil {
			err = errors.Join(err, fmt.Errorf("the rollback is incomplete: %w", undone))
			out.Status, out.Reason = event.Failed, err.Error()
		}
	}
	out.Run, out.DryRun, out.Kept, out.Usage = r.tx.ID(), r.DryRun, r.tx.Kept(), log.Usage()
	status := string(out.Status)
	if r.DryRun {
		status = "dry run"
	}
	path, stored := r.tx.Finish(status, []byte(r.ws.Secrets().Mask(log.Markdown(*out))))
	out.Report = path
	r.emit(*out)
	return *out, errors.Join(err, stored)
}

// withTimeLimit ends a little early, so that the rollback fits in as well.
func withTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit-min(limit/5, 2*time.Second))
}
