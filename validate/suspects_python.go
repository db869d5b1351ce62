package validate

import (
	"context"
	"encoding/json"
	"io"
)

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
