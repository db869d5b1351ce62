// Package diagnostic reads the output of compilers, linters and test runners,
// one line at a time and in bounded memory. It knows text only: whether a path
// is in the workspace is for its caller to decide.
package diagnostic

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Limits on what one run may keep.
const (
	maxProblems  = 20_000   // further ones are only counted
	maxDetailed  = 200      // further ones keep one line and one place
	maxPassed    = 500_000  // further ones are only counted
	maxLine      = 2_000    // bytes of a line that a format looks at
	maxNameBytes = 32 << 20 // of the passing tests' names together
)

// Findings is what a run's output says.
type Findings struct {
	Problems []Problem // reported by a test runner
	Stray    []Problem // stack traces and path:line messages, which a passing run may print too
	Dropped  int       // problems beyond the limit
	Passed   []string
	Ran      int // tests that passed or failed, named or not

	Runner      bool // a test runner spoke
	Unnamed     bool // some runner counted its passing tests without naming them
	Uncounted   bool // some runner kept quiet about passing tests
	Failed      bool // it said that the run failed
	Incomplete  bool // some tests never got their turn
	Unfinished  bool // it began and never reached its summary
	BuildFailed bool // part of it did not compile, and Stray says why

	Running *Problem // the test under way when the output ended

	nameBytes int
}

// Parser tries every known format on each line.
type Parser struct {
	formats []format
	python  []format // replaced by the hook's records, where there are any
	records *Findings
	goTest  *goTest
}

// A format is a state machine for one tool's output.
type format interface {
	// line reports whether the line only says that a test began or passed.
	line(text string) (routine bool)
	finish() *Findings
}

// Options tells a Parser what the text cannot.
type Options struct {
	// GoDir maps an import path to the folder that names its tests.
	GoDir func(importPath string) string
	// GoVerbose promises that go test lists each test, so that a bare "ok" means that none ran.
	GoVerbose bool
}

// NewParser returns a parser for one run.
func NewParser(options Options) *Parser {
	goTest := &goTest{Options: options, packages: map[string]*goPackage{}}
	return &Parser{
		goTest: goTest,
		python: []format{&pytest{}, &unittest{}},
		formats: []format{
			goTest, &nodeTest{listed: map[string][]int{}}, &jest{}, &vitest{}, &mocha{}, &cargo{}, &java{}, &ctest{},
			&traceback{}, &uncaught{}, &located{},
		},
	}
}

// Line reads one line without colour codes, and reports whether it only says
// that a test began or passed.
func (p *Parser) Line(text string) (routine bool) {
	if p.goTest.event(text) {
		return false
	}
	if len(text) > maxLine {
		text = strings.ToValidUTF8(text[:maxLine], "")
	}
	if p.goTest.underWay() { // what a Go test prints is no other runner's report
		return p.goTest.line(text)
	}
	for _, formats := range [][]format{p.python, p.formats} {
		for _, f := range formats {
			routine = f.line(text) || routine
		}
	}
	return routine
}

// Finish returns what the run showed.
func (p *Parser) Finish() Findings {
	var all Findings
	if p.records != nil {
		all.merge(p.records)
	} else {
		for _, f := range p.python {
			all.merge(f.finish())
		}
	}
	for _, f := range p.formats {
		all.merge(f.finish())
	}
	return all
}

func (f *Findings) merge(other *Findings) {
	f.Problems = append(f.Problems, other.Problems...)
	f.Stray = append(f.Stray, other.Stray...)
	f.Passed = append(f.Passed, other.Passed...)
	f.Dropped += other.Dropped
	f.Ran += other.Ran
	f.Uncounted = f.Uncounted || other.Uncounted
	f.Unnamed = f.Unnamed || len(other.Passed) == 0 && other.Ran > len(other.Problems)
	f.Runner = f.Runner || other.Runner
	f.Failed = f.Failed || other.Failed
	f.Incomplete = f.Incomplete || other.Incomplete
	f.Unfinished = f.Unfinished || other.Unfinished
	f.BuildFailed = f.BuildFailed || other.BuildFailed
	if other.Running != nil {
		f.Running = other.Running
	}
}

func (f *Findings) pass(test string) {
	if len(f.Passed) < maxPassed && f.nameBytes < maxNameBytes {
		f.nameBytes += len(test)
		f.Passed = append(f.Passed, strings.Clone(test))
	}
}

// fail keeps a runner's problem. Like stray, it takes nil for none.
func (f *Findings) fail(p *Problem) { f.Problems = f.keep(f.Problems, p) }

func (f *Findings) stray(p *Problem) { f.Stray = f.keep(f.Stray, p) }

func (f *Findings) keep(list []Problem, p *Problem) []Problem {
	switch {
	case p == nil:
		return list
	case len(list) >= maxProblems:
		f.Dropped++
		return list
	case len(list) >= maxDetailed:
		return append(list, p.brief())
	}
	return append(list, *p)
}

// A pattern is a regular expression that is compiled on first use, and tried
// only on lines that hold its hint, because most lines match nothing.
type pattern struct {
	hint, source string
	once         sync.Once
	compiled     *regexp.Regexp
}

func (p *pattern) match(text string) []string {
	if !strings.Contains(text, p.hint) {
		return nil
	}
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.source) })
	return p.compiled.FindStringSubmatch(text)
}

// number reads digits that a pattern matched; too many of them give 0.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// count adds up the numbers before the given words in a summary such as "1 failed, 2 passed".
func count(summary string, words ...string) int {
	total, previous := 0, ""
	for field := range strings.FieldsSeq(summary) {
		for _, word := range words {
			if strings.TrimRight(field, ",;") == word {
				total += max(number(previous), 0)
			}
		}
		previous = field
	}
	return total
}

func indent(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

func hasPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
