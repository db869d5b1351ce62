package coder

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"darn/internal/llm"
	"darn/internal/prompt"
	"darn/workspace"
)

// memory is a workspace of a few files.
type memory map[string]string

func (m memory) Read(name string) (*workspace.File, error) {
	if text, ok := m[name]; ok {
		return &workspace.File{Path: name, Text: text}, nil
	}
	return nil, fs.ErrNotExist
}

func (memory) Clean(name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", workspace.ErrOutside
	}
	return path.Clean(name), nil
}

// parrot replies with a fixed text, whatever beginning it was given.
type parrot struct {
	text    string
	prefill bool
}

func (p parrot) Chat(context.Context, llm.Request) (llm.Reply, error) {
	return llm.Reply{Text: p.text}, nil
}
func (p parrot) Info() llm.Info { return llm.Info{Prefill: p.prefill} }

// place returns the files after a reply.
func place(files memory, task string, request Request, model parrot) (memory, error) {
	draft, brief := NewDraft(files, slices.Sorted(maps.Keys(files))), prompt.Brief{Task: task, Limit: 1 << 20}
	question, err := Prepare(model, brief, draft, request)
	if err != nil {
		return files, err
	}
	answer, _ := question.Ask(context.Background(), model)
	_, err = draft.Place(brief, answer)
	after := maps.Clone(files)
	for _, change := range draft.Changes() {
		if after[change.Path] = change.Text; change.Op == workspace.Delete {
			delete(after, change.Path)
		}
	}
	return after, err
}

// TestReplies runs the fixtures. In each archive, "in/PATH" sets a file, and
// "ask" is "PATH [SYMBOL]" with the task on the next line. Every "reply NAME"
// must give the "want/PATH" files, or the "refused" text, that come next.
// A reply must mean the same whether or not its beginning was given and
// ignored; one named "continued" carries on from the given beginning.
func TestReplies(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no fixtures", err)
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files, ask := memory{}, ""
		for i, part := range archive.Files {
			switch kind, rest, _ := strings.Cut(strings.Replace(part.Name, "/", " ", 1), " "); kind {
			case "in":
				files[rest] = string(part.Data)
			case "ask":
				ask = string(part.Data)
			case "reply":
				t.Run(path.Base(name)+"/"+rest, func(t *testing.T) {
					checkReply(t, files, ask, parrot{string(part.Data), true}, archive.Files[i:])
					if !strings.Contains(rest, "continued") {
						checkReply(t, files, ask, parrot{string(part.Data), false}, archive.Files[i:])
					}
				})
			}
		}
	}
}

func checkReply(t *testing.T, files memory, ask string, model parrot, rest []txtar.File) {
	t.Helper()
	for strings.HasPrefix(rest[0].Name, "reply") {
		rest = rest[1:]
	}
	want, refusal := maps.Clone(files), ""
	if rest[0].Name == "refused" {
		refusal = strings.TrimSpace(string(rest[0].Data))
	}
	for ; len(rest) > 0 && strings.HasPrefix(rest[0].Name, "want/"); rest = rest[1:] {
		want[strings.TrimPrefix(rest[0].Name, "want/")] = string(rest[0].Data)
	}
	where, task, _ := strings.Cut(ask, "\n")
	file, symbol, _ := strings.Cut(where, " ")
	_, exists := files[file]
	got, err := place(files, task, Request{Target: Target{Path: file, Symbol: symbol, Create: !exists}}, model)
	if (err == nil) != (refusal == "") || err != nil && (!errors.As(err, new(*Refusal)) || !strings.Contains(err.Error(), refusal)) {
		t.Fatalf("prefill %v: error %v, want %q", model.prefill, err, cmp.Or(refusal, "none"))
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if got[name] != want[name] {
			t.Fatalf("prefill %v: %s is:\n%s\nwant:\n%s", model.prefill, name, got[name], want[name])
		}
	}
}

func TestHiddenLine(t *testing.T) {
	files := memory{"a.py": "def f(a, b):\n\tif a:\n\t\treturn a - b\n\treturn 0"}
	request := Request{Target: Target{Path: "a.py", Symbol: "f", Line: 3}, Hide: true}
	for _, model := range []parrot{
		{"\treturn a + b", true},
		{" return a + b\n\treturn 7\n```\n", true}, // the stop string was ignored
		{"```python\nreturn a + b\n```", false},
		{"```python\ndef f(a, b):\n    if a:\n        return a + b\n    return 0\n```", true},
	} {
		got, err := place(files, "fix f", request, model)
		if want := "def f(a, b):\n\tif a:\n\t\treturn a + b\n\treturn 0"; err != nil || got["a.py"] != want {
			t.Errorf("reply %q gives %q, %v", model.text, got["a.py"], err)
		}
	}
}

func TestHiddenLineWithItsFirstWord(t *testing.T) {
	files := memory{"a.py": "def f(a, b):\n    total = a - b\n    return total\n"}
	request := Request{Target: Target{Path: "a.py", Symbol: "f", Line: 2}, Hide: true, Lead: FirstWord}
	for _, reply := range []string{" = a + b", "total = a + b"} {
		if got, err := place(files, "fix f", request, parrot{reply, true}); err != nil || !strings.Contains(got["a.py"], "\n    total = a + b\n") {
			t.Errorf("reply %q gives %q, %v", reply, got["a.py"], err)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	for line, want := range map[string]bool{
		"// ... other functions as before": true, "# ... rest of the code ...": true, "/* existing code */": true,
		"# rest of the file unchanged": true, "// ...": true, "<!-- ... -->": true, "# (other methods remain the same)": true,
		"// Your code here": true, "func a() { /* ... */ }": true, "// existing imports...": true, "... (rest of file)": true,
		"// previous page": false, "# the rest of the list is sorted": false, "// other users may hold the lock": false,
		"f(args...)": false, "# retry... then give up": false, "// existing files are skipped": false, "...rest,": false,
		`s := "// ... rest of code"`: false, "# same as above, for floats": false,
	} {
		if got := placeholder([]string{"x"}, []string{line}, false) != ""; got != want {
			t.Errorf("%q: placeholder = %v", line, got)
		}
	}
}
