// Package report turns a run's events into a Markdown page.
package report

import (
	"slices"
	"time"

	"darn/agent/event"
	"darn/planner"
	"darn/validate"
)

// Log collects what the report needs from a run's events.
type Log struct {
	now func() time.Time

	started   time.Time
	task      string
	models    []string
	retrieved event.Retrieved
	plan      *planner.Plan
	baseline  []validate.Result
	commands  []validate.Result // run outside any attempt
	tries     []event.Tried
	notes     []string

	stages  []*stage
	current *stage
	since   time.Time
}

// stage is where the time and the tokens went.
type stage struct {
	name                  string
	total, model, command time.Duration
	usage                 event.Usage
}

// NewLog starts a log that tells the time by now.
func NewLog(now func() time.Time) *Log {
	return &Log{now: now, started: now(), current: &stage{}}
}

// Add records an event.
func (l *Log) Add(e event.Event) {
	switch e := e.(type) {
	case event.Started:
		l.task = e.Task
	case event.Stage:
		l.enter(e.Name)
	case event.Note:
		if !slices.Contains(l.notes, e.Text) {
			l.notes = append(l.notes, e.Text)
		}
	case event.Retrieved:
		l.retrieved = e
	case event.Planned:
		l.plan = &e.Plan
	case event.Replied:
		l.current.usage.Add(e.Usage)
		if l.current.model += e.Usage.Duration; !slices.Contains(l.models, e.Model) {
			l.models = append(l.models, e.Model)
		}
	case event.Checked:
		if l.current.command += e.Result.Duration; e.Baseline {
			l.baseline = append(l.baseline, e.Result)
		} else {
			l.commands = append(l.commands, e.Result)
		}
	case event.Tried:
		l.commands = l.commands[:max(0, len(l.commands)-len(e.Results))]
		l.tries = append(l.tries, e)
	}
}

// Usage sums up the requests so far.
func (l *Log) Usage() event.Usage {
	var sum event.Usage
	for _, s := range l.stages {
		sum.Calls += s.usage.Calls
		sum.PromptTokens += s.usage.PromptTokens
		sum.CompletionTokens += s.usage.CompletionTokens
	}
	return sum
}

// enter closes the current stage. A stage that comes again adds to its row.
func (l *Log) enter(name string) {
	now := l.now()
	l.current.total, l.since = l.current.total+now.Sub(l.since), now
	at := slices.IndexFunc(l.stages, func(s *stage) bool { return s.name == name })
	if at < 0 {
		at, l.stages = len(l.stages), append(l.stages, &stage{name: name})
	}
	l.current = l.stages[at]
}
