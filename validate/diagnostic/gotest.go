package diagnostic

import (
	"encoding/json"
	"path"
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
	g.found.Ran += len(pkg.found.Passed)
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
			g.found.Ran++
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
		g.found.Ran += len(pkg.found.Passed)
	}
	if g.compiled.Failed {
		g.compiled.fail(g.compile)
		g.found.Problems = append(g.compiled.Problems, g.found.Problems...)
	}
	g.found.Uncounted = !g.GoVerbose && (g.bareOK || g.found.Ran > 0)
	return &g.found
}
