package validate

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"darn/workspace"
)

// What tracing may cost. The context's deadline can cut it shorter.
const (
	traceBudget      = 20 * time.Second        // in all
	passingBudget    = 2 * time.Second         // for the passing tests together
	failingTestLimit = 1500 * time.Millisecond // for one test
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

	t := &tracing{
		Checker: c, scratch: scratch, result: result, failing: spread(failing, maxTraced),
		files: newLocator(context.WithoutCancel(ctx), c.ws, result.Command), // needed after the deadline too
	}
	var spectra []spectrum
	switch ecosystemOf(result.Check, failing) {
	case python:
		spectra, err = t.python(bounded)
	case golang:
		spectra, err = t.golang(bounded)
	case node:
		spectra, err = t.node(bounded)
	}
	if err != nil && !errors.Is(bounded.Err(), context.DeadlineExceeded) {
		return nil, err
	}
	return rank(spectra, t.failing), nil
}

// tracing is one call of Suspects.
type tracing struct {
	*Checker
	scratch *scratch
	files   *locator
	result  Result
	failing []Failure
	runs    int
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

func rank(spectra []spectrum, failing []Failure) []Suspect {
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
		suspects = append(suspects, Suspect{line.Path, line.Line, ochiai * (0.8 + 0.2*t.freshness/t.failed) * nearCrash(line, failing)})
	}
	slices.SortFunc(suspects, func(a, b Suspect) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return suspects[:min(len(suspects), maxSuspects)]
}

// nearCrash breaks ties in favour of the lines just above where the project's own code raised an error.
func nearCrash(line Location, failing []Failure) float64 {
	const weight, reach = 0.02, 20.0
	factor := 1.0
	for _, f := range failing {
		if f.Path == "" || workspace.IsTest(f.Path) {
			continue
		}
		distance := reach
		if f.Path == line.Path && line.Line <= f.Line {
			distance = min(float64(f.Line-line.Line), reach)
		}
		factor -= weight * distance / reach / float64(len(failing))
	}
	return factor
}

// sourceFile returns the workspace's file that a coverage tool names, or "" for a test or a stranger.
func (t *tracing) sourceFile(named string) string {
	if file := t.files.file(named); !workspace.IsTest(file) {
		return file
	}
	return ""
}

// nearest returns the tests whose names begin most like a failing one's.
func nearest(tests, failing []string, limit int) []string {
	shared := map[string]int{}
	for _, test := range tests {
		for _, other := range failing {
			n := 0
			for n < min(len(test), len(other)) && test[n] == other[n] {
				n++
			}
			shared[test] = max(shared[test], n)
		}
	}
	tests = slices.Clone(tests)
	slices.SortStableFunc(tests, func(a, b string) int { return shared[b] - shared[a] })
	return tests[:min(len(tests), limit)]
}

// isStatement reports whether a line of Go or JavaScript holds more than brackets or a comment.
func isStatement(line string) bool {
	line = strings.Trim(line, " \t\r\n{}()[];,")
	return line != "" && !hasPrefix(line, "//", "/*", "* ")
}
