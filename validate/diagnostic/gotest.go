package diagnostic

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

var (
	goVerdict = pattern{hint: "--- ", source: `^\s*--- (PASS|FAIL|SKIP): (\S+) \(\d`}
	goSummary = pattern{hint: "\t", source: `^(ok  |FAIL|\?   )\t(\S+)(.*)`}
	goLog     = pattern{hint: ".go:", source: `^\s+(\S+\.go):(\d+):(?: (.*))?$`}
	goCompile = pattern{hint: ".go:", source: `^(?:vet: )?(\S[^:]*\.go):(\d+)(?::\d+)?: (.*)`}
)

// maxOpen bounds the tests and packages that are under way at once.
const maxOpen = 2_000

// goTest reads go test, plain, with -v or with -json.
type goTest struct {
	Options
	found    Findings
	packages map[string]*goPackage // only -json interleaves packages; plain output is all under ""
	building bool                  // below a "# package" header
	compile  *Problem
	compiled Findings // messages that count once a build is said to have failed
	bareOK   bool     // a package passed without naming a test
}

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
type goOutput struct{ logged, printed Problem }

// event reads a line of go test -json, if it is one.
func (g *goTest) event(text string) bool {
	if !strings.HasPrefix(text, `{"`) || !strings.Contains(text, `"Action":"`) {
		return false
	}
	var event struct{ Package, Test, Output string }
	if json.Unmarshal([]byte(text), &event) != nil {
		return false
	}
	if event.Output != "" && len(g.packages) < maxOpen {
		if pkg := g.packages[event.Package]; pkg != nil && pkg.crash == nil && event.Test != "" {
			pkg.current = clip(event.Test)
		}
		g.read(clip(event.Package), strings.TrimSuffix(event.Output, "\n"))
	}
	return true
}

// underWay reports whether plain output is between a package's first test and its verdict.
func (g *goTest) underWay() bool {
	pkg := g.packages[""]
	return pkg != nil && pkg.found.Runner && !pkg.done
}

func (g *goTest) line(text string) bool { return g.read("", text) }

func (g *goTest) read(stream, text string) bool {
	if g.buildLine(text) {
		return false
	}
	pkg := g.packages[stream]
	if pkg == nil {
		pkg = &goPackage{open: map[string]*goOutput{}, excused: map[string]bool{}}
		g.packages[stream] = pkg
	}
	if m := goSummary.match(text); m != nil {
		g.summary(pkg, m[1], m[2], m[3])
		delete(g.packages, stream)
		return false
	}
	if hasPrefix(text, `go: warning: "./..." matched no packages`, "no packages to test") {
		g.found.Runner = true
	}
	return pkg.line(text)
}

func (g *goTest) buildLine(text string) bool {
	if strings.HasPrefix(text, "# ") {
		g.building = true
		return true
	}
	if !g.building {
		return false
	}
	if g.compile != nil && strings.HasPrefix(text, "\t") {
		g.compile.say(text)
		return true
	}
	g.compiled.fail(g.compile)
	g.compile = nil
	m := goCompile.match(text)
	if g.building = m != nil; g.building {
		g.compile = &Problem{}
		g.compile.callee(m[1], number(m[2]))
		g.compile.say(m[3])
	}
	return g.building
}

func (g *goTest) summary(pkg *goPackage, verdict, importPath, note string) {
	g.found.Runner = true
	dir := g.GoDir(importPath)
	for _, test := range pkg.found.Passed {
		g.found.pass(goName(dir, test))
	}
	g.found.Ran += pkg.found.Ran
	if verdict == "ok  " && !pkg.found.Runner && !strings.Contains(note, "[no tests to run]") {
		g.bareOK = true
	}
	g.GoVerbose = g.GoVerbose || pkg.found.Runner
	if verdict != "FAIL" {
		return // any "--- FAIL" was only something that a passing test printed
	}
	g.found.Failed = true
	if strings.HasSuffix(note, " failed]") {
		g.found.Incomplete, g.compiled.Failed = true, true
		return
	}
	problems := pkg.problems()
	g.found.Incomplete = g.found.Incomplete || pkg.found.Incomplete
	g.found.Dropped += pkg.found.Dropped
	for _, p := range problems {
		if p.Test != "" {
			p.Test = goName(dir, p.Test)
		}
		for i, place := range p.Places {
			if !strings.Contains(place.Path, "/") {
				p.Places[i].Path = path.Join(dir, place.Path)
			}
		}
		g.found.fail(&p)
	}
}

// goName puts the folder before a test's name, because names repeat across packages.
func goName(dir, test string) string {
	if dir == "." {
		return test
	}
	return dir + "::" + test
}

func (g *goTest) finish() *Findings {
	if pkg := g.packages[""]; pkg != nil && (pkg.found.Runner || len(pkg.failed) > 0 || pkg.crash != nil) {
		// Output with no summary: a test binary run by hand, go run, or a kill.
		if out := pkg.open[pkg.current]; out != nil && pkg.current != "" && len(pkg.failed) == 0 {
			g.found.Running = &Problem{Test: pkg.current}
		}
		g.found.Passed = append(g.found.Passed, pkg.found.Passed...)
		if len(pkg.failed) > 0 || pkg.crash != nil {
			for _, p := range pkg.problems() {
				g.found.stray(&p)
			}
		}
		g.found.Ran += pkg.found.Ran
	}
	if g.compiled.Failed {
		g.compiled.fail(g.compile)
		g.found.Problems = append(g.compiled.Problems, g.found.Problems...)
	}
	g.found.Uncounted = !g.GoVerbose && (g.bareOK || g.found.Ran > 0)
	return &g.found
}

func (p *goPackage) line(text string) bool {
	if p.crash != nil && !hasPrefix(text, "=== RUN ", "--- PASS", "--- FAIL") {
		p.crash.line(text)
		return false
	}
	p.crash = nil // tests go on, so one of them merely printed a panic
	if hasPrefix(text, "=== RUN ", "=== CONT ", "=== NAME ", "=== PAUSE ") {
		p.settle()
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
	if verdict != "SKIP" {
		p.found.Ran++
	}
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
			problem.Test = p.current
			if p.current == "" && len(p.failed) > 0 { // a sibling's verdict came in between
				problem.Test = p.failed[len(p.failed)-1]
			}
			for _, test := range p.failed { // -json gives the innermost verdict first
				if strings.HasPrefix(test, problem.Test+"/") {
					problem.Test = test
				}
			}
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

func (o *goOutput) add(text string) {
	trimmed := strings.TrimSpace(text)
	if m := goLog.match(text); m != nil {
		o.logged.Places = nil // logs are not a stack: the last one is nearest to the failure
		o.logged.callee(m[1], number(m[2]))
		o.logged.say(m[3])
	} else if indent(text) < 8 || len(o.logged.Places) == 0 {
		o.printed.say(text)
	} else if !hasPrefix(trimmed, "Error Trace:", "Test: ") { // testify repeats what is known
		o.logged.say(strings.Join(strings.Fields(trimmed), " "))
	}
}
