package validate

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

// Each Node spectrum costs a start of the runner, so passing tests go in batches.
const (
	maxNodeFailing = 3
	maxNodePassing = 200
	maxNodeBatches = 12
)

// node runs the check's own runner for each failing test, and then for batches of passing ones.
func (t *tracing) node(ctx context.Context) (spectra []spectrum, err error) {
	run, ok := t.nodeRun(t.result.Command)
	if !ok {
		return nil, nil
	}
	var failing []string
	var each time.Duration
	for _, f := range spread(t.failing, maxNodeFailing) {
		failing = append(failing, f.Test)
		began := time.Now()
		lines, err := t.nodeLines(ctx, run, func(more ...string) job { return run.job(run.alone(f.Test), more...) })
		if len(lines) == 0 && err == nil && run.runner == "node" { // a subtest, which needs its parent
			lines, err = t.nodeLines(ctx, run, func(more ...string) job { return run.job([]string{f.Test}, more...) })
		}
		if len(lines) == 0 || err != nil {
			return spectra, err
		}
		spectra, each = append(spectra, spectrum{true, lines}), time.Since(began)
	}

	brief, cancel := context.WithTimeout(ctx, passingBudget+2*each)
	defer cancel()
	for _, batch := range t.passingJobs(run, failing, int(passingBudget/each)) {
		lines, err := t.nodeLines(brief, run, batch)
		if err != nil {
			break
		}
		spectra = append(spectra, spectrum{false, lines})
	}
	return spectra, ctx.Err()
}

// alone names tests so that node --test runs none of their siblings.
func (n nodeRun) alone(tests ...string) []string {
	tests = slices.Clone(tests)
	for i, test := range tests {
		if parts := strings.Split(test, " > "); n.runner == "node" {
			tests[i] = parts[len(parts)-1]
		}
	}
	return tests
}

func (t *tracing) passingJobs(run nodeRun, failing []string, affordable int) (jobs []func(more ...string) job) {
	passing := nearest(t.result.Passed, failing, maxNodePassing)
	if len(passing) == 0 && run.namesFiles() { // counted but not named: all the others in the same files
		var files, titles []string
		for _, f := range t.result.Failures {
			if parts := strings.Split(f.Test, " > "); len(parts) > 1 {
				files, titles = append(files, parts[0]), append(titles, regexp.QuoteMeta(parts[len(parts)-1]))
			}
		}
		others := "^(?!.*(" + strings.Join(titles, "|") + ")$)"
		return append(jobs, func(more ...string) job { return run.matching(unique(files), others, more...) })
	}
	batches := min(max(affordable, 1), maxNodeBatches)
	for batch := range slices.Chunk(passing, max((len(passing)+batches-1)/batches, 1)) {
		jobs = append(jobs, func(more ...string) job { return run.job(run.alone(batch...), more...) })
	}
	return jobs
}

// nodeLines runs one job under coverage. Jest and Vitest rewrite the code that
// they run, so only their own coverage can name its lines.
func (t *tracing) nodeLines(ctx context.Context, run nodeRun, build func(more ...string) job) (map[Location]int, error) {
	t.runs++
	folder := fmt.Sprint("coverage", t.runs)
	var j job
	read := t.readIstanbul
	switch out := t.scratch.path(folder); run.runner {
	case "jest":
		j = build("--coverage", "--coverageReporters=json", "--coverageDirectory="+out)
	case "vitest":
		j = build("--coverage.enabled", "--coverage.reportOnFailure", "--coverage.reporter=json", "--coverage.reportsDirectory="+out)
	default:
		j, read = build(), t.readV8
		j.env = append(slices.Clone(j.env), "NODE_V8_COVERAGE="+out)
	}
	j.timeout = 2*failingTestLimit + 3*t.result.Duration
	_, err := t.execute(ctx, t.scratch, t.result.Check, j)

	lines := map[Location]int{}
	reports, _ := fs.Glob(t.scratch.temp.FS(), path.Join(t.scratch.name, folder, "coverage-*.json"))
	for _, report := range reports {
		t.scratch.read(path.Join(folder, path.Base(report)), func(r io.Reader) { read(r, lines) })
	}
	return lines, err
}

type v8Range struct{ StartOffset, EndOffset, Count int }

// readV8 adds the lines inside functions that ran. A damaged report adds none.
func (t *tracing) readV8(r io.Reader, lines map[Location]int) {
	var report struct {
		Result []struct {
			URL       string
			Functions []struct{ Ranges []v8Range }
		}
	}
	_ = json.NewDecoder(r).Decode(&report)
	for _, script := range report.Result {
		var ranges []v8Range // outer before inner, the whole script first
		for _, function := range script.Functions {
			ranges = append(ranges, function.Ranges...)
		}
		file := t.sourceFile(script.URL)
		if len(ranges) == 0 || t.files.source(file) == nil {
			continue
		}
		raw, _ := os.ReadFile(filepath.Join(t.ws.Root(), file)) // offsets count the bytes on disk, not the view's
		starts, length := lineStarts(string(raw))
		if difference := length - ranges[0].EndOffset; difference < 0 || difference > 1 { // 1 is a byte-order mark
			continue // it was compiled on the way
		}
		for line, start := range starts {
			ran := false
			for _, span := range ranges[1:] {
				if span.StartOffset <= start && start < span.EndOffset {
					ran = span.Count > 0
				}
			}
			if ran {
				lines[Location{file, line}] = 0
			}
		}
	}
}

// lineStarts maps each line with a statement to where that starts, in UTF-16 units as V8 counts.
func lineStarts(text string) (starts map[int]int, length int) {
	starts = map[int]int{}
	for i, line := range strings.SplitAfter(text, "\n") {
		if isStatement(line) {
			starts[i+1] = length + len(line) - len(strings.TrimLeft(line, " \t}"))
		}
		length += len(utf16.Encode([]rune(line)))
	}
	return starts, length
}

// readIstanbul adds the first line of each statement that ran inside a function.
func (t *tracing) readIstanbul(r io.Reader, lines map[Location]int) {
	type span struct{ Start, End struct{ Line int } }
	var report map[string]struct {
		StatementMap map[string]span
		FnMap        map[string]struct{ Loc span }
		S, F         map[string]int
	}
	_ = json.NewDecoder(r).Decode(&report)
	for named, coverage := range report {
		file := t.sourceFile(named)
		for id, statement := range coverage.StatementMap {
			line := statement.Start.Line
			for name, function := range coverage.FnMap {
				if file != "" && coverage.S[id] > 0 && coverage.F[name] > 0 && function.Loc.Start.Line <= line && line <= function.Loc.End.Line {
					lines[Location{file, line}] = 0
				}
			}
		}
	}
}
