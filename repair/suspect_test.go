package repair

import (
	"slices"
	"strings"
	"testing"

	"darn/coder"
	"darn/index/syntax"
	"darn/retrieval"
	"darn/workspace"
)

type oneFile string

func (f oneFile) Read(path string) (*workspace.File, error) {
	return &workspace.File{Path: path, Text: string(f)}, nil
}
func (oneFile) Clean(path string) (string, error) { return path, nil }

func TestProseIsNoSuspect(t *testing.T) {
	for _, quote := range []string{`"""`, `'''`} {
		text := strings.ReplaceAll("def f(a):\n    QAdd one.\n\n    Or two.\n    Q\n    # why\n    return a + 1\n", "Q", quote)
		hit := retrieval.Hit{Path: "a.py", Symbol: syntax.Symbol{Name: "f", Kind: "function", StartLine: 1, EndLine: 7}}
		var got []int
		for _, line := range FindSuspects([]retrieval.Hit{hit}, nil, coder.NewDraft(oneFile(text), nil))[0].Lines {
			got = append(got, line.Number)
		}
		if !slices.Equal(got, []int{7}) {
			t.Errorf("with %s, the suspect lines are %v, want only 7", quote, got)
		}
	}
}
