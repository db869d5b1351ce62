package validate

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"darn/internal/proc"
	"darn/workspace"
)

// A fixture is a workspace with a real, sandboxed runner.
type fixture struct {
	*testing.T
	*Checker
	root string
}

// newFixture writes the files of a txtar archive.
func newFixture(t *testing.T, archive string) *fixture {
	t.Helper()
	t.Parallel()
	ws, err := workspace.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	runner := proc.New(ws, proc.Policy{})
	t.Cleanup(func() { _ = runner.Close() })
	f := &fixture{t, New(ws, runner), ws.Root()}
	f.write(archive)
	return f
}

func (f *fixture) write(archive string) {
	f.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		name := filepath.Join(f.root, file.Name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			f.Fatal(err)
		}
		if err := os.WriteFile(name, file.Data, 0o755); err != nil {
			f.Fatal(err)
		}
	}
}

// files lists everything on disk, ignored or not.
func (f *fixture) files() (files []string) {
	_ = filepath.WalkDir(f.root, func(name string, entry os.DirEntry, _ error) error {
		if !entry.IsDir() {
			files = append(files, strings.TrimPrefix(name, f.root+"/"))
		}
		return nil
	})
	return files
}

// test runs a command as if it were TEST_COMMAND, or the detected one if it is empty.
func (f *fixture) test(command string, want Status, options ...Options) Result {
	f.Helper()
	check := Check{Test, command, "TEST_COMMAND"}
	if command == "" {
		checks := Detect(f.root, f.files(), nil)
		check = checks[len(checks)-1]
	}
	return f.check(check, want, options...)
}

func (f *fixture) check(check Check, want Status, options ...Options) Result {
	f.Helper()
	result, err := f.Checker.Run(f.Context(), check, append(options, Options{})[0])
	if err != nil {
		f.Fatal(err)
	}
	if result.Status != want {
		f.Fatalf("%s: %s, want %s\n%s\n%+v", check.Command, result.Status, want, result.Output, result.Failures)
	}
	return result
}

func (f *fixture) suspects(result Result) []Suspect {
	f.Helper()
	suspects, err := f.Suspects(f.Context(), result)
	if err != nil || len(suspects) == 0 {
		f.Fatalf("suspects: %v, %v", suspects, err)
	}
	return suspects
}

// need skips a test on a developer's machine that lacks a tool. CI must have them all.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			if os.Getenv("CI") != "" {
				t.Fatal(err)
			}
			t.Skip(err)
		}
	}
}

func names(failures []Failure) string {
	var tests []string
	for _, f := range failures {
		tests = append(tests, f.Test)
	}
	return sorted(tests)
}

func sorted(words []string) string { return strings.Join(slices.Sorted(slices.Values(words)), ", ") }

func failureOf(t *testing.T, r Result, test string) Failure {
	t.Helper()
	at := slices.IndexFunc(r.Failures, func(f Failure) bool { return f.Test == test })
	if at < 0 {
		t.Fatalf("no failure of %q in %+v\n%s", test, r.Failures, r.Output)
	}
	return r.Failures[at]
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
