// Package validate checks a change before it is applied, finds and runs a
// project's build, lint and test commands, reads their failures, and uses
// coverage to point at the lines behind them. It makes no edits.
package validate

import (
	"context"
	"strings"
	"sync"
	"time"

	"darn/internal/proc"
	"darn/workspace"
)

// Kind is what a check is for.
type Kind string

// The kinds of check, in the order in which they run.
const (
	Build Kind = "build"
	Lint  Kind = "lint"
	Test  Kind = "test"
)

// Check is one command that judges the project.
type Check struct {
	Kind    Kind
	Command string // for the shell, from the workspace's root
	Source  string // "TEST_COMMAND" or "detected from go.mod"
}

const detectedFrom = "detected from "

func (c Check) detected() bool { return strings.HasPrefix(c.Source, detectedFrom) }

// setting names the key that sets a kind's command.
func (k Kind) setting() string { return strings.ToUpper(string(k)) + "_COMMAND" }

// Status is a check's verdict.
type Status string

// Only Failed and TimedOut are work for a repair.
const (
	Passed   Status = "passed"
	Failed   Status = "failed"
	NoTests  Status = "no tests ran"
	TimedOut Status = "timed out"
	Broken   Status = "could not run" // a missing runner or dependency, or the sandbox
)

// Result is what one run of a check showed. Its text is masked and bounded.
type Result struct {
	Check
	Status   Status
	Exit     int
	Duration time.Duration
	Output   string    // head and tail, and any failure that fell between them
	Failures []Failure // at least one if Status is Failed or TimedOut
	Passed   []string  // the passing tests' names, where the runner gives them
	Ran      int       // tests that passed or failed, named or not; 0 if unknown
	Advice   string    // what the user can do; always set if Status is Broken

	Partial    bool // only the tests in Options.Only were run
	Incomplete bool // a build error, a crash or a time limit kept some tests from running

	unnamed bool // Passed lacks some runner's tests
}

// Failure is one failing test, or one message of a compiler or linter.
type Failure struct {
	Test    string // empty if it belongs to no single test
	Path    string // the innermost place in the workspace; empty if there is none
	Line    int
	Message string     // one line
	Detail  string     // for a prompt: the places with their source lines, then the message; not the test's name
	Frames  []Location // in the workspace, innermost last
	Missing string     // the module that an import could not find

	Unread  bool // the output was in no known format, so Detail is simply its telling part
	Blocked bool // the sandbox is in this test's way, as Result.Advice explains, so no change can mend it
}

// Location is a line of a file in the workspace.
type Location struct {
	Path string
	Line int
}

// Options adjusts one run.
type Options struct {
	OnLine  func(string) // gets the output as it comes, masked, less the lines for tests that begin or pass
	Timeout time.Duration
	// Only asks for just these failures' tests. Where the runner or the command
	// does not allow that, everything runs; Result.Partial tells which.
	Only []Failure
}

// Runner is all that validate needs from proc.
type Runner interface {
	Run(ctx context.Context, c proc.Command) (proc.Result, error)
	TempDir() (string, error)
}

// Checker runs checks in one workspace, one at a time.
type Checker struct {
	ws     *workspace.Workspace
	runner Runner

	mu       sync.Mutex
	bytecode bytecodeCache
	history  map[Check]history
}

// history is what a check's earlier runs proved possible.
type history struct {
	worked   bool // it gave a verdict, so the set-up is whole
	ranTests bool
	blocked  []string // the tests that the sandbox stopped in the first run
}

// New returns a Checker. It starts and writes nothing until the first run.
func New(ws *workspace.Workspace, r Runner) *Checker {
	return &Checker{ws: ws, runner: r, bytecode: bytecodeCache{}, history: map[Check]history{}}
}

// Run runs a check. A failing check is a Result; an error means that there is no verdict.
//
// Run a check before the first change. From then on, a dependency that goes
// missing counts as the change's fault, so the check is Failed and not Broken;
// and a run that falls silent where it used to run tests does not pass.
func (c *Checker) Run(ctx context.Context, check Check, options Options) (Result, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if narrow, ok := c.narrowed(check, options.Only); ok {
		result, err := c.run(ctx, check, narrow, options)
		if err != nil || result.Status != NoTests {
			return result, err
		}
		// The names matched nothing: let the whole check say why.
	}
	return c.run(ctx, check, job{line: check.Command}, options)
}

func (c *Checker) run(ctx context.Context, check Check, j job, options Options) (Result, error) {
	scratch, err := c.newScratch()
	if err != nil {
		return Result{}, err
	}
	defer scratch.remove()

	files := newLocator(ctx, c.ws, check.Command)
	output := newTranscript(files, check, options.OnLine)
	j.timeout, j.onLine = options.Timeout, output.line
	ended, err := c.execute(ctx, scratch, check, j)
	if err != nil {
		return Result{}, err
	}
	hooked := scratch.read("records.jsonl", output.parser.Records)

	past := c.history[check]
	result := judge(check, ended, output, past)
	if !past.worked {
		past.blocked = result.BlockedTests()
	}
	c.history[check] = history{past.worked || result.Status != Broken, past.ranTests || result.Ran > 0, past.blocked}
	result.Partial = j.narrow || hooked && len(j.plan.Only) > 0
	return result, nil
}
