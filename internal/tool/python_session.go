package tool

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"darn/internal/proc"
)

//go:embed python_session.py
var pythonDriver string

const (
	// pythonLoader keeps the project's own json.py or queue.py from the driver's imports.
	pythonLoader = "import sys; sys.path[:] = filter(None, sys.path); exec(sys.argv.pop())"
	// interruptGrace is how long code has to give way before its process is ended.
	interruptGrace = 2 * time.Second
	// keptLines of a call's output are kept from its start, and as many from its end.
	keptLines = 200
)

// interpreter is a process that runs python_session.py.
type interpreter struct {
	*proc.Process
	marker   string
	verdicts chan bool

	mu         sync.Mutex
	show       func(string) // nil between calls
	head, tail []string
	cut        int
}

func startInterpreter(ctx, session context.Context, env Env) (_ *interpreter, err error) {
	program := "python3"
	for _, own := range []string{"venv/bin/python", ".venv/bin/python"} {
		if _, err := os.Stat(filepath.Join(env.Workspace().Root(), own)); err == nil {
			program = own
		}
	}
	i := &interpreter{marker: rand.Text(), verdicts: make(chan bool, 1)}
	i.Process, err = env.Runner().Start(session, proc.Command{
		Line: "exec " + proc.Quote(program, "-B", "-u", "-c", pythonLoader, i.marker, pythonDriver),
		Env:  []string{"PYTHONUTF8=1", "MPLBACKEND=Agg"}, OnLine: i.hear, Pipes: true,
	})
	if err != nil {
		return nil, err
	}
	select {
	case <-i.verdicts:
		i.printed() // so that the first call's output is its own
		return i, nil
	case <-i.Done():
	case <-ctx.Done():
	case <-time.After(time.Minute):
	}
	i.stop()
	return nil, fmt.Errorf("%s did not start; the python tool needs Python 3.9 or later:\n%s", program, i.printed())
}

// run interrupts code that is over the limit or cancelled, which keeps the
// variables, and ends the process only if that does not help.
func (i *interpreter) run(ctx context.Context, code string, limit time.Duration, show func(string)) (result proc.Result) {
	started := time.Now()
	i.showTo(show)
	defer i.showTo(nil)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	finished := make(chan struct{})
	defer close(finished)
	defer context.AfterFunc(limited, func() {
		go func() { _, _ = io.WriteString(i.Stdin, "null\n") }() // the pipe may be full
		select {
		case <-finished:
		case <-time.After(interruptGrace):
			i.Stop()
		}
	})()

	_ = json.NewEncoder(i.Stdin).Encode(code) // a process that cannot be written to has ended
	select {
	case ok := <-i.verdicts:
		if !ok {
			result.Exit = 1
		}
	case <-i.Done():
		result, _ = i.Wait() // it has ended, for whatever reason
	}
	result.Output, result.TimedOut, result.Duration = i.printed(), limited.Err() != nil, time.Since(started)
	return result
}

func (i *interpreter) showTo(show func(string)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.show = show
}

func (i *interpreter) hear(line string) {
	if verdict, found := strings.CutPrefix(line, i.marker); found {
		select {
		case i.verdicts <- verdict == "ok":
		default: // from a child that the code forked
		}
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.show != nil && line != "" {
		i.show(line)
	}
	if len(i.head) < keptLines {
		i.head = append(i.head, line)
	} else if i.tail = append(i.tail, line); len(i.tail) > keptLines {
		i.tail, i.cut = i.tail[1:], i.cut+1
	}
}

// printed takes the output since it was last taken.
func (i *interpreter) printed() string {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.cut > 0 {
		i.head = append(i.head, fmt.Sprintf("[%d lines cut]", i.cut))
	}
	text := strings.Join(append(i.head, i.tail...), "\n")
	i.head, i.tail, i.cut = nil, nil, 0
	return strings.TrimRight(text, "\n")
}

func (i *interpreter) stop() {
	i.Stop()
	_, _ = i.Stdin.Close(), i.Stdout.Close()
}
