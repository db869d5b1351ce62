// Package event is what a session says about its work. The terminal, the
// report and the servers all render this one stream.
package event

import (
	"darn/internal/llm"
	"darn/planner"
	"darn/retrieval"
	"darn/validate"
	"darn/workspace"
)

// Event is one of the types in this package.
type Event any

// Started opens a run.
type Started struct{ Run, Task string }

// Stage says that one stage has ended and the named one begins.
type Stage struct{ Name, Detail string }

// The stages of a run.
const (
	Connect  = "connect"
	Index    = "index"
	Baseline = "baseline"
	Retrieve = "retrieve"
	Plan     = "plan"
	Code     = "code"
	Validate = "validate"
	Repair   = "repair"
	Answer   = "answer"
)

// Note is a correction or a fact that the user may want to know.
type Note struct{ Text string }

// Indexing is the progress of an index update.
type Indexing struct{ Done, Total int }

// Retrieved is the code chosen for the prompt.
type Retrieved struct {
	Snippets []retrieval.Snippet
	Budget   int // tokens
}

// Planned is the plan that will be carried out.
type Planned struct{ Plan planner.Plan }

// Stepped says that a step of the plan is done. Steps count from 0.
type Stepped struct {
	Index int
	Step  planner.Step
}

// Asked says that a request has gone to a model.
type Asked struct{ Model string }

// Delta is a piece of a reply.
type Delta struct{ Text, Thinking string }

// Replied closes a request, whether or not it succeeded.
type Replied struct {
	Model string
	Usage llm.Usage
}

// Checking says that a check or a plan's command has started.
type Checking struct{ Check validate.Check }

// Output is a line that a command printed.
type Output struct{ Line string }

// Checked is how a check or a plan's command ended.
type Checked struct {
	Result   validate.Result
	Baseline bool // it ran before any change
}

// Tried is one candidate change and what became of it.
type Tried struct {
	Round   int    // 0 is the plan's own attempt
	Way     string // how it was asked for
	Target  string
	Diff    string // against the files before the run; "" if nothing was applied
	Results []validate.Result
	Problem string // why it was not kept; "" if it was
}

// Status is how a run ended.
type Status string

// The ways in which a run ends.
const (
	Passed     Status = "passed"     // checks ran and passed
	Unverified Status = "unverified" // the change is kept, and no test could judge it
	Answered   Status = "answered"   // the task was a question
	Failed     Status = "failed"     // everything was rolled back
)

// Outcome closes a run. Its JSON form is what `darn run --json` prints.
type Outcome struct {
	Run    string   `json:"run"`
	Status Status   `json:"status"`
	Reason string   `json:"reason"`
	Answer string   `json:"answer,omitempty"`
	Report string   `json:"report"` // the report's path
	Files  []string `json:"files"`
	Diff   string   `json:"diff,omitempty"`
	DryRun bool     `json:"dry_run,omitempty"`

	Attempts   int   `json:"attempts"`   // the first, and each round of repair
	Candidates int   `json:"candidates"` // distinct changes that were checked
	Usage      Usage `json:"usage"`

	Fixed   []string             `json:"fixed,omitempty"`        // went from failing to passing
	Excused []string             `json:"pre_existing,omitempty"` // failed before, and are no part of the task
	Caveats []string             `json:"caveats,omitempty"`      // what the checks do not show
	Touched []string             `json:"touched,omitempty"`      // other files that changed while the checks ran
	Kept    []workspace.KeptFile `json:"kept,omitempty"`         // files of which both versions were kept
}

// Usage counts a run's requests to models.
type Usage struct {
	Calls            int `json:"calls"`
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
}

// Add counts one request.
func (u *Usage) Add(reply llm.Usage) {
	u.Calls++
	u.PromptTokens += reply.PromptTokens
	u.CompletionTokens += reply.CompletionTokens
}
