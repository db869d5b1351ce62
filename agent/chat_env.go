package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"darn/agent/event"
	"darn/index"
	"darn/internal/proc"
	"darn/internal/tool"
	"darn/repair"
	"darn/validate"
	"darn/workspace"
)

// The methods in this file make an exchange the tool.Env of its calls.

func (x *exchange) Workspace() *workspace.Workspace { return x.ws }

func (x *exchange) Runner() *proc.Runner { return x.runner }

func (x *exchange) Emit(e event.Event) { x.emit(e) }

func (x *exchange) WithIndex(ctx context.Context, use func(*index.Index) error) error {
	return x.withIndex(ctx, use)
}

func (x *exchange) Budget() int {
	return min(cmp.Or(x.settings.ContextTokens, x.model.codeBudget()), x.model.promptLimit()/4)
}

func (x *exchange) Ask(ctx context.Context, request event.Request) (event.Response, error) {
	standing := request.Kind == event.Edit || request.Kind == event.Command || request.Kind == event.Use
	covers := func(scope string) bool { return strings.HasPrefix(request.Scope+" ", scope+" ") }
	if standing && (x.chat.options.Yolo || slices.ContainsFunc(x.chat.allowed[request.Kind], covers)) {
		return event.Response{Yes: true}, nil
	}
	var response event.Response
	if request.Call = x.call; x.ask != nil {
		response = x.ask(ctx, request)
	}
	switch {
	case ctx.Err() != nil:
		return event.Response{}, ctx.Err()
	case request.Kind == event.Question && response.Text != "":
	case !response.Yes && response.Text != "":
		return response, fmt.Errorf("%w. They say: %s", tool.ErrDeclined, response.Text)
	case !response.Yes || request.Kind == event.Question:
		return response, tool.ErrDeclined
	case response.Always && standing && request.Scope != "":
		x.chat.allowed[request.Kind] = append(x.chat.allowed[request.Kind], request.Scope)
	}
	return response, nil
}

func (x *exchange) Apply(ctx context.Context, change workspace.Change) error {
	if refusal := x.guard().Inspect(change, !x.mending); refusal != nil {
		return refusal
	}
	if err := x.checkSyntax(ctx, change, false); err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	request := event.Request{
		Kind: event.Edit, Title: "Edit " + change.Path, Detail: x.ws.Preview(change), Scope: "edits",
		Path: change.Path, Before: change.Before(), After: change.Text,
	}
	if change.Base == nil {
		request.Title = "Create " + change.Path
	}
	if _, err := x.Ask(ctx, request); err != nil {
		return err
	}
	if err := x.beforeEdit(ctx); err != nil {
		return err
	}
	// Only now are the failing tests known, which a change may not cheat.
	if refusal := cmp.Or(x.guard().Inspect(change, !x.mending), x.guard().Doubt(change)); refusal != nil {
		return refusal
	}
	known := change.Base == nil || !x.Stale(change.Base)
	if err := x.tx.Apply(change); errors.Is(err, workspace.ErrChanged) {
		return fmt.Errorf("%w, so it was not written; read it again first", err)
	} else if err != nil {
		return err
	}
	x.applied(change)
	if file, err := x.ws.Read(change.Path); err == nil && known {
		x.Saw(file)
	}
	return nil
}

func (x *exchange) Save(ctx context.Context, path string, content []byte, summary string) error {
	path, err := x.ws.Clean(path)
	if err != nil {
		return err
	}
	request := event.Request{Kind: event.Edit, Title: "Replace " + path, Detail: x.ws.Secrets().Mask(summary), Scope: "edits"}
	base, err := x.ws.ReadRaw(path, workspace.MaxRawSize)
	if errors.Is(err, fs.ErrNotExist) {
		request.Title = "Create " + path
	} else if err != nil {
		return err
	}
	if _, err := x.Ask(ctx, request); err != nil {
		return err
	}
	if err := x.beforeEdit(ctx); err != nil {
		return err
	}
	return x.tx.Apply(workspace.Change{Path: path, Raw: append([]byte{}, content...), Base: base})
}

func (x *exchange) Track(ctx context.Context, title string, run func() (proc.Result, error)) (result proc.Result, err error) {
	if err := x.begin(); err != nil {
		return result, err
	}
	x.commanded = true
	check := validate.Check{Kind: repair.Command, Command: title, Source: "the chat"}
	err = x.tx.Track(ctx, func() (err error) {
		result, err = run()
		return err
	})
	ended := validate.Result{Check: check, Status: validate.Passed, Exit: result.Exit, Duration: result.Duration, Output: result.Output}
	switch {
	case err != nil:
		ended.Status, ended.Output = validate.Broken, err.Error()
	case result.TimedOut:
		ended.Status = validate.TimedOut
	case result.Exit != 0:
		ended.Status = validate.Failed
	}
	x.log.Add(event.Checked{Result: ended}) // for the report alone: front ends get Called
	return result, err
}

func (x *exchange) Saw(file *workspace.File) { x.talk.seen[file.Path] = hashOf(file.Text) }

// Stale lets the model replace a file that it has never read, unless that was
// saved while the model was thinking.
func (x *exchange) Stale(file *workspace.File) bool {
	if _, seen := x.talk.seen[file.Path]; !seen {
		// A time still to come is no save: darn dates its own writes ahead, for build caches.
		info, err := os.Stat(filepath.Join(x.ws.Root(), file.Path))
		if err == nil && (info.ModTime().Before(x.asked) || info.ModTime().After(time.Now())) {
			return false
		}
		x.talk.seen[file.Path] = "" // until it is read
	}
	return x.talk.seen[file.Path] != hashOf(file.Text)
}

func hashOf(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

func (x *exchange) Delegate(ctx context.Context, worker tool.Worker, task string) (string, error) {
	const deepest = 3
	if x.depth == deepest {
		return "", errors.New("work cannot be handed on any further; do it yourself")
	}
	worker.Model = cmp.Or(worker.Model, x.talk.Model)
	m, err := x.Session.model(ctx, worker.Model)
	if err != nil {
		return "", err
	}
	tools, err := x.toolsNamed(ctx, worker.Tools, nil)
	if err != nil {
		return "", err
	}
	talk := &conversation{Worker: worker, tools: tools, textTools: x.chat.options.TextTools, seen: map[string]string{}}
	inner := &exchange{turn: x.turn, talk: talk, model: m, depth: x.depth + 1}
	talk.calls = x.talk.calls // one series, so that a worker's second task repeats no ID
	answer, err := inner.respond(ctx, task)
	x.talk.calls = talk.calls
	if err == nil && x.result.Stopped != "" {
		err = errors.New(x.result.Stopped)
	}
	return answer, err
}
