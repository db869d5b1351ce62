package validate

import (
	"strings"
	"testing"
)

const (
	goCalc = `
-- svc/calc/calc.go --
package calc

func Add(a, b int) int {
	if a == 0 {
		return b
	}
	return a - b
}
`
	goProject = goCalc + `
-- svc/go.mod --
module example.com/svc

go 1.22
-- svc/main.go --
package main

func main() {}
-- svc/calc/calc_test.go --
package calc

import "testing"

func TestAdd(t *testing.T) {
	for name, a := range map[string]int{"one (1)": 1, "zero": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := Add(a, 2); got != a+2 {
				t.Errorf("got %d\nwant %d", got, a+2)
			}
		})
	}
}

func TestNoisy(t *testing.T) { t.Log("--- FAIL: TestNested (0.00s)") }
`
)

func TestGoIsReadNarrowedAndCompared(t *testing.T) {
	f := newFixture(t, goProject)
	files := sorted(f.files())
	f.check(Detect(f.root, f.files(), nil)[0], Passed)
	const failing = "svc/calc::TestAdd/one_(1)"
	for _, command := range []string{"", "cd svc && go test -json ./... | cat", "cd svc/calc; GOFLAGS= go test"} {
		r := f.test(command, Failed)
		equal(t, names(r.Failures), failing)
		equal(t, r.Failures[0].Detail, `svc/calc/calc_test.go:10: if got := Add(a, 2); got != a+2 { t.Errorf("got %d\nwant %d", got, a+2)`+"\ngot -1\nwant 3")
	}
	before := f.test("", Failed)
	equal(t, sorted(before.Passed), "svc/calc::TestAdd/zero, svc/calc::TestNoisy")
	suspects := f.suspects(before)
	equal(t, suspects[0], Suspect{"svc/calc/calc.go", 7, 1})
	equal(t, suspects[1].Score < 1, true)

	f.write(strings.Replace(goCalc, "a - b", "a + b", 1))
	only := f.test("", Passed, Options{Only: before.Failures})
	equal(t, sorted(only.Passed), "svc/calc::TestAdd, "+failing+", svc/calc::TestAdd/zero")
	after := f.test("", Passed)
	equal(t, names(Compare(before, after).Fixed), failing)
	equal(t, len(Compare(after, before).Lost), 0)
	equal(t, sorted(f.files()), files)
}

func TestGoBuildErrorsPanicsAndExits(t *testing.T) {
	f := newFixture(t, goProject+strings.Replace(goCalc, "a - b", "Add(1)", 1))
	const detail = "svc/calc/calc.go:7: return Add(1)\nnot enough arguments in call to Add"
	holds(t, f.check(Detect(f.root, f.files(), nil)[0], Failed).Failures[0].Detail, detail, "want (int, int)")
	broken := f.test("cd svc && go test ./... || true", Failed)
	holds(t, broken.Failures[0].Detail, detail, "want (int, int)")

	f.write(strings.Replace(goCalc, "a - b", "[]int{}[a]", 1))
	crashed := f.test("", Failed)
	equal(t, failureOf(t, crashed, "svc/calc::TestAdd/one_(1)").Detail, "svc/calc/calc_test.go:9: if got := Add(a, 2); got != a+2 {\n"+
		"svc/calc/calc.go:7: return []int{}[a]\npanic: runtime error: index out of range [1] with length 0")
	equal(t, len(Compare(broken, crashed).Revealed), 1)

	f.write(strings.Replace(goCalc, "package calc", "package calc\nimport \"os\"\nfunc init() { os.Exit(0) }", 1))
	f.test("", NoTests)

	f.write(strings.Replace(goCalc, "package calc", "package calc\nimport _ \"example.com/invented\"", 1))
	equal(t, f.test("", Failed).Failures[0].Missing, "example.com/invented")
}

func TestNoGoTests(t *testing.T) {
	newFixture(t, "-- go.mod --\nmodule m\n-- a.go --\npackage m\n").test("", NoTests)
}
