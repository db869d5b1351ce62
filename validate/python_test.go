package validate

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	pytest = "python3 -m pytest -q"

	pythonCalc = `
-- calc.py --
def add(a, b):
    if a == 0:
        return b
    return a - b

def divide(a, b):
    return a / b
`
	pythonTests = `
-- test_calc.py --
import pytest
from calc import add, divide

def test_add():
    assert add(0, 1) == 1
    assert add(1, 2) == 3

@pytest.mark.parametrize("label,b", [("a - b", 0), ("fine", 1)])
def test_divide(label, b):
    divide(
        1, b)

class TestZero:
    def test_zero(self):
        assert add(0, 0) == 0

@pytest.mark.skip
def test_later(): pass
`
	unittestTests = `
-- test_calc.py --
import unittest
from calc import add

class Add(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(1, 2), 3)

    def test_zero(self):
        self.assertEqual(add(0, 0), 0)
`
)

var pythonFixed = strings.NewReplacer("a - b", "a + b", "a / b", "b and a / b").Replace(pythonCalc)

func TestPytestIsReadNarrowedAndCompared(t *testing.T) {
	need(t, "pytest")
	f := newFixture(t, pythonCalc+pythonTests)
	before := f.test("", Failed)
	equal(t, names(before.Failures), "test_calc.py::test_add, test_calc.py::test_divide[a - b-0]")
	equal(t, sorted(before.Passed), "test_calc.py::TestZero::test_zero, test_calc.py::test_divide[fine-1]")
	equal(t, before.Failures[0].Detail, "test_calc.py:6: assert add(1, 2) == 3\nassert -1 == 3\n +  where -1 = add(1, 2)")
	equal(t, before.Failures[1].Detail, "test_calc.py:10: divide( 1, b)\ncalc.py:7: return a / b\nZeroDivisionError: division by zero")
	equal(t, Location{before.Failures[1].Path, before.Failures[1].Line}, Location{"calc.py", 7})

	f.write(pythonFixed)
	only := f.test("", Passed, Options{Only: before.Failures[1:]})
	equal(t, only.Partial, true)
	equal(t, sorted(only.Passed), "test_calc.py::test_divide[a - b-0]")
	equal(t, len(Compare(before, only).Lost), 0)

	f.write(strings.Replace(pythonTests, "def test_add", "@pytest.mark.xfail\ndef test_add", 1) + pythonCalc)
	delta := Compare(before, f.test("", Failed))
	equal(t, sorted(delta.Lost), "test_calc.py::test_add")
	equal(t, len(delta.Fixed), 0)
	equal(t, sorted(f.files()), "calc.py, test_calc.py")
}

func TestPytestIsReadFromItsTextWithoutTheHook(t *testing.T) {
	need(t, "pytest")
	f := newFixture(t, pythonCalc+pythonTests)
	for _, style := range []string{"long", "short", "native", "line", "no"} {
		r := f.test("PYTHONPATH=. "+pytest+" --color=yes --tb="+style, Failed)
		equal(t, names(r.Failures), "test_calc.py::test_add, test_calc.py::test_divide[a - b-0]")
		equal(t, len(r.Passed), 2)
		holds(t, r.Failures[0].Message, "assert -1 == 3")
		if style != "no" {
			equal(t, Location{r.Failures[1].Path, r.Failures[1].Line}, Location{"calc.py", 7})
		}
		if style == "long" {
			equal(t, f.suspects(r)[0].Path, "calc.py")
		}
	}
}

func TestUnittest(t *testing.T) {
	need(t, "python3")
	f := newFixture(t, pythonCalc+unittestTests)
	const detail = "test_calc.py:6: self.assertEqual(add(1, 2), 3)\nAssertionError: -1 != 3"
	for _, command := range []string{"python3 -m unittest", "python3 -E -B -m unittest -v", "python3 -m unittest || true"} {
		r := f.test(command, Failed)
		equal(t, failureOf(t, r, "test_calc.Add.test_add").Detail, detail)
		equal(t, sorted(r.Passed), "test_calc.Add.test_zero")
	}
	before := f.test("python3 -m unittest", Failed)
	equal(t, f.suspects(before)[0], Suspect{"calc.py", 4, 1})
	equal(t, f.test("python3 -m unittest", Failed, Options{Only: before.Failures}).Ran, 1)
}

func TestEarlyExitIsNoPass(t *testing.T) {
	need(t, "pytest")
	f := newFixture(t, pythonCalc+unittestTests+"unittest.main() if __name__ == '__main__' else None\n")
	f.test("python3 test_calc.py", Failed)
	f.write("-- calc.py --\nimport os\nos._exit(0)\n")
	holds(t, f.test(pytest, Failed).Failures[0].Message, "before its tests were done")
	f.test("python3 -m unittest", Failed)
	f.test("python3 test_calc.py", Failed)
	f.write("-- calc.py --\nimport sys\nsys.exit(0)\n-- conftest.py --\nimport calc\n")
	f.test(pytest, Failed)
	f.write("-- calc.py --\ndef add(a, b):\n    import pytest\n    pytest.exit('done', returncode=0)\n")
	f.test(pytest, Failed)
}

func TestCollectionErrorHidesFailures(t *testing.T) {
	need(t, "pytest")
	f := newFixture(t, "-- calc.py --\ndef add(a, b:\n"+pythonTests)
	before := f.test(pytest, Failed)
	equal(t, before.Failures[0].Detail, "test_calc.py:2: from calc import add, divide\ncalc.py:1: def add(a, b:\nSyntaxError: '(' was never closed")
	equal(t, f.test("PYTHONPATH=. "+pytest, Failed).Failures[0].Detail, before.Failures[0].Detail)
	f.write(pythonCalc)
	delta := Compare(before, f.test(pytest, Failed))
	equal(t, [3]int{len(delta.Fixed), len(delta.Revealed), len(delta.New)}, [3]int{1, 2, 0})
}

func TestNoPythonTests(t *testing.T) {
	need(t, "pytest")
	f := newFixture(t, pythonCalc)
	f.test(pytest, NoTests)
	f.test("python3 -m unittest", NoTests)
}

func TestMissingModules(t *testing.T) {
	need(t, "pytest")
	f := newFixture(t, "-- test_a.py --\nimport not_here\n")
	baseline := f.test(pytest, Failed) // the task may be to write it
	equal(t, baseline.Failures[0].Missing, "not_here")
	f.write("-- requirements.txt --\nnot-here>=2\n")
	holds(t, f.test(pytest+"q", Broken).Advice, "not_here cannot be imported")
	f.test(pytest, Failed) // it ran before, so a change is to blame
	holds(t, f.test("python3 -S -m pytest", Broken).Advice, "pytest is not installed")
}

func TestUnactivatedVirtualEnvironment(t *testing.T) {
	need(t, "python3")
	f := newFixture(t, "-- test_a.py --\nimport unittest, only_here\nclass A(unittest.TestCase):\n    def test_a(self): pass\n")
	f.check(Check{Kind: Build, Command: `python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages && touch only_here.py`}, Passed)
	equal(t, f.test("", Passed).Command, ".venv/bin/python -m unittest")
}

func TestBytecodeIsNeverStale(t *testing.T) {
	need(t, "python3")
	f := newFixture(t, unittestTests)
	edit := func(source string) {
		f.write(source)
		if err := os.Chtimes(filepath.Join(f.root, "calc.py"), time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
	}
	edit(pythonCalc)
	f.check(Check{Kind: Build, Command: "python3 -E -m compileall ."}, Passed)
	for _, command := range []string{"python3 -m unittest", "PYTHONPATH=. python3 -m unittest"} {
		edit(strings.Replace(pythonCalc, "a - b", "a + b", 1))
		f.test(command, Passed)
		edit(pythonCalc)
		f.test(command, Failed)
	}
}

func TestCodeReachedThroughALinkIsTheProjects(t *testing.T) {
	need(t, "python3")
	f := newFixture(t, strings.Replace(pythonCalc, "calc.py", "lib/calc.py", 1)+unittestTests)
	r := f.test(`ln -sfn "$PWD/lib" "$TMPDIR/link"; PYTHONPATH="$PYTHONPATH:$TMPDIR/link" python3 -m unittest`, Failed)
	equal(t, f.suspects(r)[0], Suspect{"lib/calc.py", 4, 1})
}

func TestPytestWithItsCacheTurnedOff(t *testing.T) {
	need(t, "pytest")
	newFixture(t, "-- test_a.py --\ndef test_a(): pass\n").test(pytest+" -p no:cacheprovider --strict-config", Passed)
}

func TestProjectsOwnSitecustomizeStillRuns(t *testing.T) {
	need(t, "python3")
	f := newFixture(t, "-- lib/sitecustomize.py --\nprint('customised')\n")
	holds(t, f.test(`PYTHONPATH="$PYTHONPATH:lib" python3 -c pass`, Passed).Output, "customised")
}

func TestEndlessLoopIsPlacedAndTraced(t *testing.T) {
	need(t, "python3")
	f := newFixture(t, "-- calc.py --\ndef add(a, b):\n    while a: pass\n    return b\n"+unittestTests)
	r := f.test("python3 -m unittest", TimedOut, Options{Timeout: 6 * time.Second})
	equal(t, r.Failures[0].Test, "test_calc.Add.test_add")
	holds(t, r.Failures[0].Detail, "test_calc.py:6:", "calc.py:", "did not finish")
	equal(t, f.suspects(r)[0].Line, 2)

	expired, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()
	if suspects, err := f.Suspects(expired, r); suspects != nil || err != nil {
		t.Errorf("past the deadline: %v, %v", suspects, err)
	}
}

func TestSetUpOnFirstUseIsNotBlamed(t *testing.T) {
	need(t, "python3")
	tests := "import unittest, calc\nclass T(unittest.TestCase):\n    def test_0(self): self.assertEqual(calc.rate(), 2)\n"
	var others strings.Builder
	for _, name := range "123456" {
		others.WriteString("    def test_" + string(name) + "(self): calc.rate()\n")
	}
	f := newFixture(t, "-- calc.py --\nrates = []\ndef rate():\n    if not rates:\n        rates.append(3)\n    return rates[0]\n-- test_calc.py --\n"+tests+others.String())
	var lines []int
	for _, suspect := range f.suspects(f.test("python3 -m unittest", Failed, Options{})) {
		lines = append(lines, suspect.Line)
	}
	equal(t, [2]int(lines), [2]int{3, 5})
	equal(t, len(lines), 2)
}
