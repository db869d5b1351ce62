package validate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"darn/internal/proc"
	"darn/validate/diagnostic"
)

// judge decides what a run means. The exit status alone is not enough: a pipe
// or "|| true" hides a failure, and code under test can exit with 0 by itself.
func judge(check Check, ended proc.Result, output *transcript, past history) Result {
	found := output.parser.Finish()
	r := Result{Check: check, Exit: ended.Exit, Duration: ended.Duration, Incomplete: found.Incomplete || found.Unfinished}
	failed := ended.Exit != 0 || check.Kind == Test && (found.Failed || len(found.Problems) > 0)
	if failed || found.Unfinished {
		r.Failures = readFailures(output.files, found)
	}
	r.Passed, r.Ran = passedTests(output.files, found, r.Failures)
	r.unnamed = found.Unnamed

	noneRan := check.Kind == Test && found.Runner && !found.Uncounted && r.Ran == 0
	fellSilent := check.Kind == Test && !found.Runner && past.ranTests && startsRunner(check.Command)
	why := "" // what went wrong, where no tool says so
	switch {
	case ended.TimedOut:
		r.Status, r.Incomplete = TimedOut, true
		why = "did not finish in time: an endless loop, or a wait for input?"
	case noneRan && len(r.Failures) == 0 && !found.Failed && !r.Incomplete && slices.Contains(noTestsExits(), ended.Exit):
		r.Status = NoTests
	case failed:
		r.Status = Failed
		if len(r.Failures) == 0 || found.Unfinished && found.Running != nil { // a crash, after other failures or none
			why = fmt.Sprintf("failed with exit status %d", ended.Exit)
		}
	case check.Kind == Test && r.Incomplete || fellSilent:
		r.Status, r.Incomplete = Failed, true
		why = "the run exited with status 0 before its tests were done"
	default:
		r.Status, r.Failures = Passed, nil
	}
	if why != "" {
		r.Failures = append(withoutTest(r.Failures, found.Running), interrupted(output, found, why))
		output.keep("[" + why + "]")
	}
	if r.Status == Failed || r.Status == TimedOut {
		r.Incomplete = r.Incomplete || check.Kind == Test && len(r.tests()) == 0 && r.Ran == 0
		blameSetup(&r, ended, output, past)
	}
	r.Output = output.text(r.Failures)
	return r
}

// startsRunner reports whether a command plainly starts a runner that always
// reports. A script of the project's may well be silent when all is well.
func startsRunner(command string) bool {
	plain, ok := parseCall(command)
	return ok && hasPrefix(path.Base(plain.words[0]), "python", "pytest", "node", "npm", "npx", "pnpm", "yarn", "jest", "vitest", "mocha", "cargo")
}

// noTestsExits lists how runners end when they find nothing: most with 0,
// jest, vitest and go with 1, make with 2 after one of them, Python's with 5.
func noTestsExits() []int { return []int{0, 1, 2, 5} }

// readFailures prefers what a test runner reported to stray messages, of which only those in the workspace count.
func readFailures(files *locator, found diagnostic.Findings) []Failure {
	var failures []Failure
	seen := map[string]bool{}
	add := func(p diagnostic.Problem) {
		f := files.failure(p, len(failures) < detailedFailures)
		key := f.Test
		if key == "" {
			key = fmt.Sprint(f.Path, ":", f.Line, ":", f.Message)
		}
		if !seen[key] {
			seen[key] = true
			failures = append(failures, f)
		}
	}
	for _, p := range found.Problems {
		add(p)
	}
	if len(found.Problems) == 0 || found.BuildFailed {
		for _, p := range found.Stray {
			if slices.ContainsFunc(p.Places, func(place diagnostic.Place) bool { return files.file(place.Path) != "" }) {
				add(p)
			}
		}
	}
	if found.Dropped > 0 && len(failures) > 0 {
		text := fmt.Sprintf("%d more failures were not read", found.Dropped)
		failures = append(failures, Failure{Message: text, Detail: text, Unread: true})
	}
	return failures
}

func passedTests(files *locator, found diagnostic.Findings, failures []Failure) (passed []string, ran int) {
	seen := map[string]bool{}
	for _, f := range failures {
		if f.Test != "" {
			seen[f.Test] = true
		}
	}
	for _, test := range found.Passed {
		if test = files.tidy(test); !seen[test] {
			seen[test] = true
			passed = append(passed, test)
		}
	}
	if found.Uncounted {
		return passed, 0
	}
	return passed, max(found.Ran, len(seen))
}

// interrupted explains a run that reported no failure of its own: by the test
// that was under way if that is known, or else by its output.
func interrupted(output *transcript, found diagnostic.Findings, why string) Failure {
	if found.Running != nil {
		f := output.files.failure(*found.Running, true)
		f.Detail = strings.TrimSuffix(f.Detail, f.Message) + why
		f.Message = why
		return f
	}
	f := Failure{Message: why, Detail: strings.TrimSpace(output.telling() + "\n" + why), Unread: true}
	f.Missing = missingModule(f.Detail)
	return f
}

func withoutTest(failures []Failure, running *diagnostic.Problem) []Failure {
	return slices.DeleteFunc(failures, func(f Failure) bool { return running != nil && f.Test == running.Test })
}
