// Package server is what the HTTP, MCP and ACP servers below it share: one
// agent.Session, lent to one client's job at a time.
package server

import (
	"context"
	"log/slog"
	"sync"

	"darn/agent"
	"darn/agent/event"
	"darn/internal/config"
	"darn/workspace"
)

// Queue runs jobs on a session in the order that they came.
type Queue struct {
	session *agent.Session
	life    context.Context
	end     context.CancelFunc

	mu      sync.Mutex
	last    chan struct{}     // closed when the latest job and all before it are over
	onEvent func(event.Event) // the running job's
}

// NewQueue opens a session. Once ctx is done, so is every job's context.
func NewQueue(ctx context.Context, ws *workspace.Workspace, settings config.Settings, log *slog.Logger) *Queue {
	q := &Queue{last: make(chan struct{})}
	close(q.last)
	q.life, q.end = context.WithCancel(ctx)
	q.session = agent.New(ws, settings, agent.Hooks{OnEvent: q.forward, Log: log})
	return q
}

// Workspace is the session's. It may be read while a job runs.
func (q *Queue) Workspace() *workspace.Workspace { return q.session.Workspace() }

// Submit puts work in line, and returns where its error will arrive. While it
// runs, the session's events go to onEvent, which may be nil. Work that is
// cancelled while it waits never starts.
func (q *Queue) Submit(ctx context.Context, onEvent func(event.Event), work func(context.Context, *agent.Session) error) <-chan error {
	result, over := make(chan error, 1), make(chan struct{})
	q.mu.Lock()
	ahead := q.last
	q.last = over
	q.mu.Unlock()
	go func() {
		defer close(over)
		job, cancel := context.WithCancel(q.life)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		select {
		case <-ahead:
		case <-job.Done():
		}
		if ctx.Err() != nil || job.Err() != nil {
			result <- context.Canceled
			<-ahead
			return
		}
		q.listen(onEvent)
		err := work(job, q.session)
		q.listen(nil)
		result <- err
	}()
	return result
}

func (q *Queue) listen(onEvent func(event.Event)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.onEvent = onEvent
}

func (q *Queue) forward(e event.Event) {
	q.mu.Lock()
	onEvent := q.onEvent
	q.mu.Unlock()
	if onEvent != nil {
		onEvent(e)
	}
}

// Close cancels every job, waits for the rollback, and closes the session.
func (q *Queue) Close() error {
	q.end()
	q.mu.Lock()
	last := q.last
	q.mu.Unlock()
	<-last
	return q.session.Close()
}
