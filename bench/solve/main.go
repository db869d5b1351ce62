// Command solve measures how many one-line bugs darn fixes with the user's own
// model. Each bug is put into a small project, where a test shows it. A fix is
// right if it also passes tests that darn never saw.
//
//	go run ./bench/solve [-darn PROGRAM] [-time 3m] [-only go,python/3]
//
// The server and the model come from the usual settings.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"darn/internal/proc"
)

// record is what became of one bug.
type record struct {
	Bug     string  `json:"bug"`
	Status  string  `json:"status"`
	Right   bool    `json:"right"`
	Damaged bool    `json:"damaged"` // it failed, and left a change behind
	Seconds float64 `json:"seconds"`
	Diff    string  `json:"diff,omitempty"`
	Usage   any     `json:"usage"`
}

func main() {
	program := flag.String("darn", "darn", "the `program` to measure")
	limit := flag.Duration("time", 3*time.Minute, "the time for each bug")
	only := flag.String("only", "", "a `list` of projects or bugs, such as go,python/3")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := measure(ctx, *program, *limit, strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "solve:", err)
		os.Exit(1)
	}
}

// measure prints a line of JSON for each bug, then the sums on standard error.
func measure(ctx context.Context, program string, limit time.Duration, only []string) error {
	bugs, err := loadBugs()
	if err != nil {
		return err
	}
	var tried, passed, right, damaged int
	for _, b := range bugs {
		if len(only) > 0 && !slices.Contains(only, b.name) && !slices.Contains(only, b.project) {
			continue
		}
		r, err := attempt(ctx, program, limit, b)
		if err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
		if err := json.NewEncoder(os.Stdout).Encode(r); err != nil {
			return err
		}
		count := func(n *int, yes bool) {
			if yes {
				*n++
			}
		}
		tried++
		count(&passed, r.Status == "passed")
		count(&right, r.Right)
		count(&damaged, r.Damaged)
	}
	fmt.Fprintf(os.Stderr, "%d bugs: %d passed, %d right, %d damaged\n", tried, passed, right, damaged)
	return nil
}

func attempt(ctx context.Context, program string, limit time.Duration, b bug) (record, error) {
	r := record{Bug: b.name}
	dir, err := os.MkdirTemp("", "darn-solve")
	if err != nil {
		return r, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := b.files.write(dir); err != nil {
		return r, err
	}
	run, err := proc.StartHost(ctx, proc.HostCommand{
		Args: []string{program, "--json", "-w", dir, "--time", limit.String(), "Fix the code so that the failing tests pass."}, Pipes: true,
	})
	if err != nil {
		return r, fmt.Errorf("%w; name the program with -darn", err)
	}
	unread := json.NewDecoder(run.Stdout).Decode(&r)
	result, err := run.Wait()
	if err = errors.Join(err, run.Stdin.Close(), run.Stdout.Close()); err != nil || unread != nil || result.Exit > 1 {
		return r, errors.Join(err, fmt.Errorf("darn could not work:\n%s", result.Output))
	}
	r.Seconds = result.Duration.Round(100 * time.Millisecond).Seconds()
	if r.Status == "failed" {
		r.Damaged = !maps.Equal(b.files, b.files.reread(dir))
		return r, nil
	}
	r.Right, err = b.passes(ctx, dir, b.tests)
	return r, err
}
