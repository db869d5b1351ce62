// Package planner turns a task and its context into a structured plan that
// has been checked against the workspace. It changes nothing.
package planner

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"darn/internal/llm"
	"darn/internal/prompt"
	"darn/workspace"
)

//go:embed question.tmpl
var questionText string

var render = prompt.Template(questionText)

// ErrUnusable marks a model that did not come up with a plan that can be carried out.
var ErrUnusable = errors.New("the model wrote no usable plan")

// Model is all that the planner needs from llm.
type Model interface {
	Chat(ctx context.Context, request llm.Request) (llm.Reply, error)
}

// Planner plans tasks in one workspace.
type Planner struct {
	Model     Model
	Workspace *workspace.Workspace
	Paths     []string // every file of the workspace
	// Search returns the brief with more code in it. The model may ask once.
	Search func(ctx context.Context, query string) (prompt.Brief, error)
	// EditsOnly narrows the choice to edits of code that is not a test, for a
	// task that only asks for failing tests to pass.
	EditsOnly bool
	// Small is for a model that fills whatever room it gets: its plans have few
	// steps and, with EditsOnly, say only where to edit.
	Small bool
}

// Plan asks for a plan, and again with the reason if it cannot be used. The
// notes say what was corrected.
func (p Planner) Plan(ctx context.Context, brief prompt.Brief) (plan Plan, notes []string, err error) {
	const tries = 3
	var problem error
	for failed := 0; failed < tries; {
		plan, err = p.ask(ctx, brief, problem)
		if err != nil && !errors.As(err, new(unreadable)) {
			return plan, nil, err
		}
		if at := slices.IndexFunc(plan.Steps, func(s Step) bool { return s.Action == search }); at >= 0 && p.Search != nil {
			if brief, err = p.Search(ctx, plan.Steps[at].Detail); err != nil {
				return plan, nil, err
			}
			p.Search = nil
			continue
		}
		if plan.Task = brief.Task; err == nil {
			if plan, notes, err = Check(plan, p.Workspace, p.Paths); err == nil {
				return plan, notes, nil
			}
		}
		problem = err
		failed++
	}
	return Plan{}, nil, fmt.Errorf("%w in %d tries: %w. Name the files in the task, or set PLANNER_MODEL to a stronger model", ErrUnusable, tries, problem)
}

// unreadable is a reply that is no plan.
type unreadable struct{ error }

func (p Planner) ask(ctx context.Context, brief prompt.Brief, problem error) (Plan, error) {
	choices := p.choices(brief)
	messages, err := brief.Fit(func(prompt.Brief) string {
		return render("question", struct {
			options
			Problem error
		}{choices, problem})
	})
	if err != nil {
		return Plan{}, err
	}
	reply, err := p.Model.Chat(ctx, llm.Request{Messages: messages, Schema: choices.schema()})
	if errors.Is(err, llm.ErrCut) {
		return Plan{}, unreadable{err}
	}
	if err != nil {
		return Plan{}, err
	}
	plan, err := Parse(reply.Text)
	if err != nil {
		return plan, unreadable{err}
	}
	return plan, nil
}
