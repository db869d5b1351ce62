// Package proc is darn's one door for starting processes. A Runner runs
// project and model-written commands in a sandbox; Host and StartHost run
// darn's own programs outside it. Either way output is bounded and no process
// outlives its command or darn.
//
// The package re-executes the running binary as its helper. It needs no call
// from main or TestMain for that.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

var (
	// ErrRefused marks a plainly destructive command, which was never started.
	ErrRefused = errors.New("command refused")
	// ErrCannotConfine marks a system on which the sandbox cannot keep its promise.
	ErrCannotConfine = errors.New("cannot set up the sandbox")

	errClosed = errors.New("the session has ended")
)

// Policy says what a session's commands may do.
type Policy struct {
	Root     string        // the workspace, where commands start
	Off      bool          // no sandbox
	Network  bool          // use the host's network
	Ports    []int         // host loopback ports to let through
	Writable []string      // more folders that commands may write to
	Timeout  time.Duration // for a Run that sets none; zero means no limit
}

// Command is one shell command line.
type Command struct {
	Line    string   // for sh -c
	Env     []string // KEY=value, over the inherited environment
	Timeout time.Duration
	OnLine  func(string) // gets every output line, in order, capped in length
}

// Result is how a command ended.
type Result struct {
	Exit     int    // 128 + the signal's number if one ended it
	Output   string // stdout and stderr together: head and tail, with the cut marked
	TimedOut bool
	Duration time.Duration
	Blocked  string // set when the sandbox looks like the cause of failure; names the flag that lifts it
}

// Runner runs one session's commands, which share a loopback and a temporary
// folder. It is safe for concurrent use.
type Runner struct {
	policy Policy
	closed context.Context
	close  context.CancelFunc
	active sync.WaitGroup

	mu      sync.Mutex
	scratch string
}

// New returns a Runner. It starts nothing until the first command.
func New(p Policy) *Runner {
	r := &Runner{policy: p}
	r.closed, r.close = context.WithCancel(context.Background())
	return r
}

// Run runs a command to its end. A failing command is a Result; an error means
// that there is no verdict.
func (r *Runner) Run(ctx context.Context, c Command) (Result, error) {
	if c.Timeout == 0 {
		c.Timeout = r.policy.Timeout
	}
	p, err := r.Start(ctx, c)
	if err != nil {
		return Result{}, err
	}
	return p.Wait()
}

// Start runs a command in the background until it ends, is stopped, ctx is
// done or the Runner is closed.
func (r *Runner) Start(ctx context.Context, c Command) (*Process, error) {
	temp, err := r.TempDir()
	if err != nil {
		return nil, err
	}
	env := append(append(os.Environ(), "TMPDIR="+temp), c.Env...)
	p, err := launch(ctx, job{
		program: shellProgram(c.Line, r.policy.Root, env),
		spawn:   spawnHost, timeout: c.Timeout, onLine: c.OnLine,
	})
	if err != nil {
		return nil, err
	}
	r.active.Go(func() {
		select {
		case <-r.closed.Done():
			p.Stop()
		case <-p.done:
		}
	})
	return p, nil
}

// TempDir returns the session's temporary folder, which has the same path
// inside and outside the sandbox. Close removes it.
func (r *Runner) TempDir() (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed.Err() != nil {
		return "", errClosed
	}
	if r.scratch == "" {
		dir, err := os.MkdirTemp("", "darn-")
		if err != nil {
			return "", fmt.Errorf("make a temporary folder: %w; check TMPDIR", err)
		}
		r.scratch = dir
	}
	temp := filepath.Join(r.scratch, "tmp")
	return temp, os.MkdirAll(temp, 0o700)
}

// Close stops the session's processes and removes its temporary files.
func (r *Runner) Close() error {
	r.close()
	r.active.Wait()
	return os.RemoveAll(r.scratch)
}
