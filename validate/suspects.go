package validate

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"slices"
	"time"

	"darn/workspace"
)

// What tracing may cost. The context's deadline can cut it shorter.
const (
	traceBudget      = 20 * time.Second        // in all
	passingBudget    = 2 * time.Second         // for the passing tests together
	failingTestLimit = 1500 * time.Millisecond // for one Python test
	passingTestLimit = 150 * time.Millisecond
	maxTraced        = 10 // failing tests
	maxSuspects      = 2000
)

// Suspect is a line that failing tests run.
type Suspect struct {
	Path string
	Line int
	// Score is the line's Ochiai coefficient, from 0 to 1: high if most failing
	// tests run it and few passing ones. It is a little lower for a line that
	// last ran well before the failure.
	Score float64
}

// A spectrum is the lines that one test ran. Each has an age: how many of the
// test's own statements ran project code after it, or 0 where that is unknown.
type spectrum struct {
	failed bool
	lines  map[Location]int
}

// Suspects runs a failed result's tests again under coverage, and ranks the
// lines outside test files, best first. It stops at ctx's deadline and ranks by
// what it has. It returns nil where there is no coverage to be had.
func (c *Checker) Suspects(ctx context.Context, result Result) ([]Suspect, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	failing := slices.DeleteFunc(slices.Clone(result.Failures), func(f Failure) bool { return f.Test == "" })
	if len(failing) == 0 || result.Status == Broken {
		return nil, nil
	}
	scratch, err := c.newScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.remove()
	bounded, cancel := context.WithTimeout(ctx, traceBudget)
	defer cancel()

	t := &tracing{c, scratch, newLocator(context.WithoutCancel(ctx), c.ws, result.Command), result, spread(failing, maxTraced)}
	var spectra []spectrum
	switch ecosystemOf(result.Check, failing) {
	case python:
		spectra, err = t.python(bounded)
	}
	if err != nil && bounded.Err() != context.DeadlineExceeded {
		return nil, err
	}
	return rank(spectra), nil
}

// tracing is one call of Suspects.
type tracing struct {
	*Checker
	scratch *scratch
	files   *locator
	result  Result
	failing []Failure
}

// spread picks evenly from a list, since neighbouring failures are much alike.
func spread[T any](all []T, limit int) []T {
	if len(all) <= limit {
		return all
	}
	picked := make([]T, limit)
	for i := range picked {
		picked[i] = all[i*len(all)/limit]
	}
	return picked
}

func rank(spectra []spectrum) []Suspect {
	type tally struct{ failed, passed, freshness float64 }
	tallies := map[Location]*tally{}
	failures := 0.0
	for _, s := range spectra {
		if !s.failed || len(s.lines) == 0 {
			continue
		}
		failures++
		for line, age := range s.lines {
			if tallies[line] == nil {
				tallies[line] = &tally{}
			}
			tallies[line].failed++
			tallies[line].freshness += 1 / float64(1+age)
		}
	}
	for _, s := range spectra {
		for line := range s.lines {
			if t := tallies[line]; t != nil && !s.failed {
				t.passed++
			}
		}
	}
	var suspects []Suspect
	for line, t := range tallies {
		ochiai := t.failed / math.Sqrt(failures*(t.failed+t.passed))
		suspects = append(suspects, Suspect{line.Path, line.Line, ochiai * (0.8 + 0.2*t.freshness/t.failed)})
	}
	slices.SortFunc(suspects, func(a, b Suspect) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return suspects[:min(len(suspects), maxSuspects)]
}

// sourceFile returns the workspace's file that a coverage tool names, or "" for a test or a stranger.
func (t *tracing) sourceFile(named string) string {
	if file := t.files.file(named); !workspace.IsTest(file) {
		return file
	}
	return ""
}

// tracePlan is the Python tracer's part of plan.json. Times are in seconds.
type tracePlan struct {
	Failing      []string `json:"failing"`
	Ignore       []string `json:"ignore"`   // failing tests beyond maxTraced
	Deadline     float64  `json:"deadline"` // since 1970
	FailingTest  float64  `json:"failing_test"`
	PassingTest  float64  `json:"passing_test"`
	PassingTests float64  `json:"passing_tests"`
}

// python traces all the tests in one run of the check's own command.
func (t *tracing) python(ctx context.Context) ([]spectrum, error) {
	deadline, _ := ctx.Deadline()
	plan := &tracePlan{
		Deadline:    float64(deadline.UnixMilli()) / 1000,
		FailingTest: failingTestLimit.Seconds(), PassingTest: passingTestLimit.Seconds(), PassingTests: passingBudget.Seconds(),
	}
	for _, f := range t.failing {
		plan.Failing = append(plan.Failing, f.Test)
	}
	for _, f := range t.result.Failures {
		plan.Ignore = append(plan.Ignore, f.Test)
	}
	_, err := t.execute(ctx, t.scratch, t.result.Check, job{line: t.keepHook(t.result.Command), plan: pythonPlan{Trace: plan}})

	var spectra []spectrum
	t.scratch.read("coverage.jsonl", func(r io.Reader) {
		for decoder := json.NewDecoder(r); ; {
			var test struct {
				Failed bool
				Lines  map[string][][2]int // line and age
			}
			if decoder.Decode(&test) != nil {
				return // the end, or a line that the deadline cut short
			}
			s := spectrum{test.Failed, map[Location]int{}}
			for named, hits := range test.Lines {
				if file := t.sourceFile(named); file != "" {
					for _, hit := range hits {
						s.lines[Location{file, hit[0]}] = max(hit[1], 0)
					}
				}
			}
			spectra = append(spectra, s)
		}
	})
	return spectra, err
}
