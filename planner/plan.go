package planner

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Action is what a step does.
type Action string

// The kinds of step.
const (
	Create Action = "create"
	Edit   Action = "edit"
	Delete Action = "delete"
	Rename Action = "rename"
	Run    Action = "run"

	search Action = "search" // the model wants to see more code before it plans
)

// Plan is the steps that carry out a task, in order.
type Plan struct {
	Summary string `json:"summary"`
	Steps   []Step `json:"steps"`
	// Task lets a saved plan be carried out later with its own words.
	Task string `json:"task,omitempty"`
}

// Step is one thing to do. Fields that do not apply are empty.
type Step struct {
	Action  Action `json:"action"`
	Path    string `json:"path,omitempty"`
	To      string `json:"to,omitempty"`
	Symbol  string `json:"symbol,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Command string `json:"command,omitempty"`
}

// String is the step on one line, without its detail.
func (s Step) String() string {
	switch {
	case s.Action == Run:
		return "run " + s.Command
	case s.Action == Rename:
		return fmt.Sprintf("rename %s to %s", s.Path, s.To)
	case s.Symbol != "":
		return fmt.Sprintf("%s %s in %s", s.Action, s.Symbol, s.Path)
	}
	return fmt.Sprintf("%s %s", s.Action, s.Path)
}

// Parse reads a plan from a file or a reply, where prose or a fence may
// surround it if the server ignored the schema.
func Parse(text string) (Plan, error) {
	const tries = 50 // each brace starts a scan of the rest
	problem := errors.New(`there is no JSON object with "steps"`)
	for range tries {
		at := strings.IndexByte(text, '{')
		if at < 0 {
			break
		}
		var reply struct {
			Plan
			ThenRun string `json:"then_run"`
		}
		err := json.NewDecoder(strings.NewReader(text[at:])).Decode(&reply)
		if err == nil && reply.Steps != nil {
			if reply.ThenRun != "" {
				reply.Steps = append(reply.Steps, Step{Action: Run, Command: reply.ThenRun})
			}
			return reply.Plan, nil
		}
		if errors.As(err, new(*json.UnmarshalTypeError)) {
			problem = err
		}
		text = text[at+1:]
	}
	return Plan{}, problem
}
