package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Delta is how a check's result differs from an earlier one.
type Delta struct {
	Fixed []Failure // as they were before
	Still []Failure // as they are now
	New   []Failure
	// Revealed holds failures of tests that had no turn before, because of a
	// build error or a crash. They are not regressions, and not excused either.
	Revealed []Failure
	Lost     []string // tests that ran before, and are now skipped, gone or never reached
}

// Compare tells old failures from new. Tests are matched by name, and other
// failures by file and message, so lines may move.
func Compare(before, after Result) Delta {
	var d Delta
	waiting := map[string][]Failure{}
	for _, f := range before.Failures {
		key := f.key()
		waiting[key] = append(waiting[key], f)
	}
	passedBefore, knewNames := set(before.Passed), before.namesEveryTest()
	for _, f := range after.Failures {
		key := f.key()
		switch {
		case len(waiting[key]) > 0:
			waiting[key] = waiting[key][1:]
			d.Still = append(d.Still, f)
		case f.Test != "" && before.Incomplete && knewNames && !passedBefore[f.Test]:
			d.Revealed = append(d.Revealed, f)
		default:
			d.New = append(d.New, f)
		}
	}

	passedNow := set(after.Passed)
	judged := after.Status == Passed || after.Status == Failed && !slices.ContainsFunc(after.Failures, Failure.unread)
	// With no names to go by, a test that no longer fails has passed only if as many ran as before.
	passedUnnamed := judged && !after.Incomplete &&
		(after.Ran == 0 || !after.namesEveryTest() && (after.Partial || after.Ran >= before.Ran))
	for _, f := range before.Failures {
		key := f.key()
		if len(waiting[key]) == 0 {
			continue
		}
		waiting[key] = waiting[key][1:]
		if passedNow[f.Test] || f.Test != "" && passedUnnamed || f.Test == "" && judged && !after.Partial {
			d.Fixed = append(d.Fixed, f)
		}
	}
	if !after.Partial && (after.Ran > 0 || !passedUnnamed) {
		d.Lost = lost(before, after, d.Fixed)
	}
	return d
}

func lost(before, after Result, fixed []Failure) []string {
	if after.Ran > 0 && !after.namesEveryTest() {
		if after.Ran < before.Ran {
			return []string{fmt.Sprintf("%d of %d tests (the runner does not name them)", before.Ran-after.Ran, before.Ran)}
		}
		return nil
	}
	was, now := before.tests(), after.tests()
	present := set(now)
	for _, f := range fixed {
		present[f.Test] = true
	}
	// A case's name may hold a time or a random value, so cases count as lost only if their test has fewer.
	cases := map[string]int{}
	for _, test := range now {
		cases[family(test)]++
		for i := range test {
			if test[i] == '/' || strings.HasPrefix(test[i:], " > ") {
				present[test[:i]] = true // it ran if its subtest did
			}
		}
	}
	for _, test := range was {
		cases[family(test)]--
	}
	passed := set(before.Passed)
	return slices.DeleteFunc(was, func(test string) bool {
		return present[test] || passed[test] && family(test) != "" && cases[family(test)] >= 0
	})
}

// family returns the test that a parametrised case or a subtest belongs to, or "".
func family(test string) string {
	start := strings.Index(test, "::") + 1
	if end := strings.IndexAny(test[start:], "[/"); end > 0 && !strings.Contains(test, " > ") {
		return test[:start+end]
	}
	return ""
}

// tests lists the named tests that ran.
func (r Result) tests() []string {
	tests := slices.Clone(r.Passed)
	for _, f := range r.Failures {
		if f.Test != "" {
			tests = append(tests, f.Test)
		}
	}
	return tests
}

// namesEveryTest reports whether the runner names passing tests too. Some only count them.
func (r Result) namesEveryTest() bool { return !r.unnamed }

// unstable matches what changes when lines move or a run is repeated.
var unstable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`:\d+\b|\bline \d+|\(\d+,\d+\)|0x[0-9a-f]+|\d[\d.]* ?m?s\b|\S*/darn-\S+`)
})

func (f Failure) key() string {
	switch {
	case f.Test != "":
		return "test " + f.Test
	case f.Unread:
		return "output " + unstable().ReplaceAllString(f.Detail, "")
	}
	return "in " + f.Path + " " + unstable().ReplaceAllString(f.Message, "")
}

func (f Failure) unread() bool { return f.Unread }

func set(names []string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}
