package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// binary is the darn that users get, built once for all tests.
var binary string

// prebuiltKey hands the binary to a test that runs itself again.
const prebuiltKey = "DARN_TEST_BINARY"

func TestMain(m *testing.M) {
	if binary = os.Getenv(prebuiltKey); binary != "" {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "darn-bin")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(dir, "darn")
	args := append([]string{"build", "-ldflags=-s -w", "-o", binary}, buildFlags...)
	if out, err := exec.CommandContext(context.Background(), "go", append(args, ".")...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build darn: %v\n%s", err, out))
	}
	status := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func TestScript(t *testing.T) {
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Values["state"] = &scriptState{}
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.Mkdir(home, 0o700)
		},
		Cmds: scriptCommands,
		Condition: func(condition string) (bool, error) {
			programs, ok := strings.CutPrefix(condition, "lacks:")
			if !ok {
				return false, fmt.Errorf("unknown condition %q", condition)
			}
			return lacks(strings.Split(programs, ",")...), nil
		},
	})
}

// lacks reports whether a test is to be skipped for want of a program. CI must have them all.
func lacks(programs ...string) bool {
	return os.Getenv("CI") == "" && slices.ContainsFunc(programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err != nil
	})
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"exits":     exits,
	"model":     model,
	"requests":  requests,
	"prompt":    showPrompt,
	"report":    showReport,
	"remember":  remember,
	"untouched": untouched,
}

// exits STATUS PROGRAM [ARG...] is exec with an exact exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
