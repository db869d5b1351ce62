package coder_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"darn/coder"
	"darn/internal/llm"
	"darn/workspace"
)

// believer expects one line, given as its tokens, and has no opinion elsewhere.
type believer []string

func (believer) Info() llm.Info { return llm.Info{Prefill: true, Odds: true} }

func (b believer) Chat(_ context.Context, request llm.Request) (llm.Reply, error) {
	begun := strings.TrimLeft(request.Prefill[strings.LastIndex(request.Prefill, "\n")+1:], " \t")
	for i, token := range b {
		if strings.TrimLeft(strings.Join(b[:i], ""), " ") == begun {
			return llm.Reply{Text: strings.Join(b[i:], ""), Odds: []llm.Token{{Text: token, Chance: 0.9}}}, nil
		}
	}
	return llm.Reply{Text: "\n", Odds: []llm.Token{{Text: "\n", Chance: 0.0001}}}, nil
}

type oneFile string

func (f oneFile) Read(path string) (*workspace.File, error) {
	return &workspace.File{Path: path, Text: string(f)}, nil
}
func (oneFile) Clean(path string) (string, error) { return path, nil }

func guess(t *testing.T, path, line string, model believer) []coder.Guess {
	t.Helper()
	text := "def f(items, limit, lower_bound):\n    " + line + "\n    return limit\n"
	if path == "a.go" {
		text = "func f(items []int, limit int, ok bool) bool {\n    " + line + "\n}\n"
	}
	guesses, err := coder.Proofread(t.Context(), model, coder.NewDraft(oneFile(text), nil), coder.Target{Path: path, Symbol: "f"}, []int{2})
	if err != nil {
		t.Fatal(err)
	}
	return guesses
}

func proofread(t *testing.T, path, line string, model believer) (lines []string) {
	t.Helper()
	for _, g := range guess(t, path, line, model) {
		if g.Line != 2 || g.Text == "    "+line || strings.Contains(g.Text, "\n") {
			t.Errorf("guess %+v for %q", g, line)
		}
		lines = append(lines, strings.TrimPrefix(g.Text, "    "))
	}
	return lines
}

// The model agrees only up to the slip; the rest of the line must survive.
func TestProofreadKeepsTheRestOfTheLine(t *testing.T) {
	for _, c := range []struct{ path, line, tokens, want string }{
		{"a.py", "x = items > limit and y  # why", " x| =| items| >=", "x = items >= limit and y  # why"},
		{"a.py", "x = items >= limit", " x| =| items| >", "x = items > limit"},
		{"a.py", "x = items and limit and y", " x| =| items| or", "x = items or limit or y"},
		{"a.py", "x = items[1:]", " x| =| items|[|0", "x = items[0:]"},
		{"a.py", "x = limit + 1", " x| =| lower", "x = lower_bound + 1"},
		{"a.py", "x = limit is None", " x| =| limit| is| not", "x = limit is not None"},
		{"a.py", "x = not items or y", " x| =| items", "x = items or y"},
		{"a.py", "x = items % limit - 1 == 0", " x| =| items| %| limit| ==", "x = items % limit == 0"},
		{"a.py", "x = items % limit == 0", " x| =| limit", "x = limit % items == 0"},
		{"a.py", "x = ' '.join(items)", " x| =| ''", "x = ''.join(items)"},
		{"a.py", "x = list(items)[0]", " x| =| list|(|items|.|keys|())[|1|]", "x = list(items.keys())[0]"},
		{"a.py", "x = items", " x| =| items|.|copy|()", "x = items.copy()"},
		{"a.go", "return ok && limit > 0", " return| !", "return !ok && limit > 0"},
		{"a.go", "return ok && limit > 0 // why", " return| ok| &&| limit| >=", "return ok && limit >= 0 // why"},
	} {
		if got := proofread(t, c.path, c.line, strings.Split(c.tokens, "|")); !slices.Contains(got[:min(3, len(got))], c.want) {
			t.Errorf("%q: got %q, want %q among the first three", c.line, got, c.want)
		}
	}
}

// A comparison in place of "or" passes tests by luck more often than it mends a slip.
func TestProofreadRanksUnlikeSwapsLow(t *testing.T) {
	for _, c := range []struct{ path, line, like, unlike string }{
		{"a.py", "x = items or limit", " x| =| items| and", " x| =| items| is"},
		{"a.py", "x = items in limit", " x| =| items| is", " x| =| items| or"},
		{"a.go", "return ok || items == nil", " return| ok| &&", " return| ok| =="},
	} {
		like := guess(t, c.path, c.line, strings.Split(c.like, "|"))[0]
		for _, unlike := range guess(t, c.path, c.line, strings.Split(c.unlike, "|")) {
			if len(coder.Units(unlike.Text)) == len(coder.Units(c.line)) && unlike.Odds > like.Odds/10 {
				t.Errorf("%+v ranks near %+v", unlike, like)
			}
		}
	}
}

func FuzzProofread(f *testing.F) {
	f.Add("x = 'a\\'b' + é[0]  # c", " x| =| \"|\\")
	f.Add("if (", " if| (|)\n")
	f.Fuzz(func(t *testing.T, line, tokens string) {
		if !strings.Contains(line, "\n") {
			proofread(t, "a.py", line, strings.Split(tokens, "|"))
		}
	})
}
