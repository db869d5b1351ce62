package validate

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"darn/internal/proc"
)

// maxOnly bounds the tests that a narrowed run names; with more, everything runs.
const maxOnly = 50

// narrowed returns a job that runs just some failures' tests, if there is a safe way to.
func (c *Checker) narrowed(check Check, only []Failure) (job, bool) {
	var tests []string
	for _, f := range only {
		tests = append(tests, f.Test)
	}
	if len(tests) == 0 || len(tests) > maxOnly || slices.Contains(tests, "") {
		return job{}, false
	}
	switch ecosystemOf(check, only) {
	case python:
		return job{line: c.keepHook(check.Command), plan: pythonPlan{Only: tests}}, true
	case golang:
		return narrowGo(check.Command, tests), true
	case node:
		run, ok := c.nodeRun(check.Command)
		if ok {
			return run.job(tests), true
		}
	case rust:
		return narrowCargo(check.Command, tests)
	}
	return job{}, false
}

type ecosystem int

const (
	unknown ecosystem = iota
	python
	golang
	node
	rust
)

// ecosystemOf goes by the failures' files, since a command such as make test does not tell.
func ecosystemOf(check Check, failures []Failure) ecosystem {
	var found []ecosystem
	for _, f := range failures {
		switch path.Ext(f.Path) {
		case ".py":
			found = append(found, python)
		case ".go":
			found = append(found, golang)
		case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
			found = append(found, node)
		case ".rs":
			found = append(found, rust)
		}
	}
	found = slices.Compact(found)
	switch {
	case len(found) == 1:
		return found[0]
	case len(found) == 0 && strings.Contains(check.Command, "go test"): // an example has no place
		return golang
	}
	return unknown
}

// keepHook puts the Python hook's folder into a PYTHONPATH that the command sets itself.
func (c *Checker) keepHook(command string) string {
	temp, err := c.runner.TempDir()
	if err != nil {
		return command // the run reports the error
	}
	return strings.ReplaceAll(command, "PYTHONPATH=", "PYTHONPATH="+proc.Quote(filepath.Join(temp, hookDir))+":")
}

// narrowGo selects tests through GOFLAGS, which works under make too. For a
// plain go test it also leaves out the other packages, which saves linking them.
func narrowGo(command string, tests []string) job {
	var names, packages []string
	for _, test := range tests {
		dir, name := splitGoTest(test)
		top, _, _ := strings.Cut(name, "/")
		names = append(names, regexp.QuoteMeta(top))
		if relative, err := filepath.Rel(startDir(command), dir); err == nil {
			packages = append(packages, "./"+filepath.ToSlash(relative))
		}
	}
	j := job{line: command, narrow: true, goFlags: []string{"-test.run=^(" + strings.Join(unique(names), "|") + ")$"}}
	if plain, ok := parseCall(command); ok && plain.runs("go", "test") && len(packages) == len(tests) {
		if at := slices.Index(plain.words, "./..."); at > 0 && !strings.HasPrefix(plain.words[at-1], "-coverpkg") && !slices.Contains(plain.words, "-C") {
			plain.typed = slices.Delete(plain.typed, at, at+1)
			j.line = plain.with(at, unique(packages)...)
		}
	}
	return j
}

func splitGoTest(test string) (dir, name string) {
	if dir, name, ok := strings.Cut(test, "::"); ok && !hasPrefix(test, "Test", "Fuzz") {
		return dir, name
	}
	return ".", test
}

func narrowCargo(command string, tests []string) (job, bool) {
	plain, ok := parseCall(command)
	isDoctest := func(test string) bool { return strings.Contains(test, " ") }
	if !ok || !plain.runs("cargo", "test") || slices.Contains(plain.words, "--") || slices.ContainsFunc(tests, isDoctest) {
		return job{}, false
	}
	return job{line: plain.with(len(plain.words), append([]string{"--", "--exact"}, tests...)...), narrow: true}, true
}

func unique(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
