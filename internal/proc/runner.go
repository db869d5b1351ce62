// Package proc is darn's one door for starting processes. A Runner runs
// project and model-written commands in a sandbox; Host and StartHost run
// darn's own programs outside it. Either way output is bounded and no process
// outlives its command or darn.
//
// The package re-executes the running binary as its helper. It needs no call
// from main or TestMain for that.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"darn/workspace"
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
	Pipes   bool         // for Start; see HostCommand.Pipes
	// OwnSandbox is for a program that confines its own children in a user
	// namespace, as Chromium does. Unless it runs as root, it may write to /proc.
	OwnSandbox bool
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
	ws     *workspace.Workspace
	policy Policy
	closed context.Context
	close  context.CancelFunc
	active sync.WaitGroup

	mu      sync.Mutex
	scratch string
	sandbox *sandbox
}

// tempName is the part of the session's scratch folder that commands get.
const tempName = "tmp"

// New returns a Runner whose commands start in ws. It starts nothing until the first.
func New(ws *workspace.Workspace, p Policy) *Runner {
	r := &Runner{ws: ws, policy: p}
	r.closed, r.close = context.WithCancel(context.Background())
	return r
}

// Run runs a command to its end. A failing command is a Result; an error means
// that there is no verdict.
func (r *Runner) Run(ctx context.Context, c Command) (Result, error) {
	c.Timeout = cmp.Or(c.Timeout, r.policy.Timeout)
	p, err := r.start(ctx, c, false)
	if err != nil {
		return Result{}, err
	}
	return p.Wait()
}

// Start runs a command in the background until it ends, is stopped, ctx is
// done or the Runner is closed. Meanwhile the ports that it listens on can be
// reached on the host's loopback.
func (r *Runner) Start(ctx context.Context, c Command) (*Process, error) {
	return r.start(ctx, c, true)
}

// TempDir returns the session's temporary folder, which has the same path
// inside and outside the sandbox. Close removes it.
func (r *Runner) TempDir() (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tempDir()
}

// Close stops the session's processes and removes its temporary files.
func (r *Runner) Close() error {
	r.mu.Lock()
	r.close() // under the lock, so that no command is half started
	r.mu.Unlock()
	r.active.Wait()

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sandbox != nil {
		r.sandbox.close()
		r.sandbox = nil
	}
	return removeAll(r.scratch)
}

func (r *Runner) start(ctx context.Context, c Command, background bool) (*Process, error) {
	root := r.ws.Root()
	if err := Refuse(c.Line, root); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	temp, err := r.tempDir()
	if err != nil {
		return nil, err
	}
	env, withheld := inherited(!r.policy.Off)
	env = slices.Concat(env, []string{"TMPDIR=" + temp, "PWD=" + root}, c.Env)
	j := job{program: shellProgram(c.Line, root, env), spawn: spawnHost, timeout: c.Timeout, onLine: c.OnLine, pipes: c.Pipes}
	j.program.Memory, j.program.OwnSandbox = memoryLimit(), c.OwnSandbox
	if !r.policy.Off {
		if err := r.confine(ctx, &j, withheld, background); err != nil {
			return nil, err
		}
	}
	p, err := launch(ctx, j)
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

// confine makes a job run in the sandbox, and explain a failure that the sandbox caused.
func (r *Runner) confine(ctx context.Context, j *job, withheld []string, background bool) error {
	if r.sandbox == nil {
		v, err := newView(ctx, r.ws, r.policy, r.scratch)
		if err != nil {
			return err
		}
		if r.sandbox, err = newSandbox(r.policy, v); err != nil {
			return err
		}
	}
	box, onLine := r.sandbox, j.onLine
	seen := &clues{view: box.view, withheld: withheld}
	denied := box.watchNetwork()
	j.spawn = func(p program, stdio streams) (child, error) { return box.spawn(p, stdio, background) }
	j.onLine = func(line string) {
		seen.read(line)
		if onLine != nil {
			onLine(line)
		}
	}
	j.explain = func() string { return seen.explain(denied()) }
	// A background process lives too long to tell its .git from one that the user makes.
	if dotGit := filepath.Join(r.ws.Root(), ".git"); !background && !exists(dotGit) {
		j.afterwards = func() (string, error) { return r.setAsideNew(dotGit) }
	}
	return nil
}

// setAsideNew stands in for the read-only mount that a missing .git cannot have.
func (r *Runner) setAsideNew(dotGit string) (note string, err error) {
	if !exists(dotGit) {
		return "", nil
	}
	kept, err := r.ws.SetAsideGit()
	if err != nil {
		return "", fmt.Errorf("a sandboxed command made %s, whose hooks git would run, and it cannot be moved away: %w; remove it before you use git there", dotGit, err)
	}
	return fmt.Sprintf("\n[darn moved the new .git to %s: commands may not write one. Leave `git init` to the user, or pass --allow-write .git]\n", kept.Copy), nil
}

func (r *Runner) tempDir() (string, error) {
	if r.closed.Err() != nil {
		return "", errClosed
	}
	if r.scratch == "" {
		dir, err := os.MkdirTemp("", "darn-")
		if err == nil {
			r.scratch, err = realPath(dir)
		}
		if err != nil {
			return "", fmt.Errorf("make a temporary folder: %w; check TMPDIR", err)
		}
	}
	temp := filepath.Join(r.scratch, tempName)
	return temp, os.MkdirAll(temp, 0o700)
}
