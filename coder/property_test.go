package coder

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// An accepted edit changes no byte outside its target, in whatever form, and
// with whatever indentation, it is sent.
func TestOnlyTheTargetChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 400 {
		unit, inClass := pick("\t", "  ", "    "), random.IntN(2) == 0
		method := func(unit, margin string, i, value int) string {
			return fmt.Sprintf("%[1]sdef f%[3]d(self, x):\n%[1]s%[2]sif x > %[3]d:\n%[1]s%[2]s%[2]sreturn %[4]d\n%[1]s%[2]sreturn x + %[3]d\n", margin, unit, i, value)
		}
		head, margin := pick("", "#!/usr/bin/env python\n", "import os  \n\n", "\"\"\"Döc.\"\"\"\n"), ""
		if inClass {
			head, margin = head+"class C:\n", unit
		}
		count := 1 + random.IntN(6)
		target, before, want := random.IntN(count), head, head
		for i := range count {
			gap := pick("", "\n", "\n\n", "  \n"+margin+"# note\n")
			before += gap + method(unit, margin, i, 100+i)
			if i == target {
				want += gap + method(unit, margin, i, 7)
			} else {
				want += gap + method(unit, margin, i, 100+i)
			}
		}
		if random.IntN(3) == 0 {
			before, want = strings.TrimSuffix(before, "\n"), strings.TrimSuffix(want, "\n")
		}
		sent := pick("\t", "  ", "    ")
		old, fresh := method(sent, "", target, 100+target), method(sent, "", target, 7)
		reply := pick("", "Here is the fix:\n\n", "a.py\n") + pick(
			"```python\n"+fresh+"```",
			"```\n"+method(sent, sent, target, 7)+"```\nThat is all.",
			"```python\n"+strings.TrimSuffix(strings.ReplaceAll(want, "  \n", "\n"), "\n")+"\n```",
			"<<<<<<< SEARCH\n"+old+"=======\n"+fresh+">>>>>>> REPLACE",
			fmt.Sprintf("```diff\n@@ -90,1 +90,9 @@\n %[1]sif x > %[2]d:\n-%[1]s%[1]sreturn %[3]d\n+%[1]s%[1]sreturn 7\n```", sent, target, 100+target),
		)
		request := Request{Target: Target{Path: "a.py", Symbol: fmt.Sprintf("f%d", target)}}
		got, err := place(memory{"a.py": before}, "fix it", request, parrot{text: reply})
		if err != nil || got["a.py"] != want {
			t.Fatalf("file %q\nreply %q\ngives %q, %v\nwant  %q", before, reply, got["a.py"], err, want)
		}
	}
}

// Any reply gives an edit or a refusal, and a refusal changes nothing.
func FuzzReply(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for i, part := range archive.Files {
			if strings.HasPrefix(part.Name, "reply") {
				f.Add(string(part.Data), uint8(i))
			}
		}
	}
	files := memory{
		"calc.py":     "import os\n\n\nclass Calc:\n    def add(self, a, b):\n        \"\"\"Sum.\"\"\"\n        return a - b\n\n\ndef neg(a):\n    return -a\n",
		"pkg/calc.go": "package calc\n\nimport \"fmt\"\n\nconst (\n\tA = 1\n)\n\nfunc Add(a, b int) int {\n\tfmt.Println()\n\treturn a - b\n}\n",
		"cart.js":     "export class Cart {\n  total() {\n    return 0;\n  }\n}\n",
		"README.md":   "# Title\n\n```sh\nmake\n```\n",
	}
	targets := []Request{
		{Target: Target{Path: "calc.py", Symbol: "Calc.add"}}, {Target: Target{Path: "calc.py"}},
		{Target: Target{Path: "calc.py", Symbol: "add", Line: 7}, Hide: true}, {Target: Target{Path: "pkg/calc.go", Symbol: "Add"}},
		{Target: Target{Path: "cart.js", Symbol: "total"}}, {Target: Target{Path: "README.md"}}, {Target: Target{Path: "new.go", Create: true}},
	}
	f.Fuzz(func(t *testing.T, reply string, choice uint8) {
		task := []string{"fix it", "rename add to plus, and remove neg"}[choice>>7]
		got, err := place(files, task, targets[int(choice)%len(targets)], parrot{reply, choice&64 == 0})
		if err != nil && (!errors.As(err, new(*Refusal)) || fmt.Sprint(got) != fmt.Sprint(files)) {
			t.Fatalf("%v leaves %q", err, got)
		}
		for name, text := range got {
			if hasMarker(splitLines(text)) && !strings.Contains(name, "new") {
				t.Fatalf("a marker reached %s: %q", name, text)
			}
		}
	})
}
