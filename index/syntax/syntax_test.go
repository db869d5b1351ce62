package syntax

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected symbols in testdata")

// TestSymbols reads archives in which each source file is followed by its expected symbols.
func TestSymbols(t *testing.T) {
	for path, archive := range archives(t) {
		for i := 0; i < len(archive.Files); i += 2 {
			source, want := archive.Files[i], &archive.Files[i+1]
			symbols, err := Symbols(source.Name, source.Data)
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range symbols {
				if !slices.Contains(strings.Fields(Kinds), s.Kind) {
					t.Errorf("%s: Kinds lacks %q", path, s.Kind)
				}
			}
			if got := describe(symbols); *update {
				want.Data = []byte(got)
			} else if got != string(want.Data) {
				t.Errorf("%s: %s has\n%swant\n%s", path, source.Name, got, want.Data)
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func archives(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives in testdata: %v", err)
	}
	found := map[string]*txtar.Archive{}
	for _, path := range paths {
		if found[path], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return found
}

func describe(symbols []Symbol) string {
	var b strings.Builder
	for _, s := range symbols {
		fmt.Fprintf(&b, "%d-%d", s.StartLine, s.EndLine)
		if s.DocLine != s.StartLine {
			fmt.Fprintf(&b, " doc %d", s.DocLine)
		}
		fmt.Fprintf(&b, " %s %s", s.Kind, s.Name)
		if s.Parent != "" {
			fmt.Fprintf(&b, " in %s", s.Parent)
		}
		fmt.Fprintf(&b, " | %s\n", s.Signature)
	}
	return b.String()
}
