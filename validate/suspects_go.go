package validate

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"darn/internal/proc"
)

const (
	maxGoPackages = 3
	maxGoPassing  = 60 // tests in each
)

// golang builds each failing package's tests once with coverage, and runs the
// program for one test at a time. A test that panics leaves no profile, but its
// stack already says where it was.
func (t *tracing) golang(ctx context.Context) (spectra []spectrum, err error) {
	var dirs []string
	for _, f := range t.failing {
		dir, _ := splitGoTest(f.Test)
		dirs = append(dirs, dir)
	}
	for i, dir := range spread(unique(dirs), maxGoPackages) {
		program := t.scratch.path(fmt.Sprint("test", i))
		var failing, passing []string
		for _, f := range t.failing {
			failing = appendGoTest(failing, dir, f.Test)
		}
		for _, test := range t.result.Passed {
			passing = appendGoTest(passing, dir, test)
		}

		found, err := t.goTests(ctx, t.goBuild(dir, program), dir, program, failing, true)
		if spectra = append(spectra, found...); err != nil {
			return spectra, err
		}
		if len(found) == 0 {
			continue
		}
		brief, cancel := context.WithTimeout(ctx, passingBudget)
		found, _ = t.goTests(brief, "true", dir, program, likeliestGoTests(passing, failing), false)
		cancel()
		spectra = append(spectra, found...)
	}
	return spectra, ctx.Err()
}

func appendGoTest(names []string, dir, test string) []string {
	if in, name := splitGoTest(test); in == dir {
		return append(names, name)
	}
	return names
}

// likeliestGoTests orders passing tests by how well they may tell lines apart:
// the failing subtests' siblings, then whole tests with the most alike names.
func likeliestGoTests(passing, failing []string) []string {
	top := func(test string) string { name, _, _ := strings.Cut(test, "/"); return name }
	tests := slices.DeleteFunc(slices.Clone(passing), func(test string) bool {
		return test != top(test) && !slices.ContainsFunc(failing, func(f string) bool { return top(f) == top(test) })
	})
	return nearest(tests, failing, maxGoPassing)
}

// goBuild returns the command that compiles a package's tests, counting every line of its module.
func (t *tracing) goBuild(dir, program string) string {
	module := dir
	for module != "." && t.files.existing(path.Join(module, "go.mod")) == "" {
		module = path.Dir(module)
	}
	arguments := []string{"go", "test", "-c", "-vet=off", "-coverpkg=./...", "-o", program}
	if m := regexp.MustCompile(`-tags[= ]("[^"]*"|'[^']*'|\S+)`).FindStringSubmatch(t.result.Command); m != nil {
		arguments = append(arguments, "-tags="+strings.Trim(m[1], `"'`))
	}
	relative, _ := filepath.Rel(module, dir) // one is inside the other
	return "(cd " + proc.Quote("./"+module) + " && " + proc.Quote(append(arguments, "./"+relative)...) + ")"
}

func (t *tracing) goTests(ctx context.Context, prepare, dir, program string, tests []string, failed bool) ([]spectrum, error) {
	limit := failingTestLimit
	if !failed {
		limit = 2 * passingTestLimit
	}
	profile := func(i int) string { return fmt.Sprintf("%s-%t-%d.out", filepath.Base(program), failed, i) }
	script := []string{prepare + " && cd " + proc.Quote("./"+dir) + " || exit"}
	for i, test := range tests {
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^") + "$"
		script = append(script, proc.Quote(program, "-test.run="+pattern, "-test.timeout="+limit.String(), "-test.coverprofile="+t.scratch.path(profile(i))))
	}
	_, err := t.execute(ctx, t.scratch, t.result.Check, job{line: strings.Join(script, "\n")})

	var spectra []spectrum
	for i := range tests {
		t.scratch.read(profile(i), func(r io.Reader) { spectra = append(spectra, spectrum{failed, t.goProfile(r)}) })
	}
	return spectra, err
}

// goProfile reads lines such as "example.com/m/a.go:3.24,4.12 1 1": a block, its statements and its count.
func (t *tracing) goProfile(r io.Reader) map[Location]int {
	lines := map[Location]int{}
	block := regexp.MustCompile(`^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ \d+$`)
	for scanner := bufio.NewScanner(r); scanner.Scan(); {
		if strings.HasSuffix(scanner.Text(), " 0") {
			continue
		}
		m := block.FindStringSubmatch(scanner.Text())
		if m == nil {
			continue
		}
		file := t.sourceFile(m[1])
		first, _ := strconv.Atoi(m[2])
		last, _ := strconv.Atoi(m[3])
		source := t.files.source(file)
		for line := max(first, 1); line <= min(last, len(source)); line++ {
			if isStatement(source[line-1]) {
				lines[Location{file, line}] = 0
			}
		}
	}
	return lines
}
