package diagnostic

import (
	"slices"
	"strings"
)

// goPackage holds a package's results until its summary line names it.
type goPackage struct {
	found   Findings
	open    map[string]*goOutput
	failed  []string        // still open, because plain output prints a test's log after its verdict
	excused map[string]bool // parents of failed subtests
	current string
	crash   *goCrash
	done    bool
}

// goOutput keeps t.Log and t.Error apart from what the code printed.
type goOutput struct {
	logged, printed Problem
	margin          int // of the lines that continue the last log
}

const goIndent = "    "

func (p *goPackage) line(text string) bool {
	if p.crash != nil && (p.crash.recovered || !hasPrefix(text, "=== RUN ", "--- PASS", "--- FAIL")) {
		p.crash.line(text)
		return false
	}
	p.crash = nil // tests go on, so one of them merely printed a panic
	if hasPrefix(text, "=== RUN ", "=== CONT ", "=== NAME ", "=== PAUSE ") {
		if strings.HasPrefix(text, "=== RUN ") {
			p.settle()
		}
		p.found.Runner = true
		_, name, _ := strings.Cut(text[len("=== "):], " ")
		p.enter(strings.TrimSpace(name))
		return true
	}
	if m := goVerdict.match(text); m != nil {
		return p.verdict(m[1], m[2])
	}
	switch {
	case hasPrefix(text, "panic: ", "fatal error: "):
		p.crash = newGoCrash(text)
	case text == "PASS" || text == "FAIL":
		p.current, p.done = "", true
	case !hasPrefix(text, "exit status ", "coverage: "):
		p.enter(p.current).add(text)
	}
	return false
}

func (p *goPackage) enter(test string) *goOutput {
	out := p.open[test]
	if out == nil {
		test, out = clip(test), &goOutput{}
		if len(p.open) < maxOpen {
			p.open[test] = out
		}
	}
	p.current = test
	return out
}

func (p *goPackage) verdict(verdict, test string) (routine bool) {
	if verdict == "FAIL" {
		if len(p.failed) >= maxOpen/2 {
			p.settle()
		}
		p.enter(test)
		p.failed = append(p.failed, p.current)
		for i, c := range p.current {
			if c == '/' && len(p.excused) < maxProblems {
				p.excused[p.current[:i]] = true
			}
		}
		return false
	}
	if verdict == "PASS" {
		p.found.pass(test)
	}
	delete(p.open, test)
	p.current = ""
	return verdict == "PASS"
}

// settle turns the failed tests into problems. A parent that failed only
// because its subtests did is left out.
func (p *goPackage) settle() {
	for _, test := range p.failed {
		problem := p.take(test)
		if len(problem.Places) > 0 || !p.excused[test] {
			p.found.fail(problem)
		}
	}
	p.failed = nil
}

func (p *goPackage) take(test string) *Problem {
	problem := &Problem{}
	if out := p.open[test]; out != nil {
		problem = &out.logged
		if problem.silent() {
			problem = &out.printed
		}
	}
	delete(p.open, test)
	problem.Test = test
	return problem
}

func (p *goPackage) problems() []Problem {
	if p.crash != nil {
		p.found.Incomplete = true
		problem := p.crash.problem()
		if problem.Test == "" {
			problem.Test = p.crashedTest()
		}
		p.failed = slices.DeleteFunc(p.failed, func(test string) bool {
			return strings.HasPrefix(problem.Test+"/", test+"/")
		})
		p.settle()
		p.found.fail(problem)
	}
	p.settle()
	if len(p.found.Problems) == 0 { // os.Exit or log.Fatal
		p.found.Incomplete = true
		problem := p.take(p.current)
		problem.say("the test program exited before its tests were done")
		p.found.fail(problem)
	}
	return p.found.Problems
}

// crashedTest names the test that panicked. Its verdict and its parents' come
// just before the panic, in either order, unless another goroutine panicked.
func (p *goPackage) crashedTest() string {
	if !p.crash.recovered || len(p.failed) == 0 {
		return p.current
	}
	test := p.failed[len(p.failed)-1]
	for _, other := range slices.Backward(p.failed) {
		if strings.HasPrefix(other, test+"/") {
			test = other
		}
	}
	return test
}

func (o *goOutput) add(text string) {
	trimmed := strings.TrimSpace(text)
	if m := goLog.match(text); m != nil {
		o.margin = indent(text) + len(goIndent)
		o.logged.Places = nil // logs are not a stack: the last one is nearest to the failure
		o.logged.callee(m[1], number(m[2]))
		o.logged.say(m[3])
	} else if o.margin == 0 || indent(text) < o.margin {
		o.printed.say(text)
	} else if !hasPrefix(trimmed, "Error Trace:", "Test: ") { // testify repeats what is known
		// Spacing may be the very difference, so only the margin goes, and testify's columns.
		columns := strings.Split(text[o.margin:], "\t")
		if len(columns) > 2 && columns[0] == "" {
			columns = []string{strings.TrimLeft(strings.TrimSpace(columns[1])+" "+strings.Join(columns[2:], "\t"), " ")}
		}
		o.logged.say(strings.Join(columns, "\t"))
	}
}
