package ui

import (
	"strings"
	"testing"

	"darn/agent/event"
	"darn/validate"
)

func TestProgressFitsATerminalAndStaysWholeInAPipe(t *testing.T) {
	const command = "python3 -m pytest -q --tb=short --continue-on-collection-errors"
	events := []event.Event{
		event.Stage{Name: event.Validate},
		event.Checked{Result: validate.Result{Check: validate.Check{Kind: validate.Test, Command: command}, Status: validate.Passed}},
		event.Note{Text: "a note that is too long for one line names the flag --allow-network in it"},
		event.Tried{Target: "add", Problem: "test_add failed: got 1"},
		event.Tried{Target: "add", Problem: "test_add failed: got 2"},
	}
	for live, want := range map[bool]string{
		true: `validate  ✓ test: python3 -m pytest -q --tb=short --continue-o… (passed, 0.0 s)
          · a note that is too long for one line names the flag --allow-network
            in it
          ✗ add: test_add failed: got 1
          ✗ add: got 2
`,
		false: `validate  ✓ test: ` + command + ` (passed, 0.0 s)
validate  · a note that is too long for one line names the flag --allow-network in it
validate  ✗ add: test_add failed: got 1
validate  ✗ add: test_add failed: got 2
`,
	} {
		var got strings.Builder
		w := &Watcher{t: &Terminal{Err: &got, live: live}}
		for _, e := range events {
			w.Show(e)
		}
		if got.String() != want {
			t.Errorf("got:\n%swant:\n%s", &got, want)
		}
	}
}

func TestStatusLineKeepsOffAQuestion(t *testing.T) {
	var got strings.Builder
	terminal := &Terminal{Err: &got, live: true}
	resume := terminal.yield()
	terminal.Status("during")
	resume()
	terminal.Status("after")
	if got.String() != eraseLine+"after" {
		t.Errorf("got %q", &got)
	}
}
