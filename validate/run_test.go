package validate

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestOneFailureInHugeOutput(t *testing.T) {
	f := newFixture(t, "-- a.c --\nint x = y;\n")
	flood := "yes " + strings.Repeat("x", 999) + " | head -25000; "
	r := f.test(flood+"echo 'a.c:1:9: error: y undeclared'; "+flood+"exit 1", Failed)
	equal(t, r.Failures[0].Detail, "a.c:1: int x = y;\nerror: y undeclared")
	holds(t, r.Output, " lines cut]\n[failure]\na.c:1:")
	equal(t, len(r.Output) < 20_000, true)

	r = f.test("seq 20000; echo 'FAILED: the sum is off'; seq 20000; exit 1", Failed)
	holds(t, r.Failures[0].Detail, "FAILED: the sum is off", "[lines cut]", "20000")
	equal(t, len(r.Failures[0].Detail) < 300, true)
}

func TestUnknownCommandsGoByTheirExitStatus(t *testing.T) {
	f := newFixture(t, "-- a.py --\n")
	f.test("echo 'a.py:1: error: only a log line'", Passed)
	equal(t, f.test("echo 'sum is off\nmake: *** [Makefile:7: test] Error 1'; exit 2", Failed).Failures[0].Detail, "sum is off\nfailed with exit status 2")
	equal(t, f.test("exit 3", Failed).Failures[0].Message, "failed with exit status 3")
	equal(t, len(f.test("sleep 60", TimedOut, Options{Timeout: 100 * time.Millisecond}).Failures), 1)
	holds(t, f.check(Check{Lint, "no-such-linter .", "LINT_COMMAND"}, Broken).Advice, "install no-such-linter, or set LINT_COMMAND")
}

func TestScriptMayBeSilentWhenAllIsWell(t *testing.T) {
	f := newFixture(t, "-- check --\ntest -e fixed && exit\necho 'test a ... ok\ntest b ... FAILED\ntest result: FAILED. 1 passed; 1 failed;'; exit 1\n")
	before := f.test("sh check", Failed)
	f.write("-- fixed --\n")
	delta := Compare(before, f.test("sh check", Passed))
	equal(t, names(delta.Fixed)+sorted(delta.Lost), "b")
}

func TestSecretsAreMasked(t *testing.T) {
	f := newFixture(t, "-- .env --\nTOKEN=canary123secret\n-- a.c --\nchar *t = \"canary123secret\";\n")
	var streamed strings.Builder
	r := f.test(`cat a.c; echo "a.c:1: error: $(cat a.c)"; exit 1`, Failed, Options{OnLine: func(line string) { streamed.WriteString(line) }})
	holds(t, streamed.String(), "char *t")
	if all := fmt.Sprint(r, streamed.String()); strings.Contains(all, "canary") {
		t.Errorf("a secret shows in %s", all)
	}
}

func TestCargo(t *testing.T) {
	need(t, "cargo")
	const lib = "-- src/lib.rs --\npub fn add(a: i32, b: i32) -> i32 { a - b }\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n#[test]\nfn zero() {}\n"
	f := newFixture(t, lib+"-- Cargo.toml --\n[package]\nname = \"calc\"\nedition = \"2021\"\n[lib]\ndoctest = false\n")
	before := f.test("", Failed)
	holds(t, failureOf(t, before, "adds").Detail, "src/lib.rs:3: fn adds()", "left: -1")
	equal(t, f.test("", Failed, Options{Only: before.Failures}).Ran, 1)
	equal(t, sorted(f.files()), "Cargo.lock, Cargo.toml, src/lib.rs")
}

func TestOldLintFailuresSurviveMovedLines(t *testing.T) {
	f := newFixture(t, "-- old.go --\n-- new.go --\n")
	lint := func(lines ...string) Result {
		return f.check(Check{Kind: Lint, Command: "echo '" + strings.Join(lines, "\n") + "'; exit 1"}, Failed)
	}
	before := lint("old.go:3:1: unused x", "old.go:4:1: unused y", "old.go:9:1: redefined from line 2")
	delta := Compare(before, lint("old.go:5:1: unused x", "old.go:6:1: unused x", "old.go:11:1: redefined from line 4", "new.go:1:1: unused y"))
	equal(t, [3]int{len(delta.Fixed), len(delta.Still), len(delta.New)}, [3]int{1, 2, 2})

	// Output in no known format is old only if it says the same.
	equal(t, len(Compare(lint("2 problems in 1.5s"), lint("2 problems in 3s")).Still), 1)
	delta = Compare(lint("2 problems"), lint("3 problems"))
	equal(t, [2]int{len(delta.Fixed), len(delta.New)}, [2]int{0, 1})
}

func TestCompareWhereTestsAreOnlyCounted(t *testing.T) {
	f := newFixture(t, "")
	const named = "echo 'test other ... ok\ntest result: ok. 1 passed;\n" // from a second runner
	before := f.test(named+"FAIL a.test.js\n  ● adds\nTests: 1 failed, 4 passed, 5 total'", Failed)
	fixed := Compare(before, f.test(named+"Tests: 5 passed, 5 total'", Passed))
	equal(t, names(fixed.Fixed)+sorted(fixed.Lost), "a.test.js > adds")
	skipped := Compare(before, f.test(named+"Tests: 1 skipped, 4 passed, 5 total'", Passed))
	equal(t, [2]int{len(skipped.Fixed), len(skipped.Lost)}, [2]int{0, 1})
}

func TestCasesMayBeRenamedButNotDropped(t *testing.T) {
	before := Result{Status: Passed, Ran: 2, Passed: []string{"t.py::a[12:00]", "t.py::a[x]"}}
	equal(t, len(Compare(before, Result{Status: Passed, Ran: 2, Passed: []string{"t.py::a[12:01]", "t.py::a[x]"}}).Lost), 0)
	equal(t, sorted(Compare(before, Result{Status: Passed, Ran: 1, Passed: before.Passed[:1]}).Lost), "t.py::a[x]")
}

// Whatever happens to each test, Compare puts it in the one list that its two outcomes call for.
func TestCompareAccountsForEveryTest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var results [2]Result
		want := map[string][]string{}
		for i := range random.IntN(8) {
			test, outcomes := fmt.Sprint("t", i), ""
			for j := range results {
				r, outcome := &results[j], []string{"pass", "fail", "skip"}[random.IntN(3)]
				switch outcomes += outcome; outcome {
				case "pass":
					r.Ran, r.Passed = r.Ran+1, append(r.Passed, test)
				case "fail":
					r.Ran, r.Failures = r.Ran+1, append(r.Failures, Failure{Test: test, Line: random.Int()})
				}
			}
			list := map[string]string{"failpass": "fixed", "failfail": "still", "passfail": "new", "skipfail": "new", "passskip": "lost", "failskip": "lost"}[outcomes]
			want[list] = append(want[list], test)
		}
		for j, r := range results {
			results[j].Status = []Status{NoTests, Passed, Failed}[min(r.Ran, 1)+min(len(r.Failures), 1)]
		}
		d := Compare(results[0], results[1])
		equal(t, [4]string{names(d.Fixed), names(d.Still), names(d.New), sorted(d.Lost)},
			[4]string{sorted(want["fixed"]), sorted(want["still"]), sorted(want["new"]), sorted(want["lost"])})
	}
}
