package validate

import (
	"regexp"
	"slices"
	"sync"
)

// denial is how a test's own message reads when a connection or a write was refused.
var denial = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)network ?(is )?unreachable|enetunreach|name resolution|getaddrinfo|gaierror|urlopen error|unknownhost|dns error|` +
		`dial (tcp|udp|unix)|connection ?(refused|error)|econnrefused|fetch failed|read-?only ?file ?system`)
})

// markBlocked marks the tests that the sandbox stopped, in a run that it is
// known to have hindered. It reports whether the check can do without them:
// others had their turn, and no change has added to their number.
func markBlocked(r *Result, past history) bool {
	var blocked []*Failure
	for i, f := range r.Failures {
		if f.Test == "" {
			return false
		}
		if slices.Contains(past.blocked, f.Test) || denial().MatchString(f.Detail) {
			blocked = append(blocked, &r.Failures[i])
		}
	}
	isNew := func(f *Failure) bool { return !slices.Contains(past.blocked, f.Test) }
	if len(blocked) == 0 || r.Status == TimedOut || r.Ran <= len(blocked) || past.worked && slices.ContainsFunc(blocked, isNew) {
		return false
	}
	for _, f := range blocked {
		f.Blocked = true
	}
	return true
}

// BlockedTests names the tests that failed because of the sandbox.
func (r Result) BlockedTests() (tests []string) {
	for _, f := range r.Failures {
		if f.Blocked {
			tests = append(tests, f.Test)
		}
	}
	return tests
}
