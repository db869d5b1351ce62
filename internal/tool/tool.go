// Package tool holds what a model can call in a chat: one tool to a file, with
// its description beside it. A tool reaches files, commands and the user only
// through its Env, so each gets the same approvals, transaction and undo.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"darn/agent/event"
	"darn/index"
	"darn/internal/proc"
	"darn/workspace"
)

// ErrDeclined marks an act that the user did not approve.
var ErrDeclined = errors.New("the user did not approve this, so it was not done")

// Tool is something that the model may call.
type Tool struct {
	Name, Description string
	// Example is a request and its call, for a model that has no native calls to go by.
	Example string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// Run's result, or else its error, goes to the model, masked and clipped. An
	// error should say how to mend the call.
	Run func(ctx context.Context, env Env, arguments json.RawMessage) (string, error)
}

// New makes a tool whose arguments are the fields of the struct A. A field is
// required unless its json tag has omitempty. A tag jsonschema:"..." describes
// it, and enum:"a,b" lists its values. A last line "Example: ..." of the
// description is the Example. Every word costs the model time.
func New[A any](name, description string, run func(ctx context.Context, env Env, arguments A) (string, error)) Tool {
	shape := shapeOf[A]()
	description, example, _ := strings.Cut(strings.TrimSpace(description), "\nExample: ")
	return Tool{
		Name: name, Description: description, Example: example, Schema: shape.schema(),
		Run: func(ctx context.Context, env Env, raw json.RawMessage) (string, error) {
			var arguments A
			if err := shape.decode(raw, &arguments); err != nil {
				return "", err
			}
			return run(ctx, env, arguments)
		},
	}
}

// Confirmed returns the tool, changed to ask before each call and to make what
// the call changes in the workspace part of the turn's run. The tool runs
// inside Track, so it must call neither that nor Apply.
func (t Tool) Confirmed() Tool {
	run := t.Run
	t.Run = func(ctx context.Context, env Env, arguments json.RawMessage) (string, error) {
		if _, err := env.Ask(ctx, event.Request{Kind: event.Use, Title: "Call " + t.Name, Detail: string(arguments), Scope: t.Name}); err != nil {
			return "", err
		}
		result, err := env.Track(ctx, t.Name+" "+string(arguments), func() (proc.Result, error) {
			text, err := run(ctx, env, arguments)
			return proc.Result{Output: text}, err
		})
		return result.Output, err
	}
	return t
}

// Set is some tools that are switched on by one name. A session opens it when
// a conversation first needs it, and shares it among its conversations.
type Set struct {
	Name string
	// Open's ctx lasts as long as the session, which then calls Kit.Close.
	Open func(ctx context.Context) (Kit, error)
}

// Kit is an open Set.
type Kit struct {
	Tools []Tool
	Close func() error // may be nil
}

// Env is the turn in which a tool is called. Calls come one at a time.
type Env interface {
	Workspace() *workspace.Workspace
	// Runner is the session's sandbox. A command that may change files needs
	// Ask first, and belongs inside Track.
	Runner() *proc.Runner
	// WithIndex lends an index that is up to date.
	WithIndex(ctx context.Context, use func(*index.Index) error) error
	// Budget is the most tokens that a result should take.
	Budget() int
	// Emit shows progress, such as an event.Output.
	Emit(event.Event)

	// Ask puts a request to the user, unless they have allowed it already. The
	// error is ErrDeclined unless the answer is yes.
	Ask(ctx context.Context, request event.Request) (event.Response, error)
	// Apply guards a Write, shows it, asks, and makes it part of the turn's run.
	Apply(ctx context.Context, change workspace.Change) error
	// Save is Apply for a file that a tool made, such as a picture, and that may
	// be binary. The user is shown the summary, and told if a file is replaced.
	Save(ctx context.Context, path string, content []byte, summary string) error
	// Track does something that was approved. What it changes in the workspace
	// can be undone, and the report lists it under its title.
	Track(ctx context.Context, title string, run func() (proc.Result, error)) (proc.Result, error)

	// Saw notes which text of a file the model has been shown.
	Saw(file *workspace.File)
	// Stale reports whether a file has changed behind the model's back.
	Stale(file *workspace.File) bool

	// Delegate gives a task to a fresh conversation, which shares this turn's
	// run, approvals and limit on calls, and returns its answer.
	Delegate(ctx context.Context, worker Worker, task string) (string, error)
}

// Worker describes a conversation.
type Worker struct {
	Name   string
	Model  string   // "" for the model of the conversation that delegates
	System string   // "" for darn's own instructions
	Tools  []string // names of sets, or of tools in the sets named before them or in "core"
}

// Core is the tools of every chat.
func Core() Set {
	return Set{Name: "core", Open: func(ctx context.Context) (Kit, error) {
		return Kit{Tools: []Tool{
			ReadFile(), listDir(), findFiles(), searchCode(), symbols(),
			writeFile(), editFile(), runShell(), background(ctx), git(), askUser(),
		}}, nil
	}}
}
