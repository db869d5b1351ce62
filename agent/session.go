// Package agent is the one session behind every front end. It leads a task
// through index, retrieval, planner, coder, validate and repair, inside one
// transaction, and tells what happens as events. A Chat reaches the same parts
// through tools.
//
// Open a Session, and then Plan, Run or start a NewChat. The events are the
// types of package event.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"darn/agent/event"
	"darn/index"
	"darn/internal/config"
	"darn/internal/llm"
	"darn/internal/proc"
	"darn/internal/tool"
	"darn/workspace"
)

var (
	// ErrFailed marks a task that was tried, did not succeed and was rolled back.
	ErrFailed = errors.New("the task failed")
	// ErrSetup marks a task that cannot be tried until the user changes something.
	ErrSetup = errors.New("cannot work on the task")
)

// Hooks connect a session to its front end. Each may be nil.
type Hooks struct {
	// OnEvent gets every event, one at a time.
	OnEvent func(event.Event)
	// Confirm asks the user a yes-or-no question. Without it the answer is no.
	Confirm func(ctx context.Context, question string) bool
	// Log gets each request and reply, at debug level.
	Log *slog.Logger
}

// Session works on one workspace, one task at a time.
type Session struct {
	ws       *workspace.Workspace
	settings config.Settings
	hooks    Hooks
	runner   *proc.Runner

	server *llm.Server // connected on first use
	models map[string]*llm.Model

	kits map[string]tool.Kit // the tool sets that are open
	life context.Context     // of what outlasts a turn; Close ends it
	end  context.CancelFunc

	emitting sync.Mutex
	record   func(event.Event) // the current run's report
}

// New is Open for darn's own front ends, which have resolved the settings
// already. It starts nothing.
func New(ws *workspace.Workspace, settings config.Settings, hooks Hooks) *Session {
	sandbox := settings.Sandbox
	runner := proc.New(ws, proc.Policy{
		Timeout: settings.CommandTimeout,
		Off:     sandbox.Off, Network: sandbox.Network, Ports: sandbox.Ports, Writable: sandbox.Writable,
	})
	s := &Session{ws: ws, settings: settings, hooks: hooks, runner: runner, models: map[string]*llm.Model{}, kits: map[string]tool.Kit{}}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close ends the session's processes, and the model server if it started one.
func (s *Session) Close() (err error) {
	for _, kit := range s.kits {
		if kit.Close != nil {
			err = errors.Join(err, kit.Close())
		}
	}
	s.end()
	err = errors.Join(err, s.runner.Close())
	if s.server != nil {
		err = errors.Join(err, s.server.Close())
	}
	return err
}

func (s *Session) emit(e event.Event) {
	s.emitting.Lock()
	defer s.emitting.Unlock()
	if s.record != nil {
		s.record(e)
	}
	if s.hooks.OnEvent != nil {
		s.hooks.OnEvent(e)
	}
}

func (s *Session) recordTo(record func(event.Event)) {
	s.emitting.Lock()
	defer s.emitting.Unlock()
	s.record = record
}

func (s *Session) note(notes ...string) {
	for _, text := range notes {
		s.emit(event.Note{Text: text})
	}
}

// withIndex lends an index that is up to date. It is never held across a
// request to a model.
func (s *Session) withIndex(ctx context.Context, use func(*index.Index) error) error {
	x, err := index.Open(ctx, s.ws, index.Options{Progress: func(done, total int) { s.emit(event.Indexing{Done: done, Total: total}) }})
	if err != nil {
		return err
	}
	defer x.Close()
	return use(x)
}
