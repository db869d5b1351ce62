package proc

import (
	"testing"
	"time"
)

func TestRun(t *testing.T) {
	r := New(Policy{Root: t.TempDir()})
	defer r.Close()
	got, err := r.Run(t.Context(), Command{Line: "echo a; setsid sleep 100 & cat; exit 3"})
	if err != nil || got.Exit != 3 || got.Output != "a\n" {
		t.Fatal(got, err)
	}
	got, err = r.Run(t.Context(), Command{Line: "sleep 100", Timeout: 100 * time.Millisecond})
	if err != nil || !got.TimedOut {
		t.Fatal(got, err)
	}
}
