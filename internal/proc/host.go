package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"
)

// HostCommand is a program that runs outside the sandbox: one of darn's own,
// such as the model server, or an act that the user has approved.
type HostCommand struct {
	Args    []string // the program, looked up in PATH, and its arguments; no shell reads them
	Dir     string
	Env     []string // KEY=value, over darn's own environment
	Timeout time.Duration
	OnLine  func(string) // gets every output line, in order, capped in length
	// Pipes connects the Process's Stdin and Stdout to the program. Output and
	// OnLine then get its stderr alone.
	Pipes bool
}

// Host runs a program outside the sandbox, to its end. If there is no such
// program, the error matches exec.ErrNotFound or fs.ErrNotExist.
func Host(ctx context.Context, c HostCommand) (Result, error) {
	p, err := StartHost(ctx, c)
	if err != nil {
		return Result{}, err
	}
	return p.Wait()
}

// StartHost starts a program outside the sandbox. It and its children end when
// it is stopped, when ctx is done, and when darn ends, however that happens.
func StartHost(ctx context.Context, c HostCommand) (*Process, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("start a program: none was named")
	}
	path, err := exec.LookPath(c.Args[0])
	if err != nil {
		return nil, err
	}
	return launch(ctx, job{
		program: program{Path: path, Args: c.Args, Dir: c.Dir, Env: lastWins(append(os.Environ(), c.Env...))},
		spawn:   spawnHost, timeout: c.Timeout, onLine: c.OnLine, pipes: c.Pipes,
	})
}
