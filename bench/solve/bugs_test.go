package main

import (
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Every project passes all its tests, and every bug fails a test that darn sees.
func TestBugsShow(t *testing.T) {
	for _, program := range []string{"node", "pytest"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skip("needs " + program)
		}
	}
	bugs, err := loadBugs()
	if err != nil || len(bugs) == 0 {
		t.Fatal("no bugs", err)
	}
	for _, b := range bugs {
		dir := t.TempDir()
		if passes, err := b.passes(t.Context(), dir, b.files); passes || err != nil {
			t.Errorf("%s does not show: %v", b.name, err)
		}
		if strings.HasSuffix(b.name, "/1") {
			all := maps.Clone(b.correct)
			maps.Copy(all, b.tests)
			if passes, err := b.passes(t.Context(), dir, all); !passes {
				t.Errorf("%s fails without any bug: %v", b.project, err)
			}
		}
	}
}
