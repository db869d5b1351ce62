package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"time"
)

const (
	stopGrace = 2 * time.Second // between SIGTERM and SIGKILL
	pipeBytes = 1 << 20         // the most that a pipe holds
)

// Process is a command that was started in the background.
type Process struct {
	// Stdin and Stdout are set for a command with Pipes. The caller closes them.
	Stdin  io.WriteCloser
	Stdout io.ReadCloser

	child  child
	output output
	done   chan struct{}
	result Result
	err    error
}

// program is what to execute. Its fields are exported for the trip to a helper.
type program struct {
	Path   string
	Args   []string
	Dir    string
	Env    []string
	Memory int64 // bytes that it and its children may hold; zero means no limit

	OwnSandbox bool // as in Command
}

// report is how a program's start went, or how the program ended.
type report struct {
	Error      string
	Unconfined bool // the error lies in setting up the sandbox
	Exit       int
	Note       string // why darn ended it, for its output
}

// child is a started program together with all that it starts.
type child interface {
	stop()
	// wait returns once the program has ended and what it left behind is killed.
	wait() (report, error)
}

// streams are a program's stdin, stdout and stderr.
type streams [3]*os.File

type job struct {
	program    program
	spawn      func(program, streams) (child, error)
	timeout    time.Duration
	onLine     func(string)
	pipes      bool
	explain    func() string                   // gives a failure its Result.Blocked
	afterwards func() (note string, err error) // runs once it has ended; the note joins its output
}

// Output returns what the process has printed so far, bounded like Result.Output.
func (p *Process) Output() string { return p.output.String() }

// Done is closed when the process and all its children have ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Running reports whether the process has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Wait waits for the process to end. If its context ended it, the error is the
// context's and the Result holds the output until then.
func (p *Process) Wait() (Result, error) {
	<-p.done
	return p.result, p.err
}

// Stop asks the process and its children to end, kills those that do not, and
// waits for them.
func (p *Process) Stop() {
	p.child.stop()
	<-p.done
}

func launch(ctx context.Context, j job) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ours, theirs, err := openStreams(j.pipes)
	if err != nil {
		return nil, err
	}
	defer theirs.close()
	began := time.Now()
	started, err := j.spawn(j.program, theirs)
	if err != nil {
		ours.close()
		return nil, err
	}
	p := &Process{child: started, output: output{onLine: j.onLine}, done: make(chan struct{})}
	if j.pipes {
		p.Stdin, p.Stdout = ours[0], ours[1]
	}
	go func() {
		defer close(p.done)
		p.watch(ctx, j, ours[2])
		p.result.Duration = time.Since(began)
		if j.explain != nil && p.err == nil && (p.result.Exit != 0 || p.result.TimedOut) {
			p.result.Blocked = j.explain()
		}
	}()
	return p, nil
}

// watch collects the output and enforces the limits until the process has ended.
func (p *Process) watch(ctx context.Context, j job, printed *os.File) {
	limit := ctx
	if j.timeout > 0 {
		var cancel context.CancelFunc
		limit, cancel = context.WithTimeout(ctx, j.timeout)
		defer cancel()
	}
	disarm := context.AfterFunc(limit, p.child.stop)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&p.output, printed)
	}()

	ended, err := p.child.wait()
	cutShort := !disarm()
	// Where a process can escape its group, it may hold the pipe open for ever.
	_ = printed.SetReadDeadline(time.Now().Add(stopGrace))
	<-drained
	// A slow OnLine may have used that time up with output still in the pipe.
	_ = printed.SetReadDeadline(time.Now().Add(stopGrace / 10))
	rest, _ := io.ReadAll(io.LimitReader(printed, pipeBytes))
	_ = printed.Close()

	if p.err = err; cutShort {
		p.err = ctx.Err()
		p.result.TimedOut = p.err == nil
	}
	if j.afterwards != nil {
		note, err := j.afterwards()
		if ended.Note += note; err != nil {
			p.err = errors.Join(p.err, err)
		}
	}
	_, _ = p.output.Write(append(rest, ended.Note...))
	p.output.flush()
	p.result.Exit, p.result.Output = ended.Exit, p.output.String()
}

// openStreams returns both ends of a program's streams. Without pipes, stdin
// is at its end at once and stdout shares stderr's pipe, which keeps their order.
func openStreams(pipes bool) (ours, theirs streams, err error) {
	var errs [3]error
	ours[2], theirs[2], errs[2] = os.Pipe()
	if pipes {
		theirs[0], ours[0], errs[0] = os.Pipe()
		ours[1], theirs[1], errs[1] = os.Pipe()
	} else {
		theirs[0], errs[0] = os.Open(os.DevNull)
		theirs[1] = theirs[2]
	}
	if err = errors.Join(errs[:]...); err != nil {
		ours.close()
		theirs.close()
	}
	return ours, theirs, err
}

func (s streams) close() {
	for _, f := range s {
		_ = f.Close()
	}
}
