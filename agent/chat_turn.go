package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"darn/agent/event"
	"darn/coder"
	"darn/repair"
	"darn/report"
	"darn/workspace"
)

// turn is the pipeline's run, led by a conversation instead of a plan. It has
// no transaction, and so no lock, until a tool needs one.
type turn struct {
	*run
	chat   *Chat
	ask    func(context.Context, event.Request) event.Response
	log    *report.Log
	guide  string // AGENTS.md
	result Turn

	baselined bool
	commanded bool               // a command has run, and may have made any file
	unchecked error              // why the checks cannot run
	changes   []workspace.Change // one to a file, from its text before the turn
	edits     int
	mending   bool // the checks have failed, and the model has been told
}

func (c *Chat) newTurn(ctx context.Context, message string, ask func(context.Context, event.Request) event.Response) (*turn, error) {
	c.session.ws.RefreshSecrets()
	r, err := c.session.newRun(Task{Text: message})
	if err != nil {
		return nil, err
	}
	if r.coder, err = c.session.model(ctx, c.Model); err != nil {
		return nil, err
	}
	r.planner = r.coder
	return &turn{run: r, chat: c, ask: ask, log: report.NewLog(time.Now), guide: r.guidance()}, nil
}

// converse has the model answer and, while its changes fail the checks, mend them.
func (t *turn) converse(ctx context.Context) error {
	x := &exchange{turn: t, talk: &t.chat.conversation, model: t.coder}
	message := x.attach(ctx, t.Text)
	if len(x.talk.news) > 0 {
		message, x.talk.news = "["+strings.Join(x.talk.news, " ")+"]\n\n"+message, nil
	}
	var verdict repair.Verdict
	for round := 0; ; round++ {
		t.emit(event.Stage{Name: event.Chat})
		answer, err := x.respond(ctx, message)
		if t.result.Answer = answer; err != nil || t.tx == nil {
			return err
		}
		diff, err := t.tx.Diff()
		switch {
		case err != nil:
			return err
		case len(diff.Files) == 0:
			t.outcome.Status, t.outcome.Reason, t.outcome.Answer = event.Answered, "the turn changed no file", answer
			return nil
		case diff.Text == verdict.Diff: // the model has given up
			return t.settle(ctx, x, verdict)
		}
		if verdict, err = t.judgeFiles(ctx, round, diff.Text); err != nil {
			return err
		}
		if verdict.Passed() || round == t.settings.MaxRepairAttempts || t.result.Stopped != "" {
			return t.settle(ctx, x, verdict)
		}
		t.mending = true
		message = "The project's checks fail with your changes:\n\n" + repair.Explain(verdict.Failures, t.failureBudget()) + "\n\nFix the cause, or say why you cannot."
	}
}

// begin makes the turn a run.
func (t *turn) begin() error {
	if t.tx != nil {
		return nil
	}
	tx, err := t.ws.Begin(t.Text)
	if err == nil {
		t.tx = tx
		t.emit(event.Started{Run: tx.ID(), Task: t.Text})
	}
	return err
}

// beforeEdit runs the checks ahead of the turn's first edit, to tell old
// failures from new. Checks that cannot run do not stand in the edit's way.
func (t *turn) beforeEdit(ctx context.Context) error {
	if err := t.begin(); err != nil || t.baselined {
		return err
	}
	defer t.emit(event.Stage{Name: event.Chat})
	err := t.survey(ctx)
	if err == nil {
		err = t.runBaseline(ctx)
	}
	if errors.Is(err, ErrSetup) {
		t.unchecked, err = err, nil
	}
	t.baselined, t.brief.Failures = err == nil, repair.Explain(t.goal.Targets().Failures, t.failureBudget())
	return err
}

func (t *turn) applied(change workspace.Change) {
	t.edits++
	if at := slices.IndexFunc(t.changes, func(c workspace.Change) bool { return c.Path == change.Path }); at >= 0 {
		t.changes[at].Text = change.Text
	} else {
		t.changes = append(t.changes, change)
	}
}

// judgeFiles runs the checks on the files as they now are.
func (t *turn) judgeFiles(ctx context.Context, round int, diff string) (verdict repair.Verdict, err error) {
	t.emit(event.Stage{Name: event.Validate})
	if t.commanded { // else the edits are all that is new, and verify knows those
		err = t.listFiles(ctx)
	}
	if err == nil && t.unchecked == nil {
		t.detectChecks(t.paths)
		verdict, err = t.verify(ctx, t.changes, false)
	}
	if errors.Is(err, ErrSetup) {
		t.unchecked, verdict, err = err, repair.Verdict{}, nil
	}
	if err != nil {
		return verdict, err
	}
	verdict.Diff, verdict.Draft = diff, coder.NewDraft(t.ws, nil) // nothing is left in draft
	t.outcome.Attempts, t.outcome.Candidates = round+1, round+1
	t.emit(event.Tried{Round: round, Way: event.Chat, Diff: diff, Results: verdict.Results, Problem: verdict.Problem()})
	return verdict, nil
}

// settle gives the run its status. A change that fails the checks stays only at the user's word.
func (t *turn) settle(ctx context.Context, x *exchange, verdict repair.Verdict) error {
	problem := verdict.Problem()
	if problem != "" {
		if !t.baselined {
			problem += " (a command made the change, so the checks did not run before it, and may have failed already)"
		}
		x.call = ""
		if _, err := x.Ask(ctx, event.Request{Kind: event.Keep, Title: "Keep the change, although the checks fail", Detail: problem}); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("%w: %s", ErrFailed, problem))
		}
		verdict = repair.Verdict{Draft: verdict.Draft}
	}
	err := t.conclude(ctx, verdict)
	if problem != "" {
		t.outcome.Status, t.outcome.Reason = event.Failing, "kept at the user's word, despite "+problem
	} else if t.unchecked != nil {
		t.outcome.Reason = "the change is untested: " + strings.TrimPrefix(t.unchecked.Error(), ErrSetup.Error()+": ")
	}
	return err
}

// close stores the run, if the turn became one, after a rollback if it failed.
func (t *turn) close(err error) error {
	if t.tx == nil {
		return err
	}
	outcome, err := t.finish(t.log, err)
	t.result.Run = &outcome
	return err
}
