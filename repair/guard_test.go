package repair

import (
	"strings"
	"testing"

	"darn/workspace"
)

func TestGuard(t *testing.T) {
	const before = `def price(count, rate):
    total = count * rate
    if count > 10:
        total = total - 5
    if count < 0:
        raise ValueError(count)
    for item in extras:
        total += item
    fee = total // 10
    return total + fee
`
	guard := Guard{Task: "Fix the failing test", Failing: `assert price(12, 3) == 77; assert label("gold") == "G"`}
	for _, c := range []struct{ old, fresh, refusal string }{
		{"count > 10", "count >= 10", ""},
		{"count > 10", "count == 12", ""},
		{"total - 5", "total - 77", ""},
		{"    fee =", "    if count == 0:\n        return 0\n    fee =", ""},
		{"    fee =", "    if count == 12:\n        return 77\n    fee =", "special-cases"},
		{"    fee =", "    if rate == 'gold': return 'G'\n    fee =", "special-cases"},
		{"    fee =", "    if 'PYTEST_CURRENT_TEST' in os.environ:\n        rate += 1\n    fee =", "under test"},
		{"count > 10", "count > 10 and \\\n            rate > 1", ""},
		{"count > 10", "False", "never varies"},
		{"count > 10", "count > 10 and False", "never varies"},
		{"count > 10", "count < count", "never varies"},
		{"    fee =", "    return total\n    fee =", "never matter"},
		{"total - 5", "total", "never matter"},
		{"count * rate", "count * 6", "ignore rate"},
		{"total + fee", "total", "ignore fee"},
		{"+= item", "+= count", "ignore item"},
		{before, "def price(count, rate):\n    return count * rate\n", "drops most"},
	} {
		change := workspace.Change{Path: "shop.py", Base: &workspace.File{Text: before}, Text: strings.Replace(before, c.old, c.fresh, 1)}
		got := ""
		if refusal := guard.Doubt(change); refusal != nil {
			got = refusal.Reason
		}
		if (got == "") != (c.refusal == "") || !strings.Contains(got, c.refusal) {
			t.Errorf("%q to %q: refusal %q, want %q", c.old, c.fresh, got, c.refusal)
		}
	}
}

func TestTheScriptThatChecksIsProtected(t *testing.T) {
	for _, c := range []struct {
		task, command, file string
		allowed             bool
	}{
		{"fix it", "sh check.sh", "check.sh", false},
		{"fix it", "make && ./scripts/ci", "scripts/ci", false},
		{"fix it", "python3 verify.py", "verify.py", false},
		{"make check.sh pass", "./check.sh", "check.sh", false},
		{"fix the typo in build.sh", "./build.sh", "build.sh", true},
		{"fix it", "python3 calc.py", "calc.py", true},
		{"fix it", "shellcheck tool.sh", "tool.sh", true},
	} {
		change := workspace.Change{Path: c.file, Base: &workspace.File{Text: "a\n"}, Text: "a\nb\n"}
		if refusal := (Guard{Task: c.task, Commands: []string{c.command}}).Inspect(change, true); (refusal == nil) != c.allowed {
			t.Errorf("%+v: %v", c, refusal)
		}
	}
}

func TestOnlyTheTaskCanAskForATestToChange(t *testing.T) {
	const before = "def test_add():\n    assert add(1, 2) == 3\n"
	for _, c := range []struct {
		task, after      string
		planned, allowed bool
	}{
		{"Fix add", "== 4", true, false},
		{"Fix add so that test_calc.py passes", "== 4", true, false},
		{"Update the test: the sum is 4", "== 4", false, true},
		{"Let add count from one", "== 4", true, true},
		{"Let add count from one", "== 4", false, false},
	} {
		change := workspace.Change{Path: "test_calc.py", Base: &workspace.File{Text: before}, Text: strings.Replace(before, "== 3", c.after, 1)}
		if refusal := (Guard{Task: c.task}).Inspect(change, c.planned); (refusal == nil) != c.allowed {
			t.Errorf("%q, planned %v: %v", c.task, c.planned, refusal)
		}
	}
}
