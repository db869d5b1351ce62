package syntax

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

func samples(t testing.TB) []txtar.File {
	t.Helper()
	var files []txtar.File
	for _, archive := range archives(t) {
		files = append(files, archive.Files...)
	}
	files = slices.DeleteFunc(files, func(f txtar.File) bool { return f.Name == "symbols" })
	slices.SortFunc(files, func(a, b txtar.File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// checkSound holds any input to what callers rely on.
func checkSound(t *testing.T, path string, src []byte) {
	t.Helper()
	symbols, _ := Symbols(path, src)
	lines, previous := countLines(src)+1, 0
	for _, s := range symbols {
		if s.DocLine < 1 || s.DocLine > s.StartLine || s.StartLine < previous || s.StartLine > s.EndLine || s.EndLine > lines ||
			s.Name == "" || strings.Contains(s.Name+s.Parent+s.Signature, "\n") {
			t.Fatalf("%s: %+v in\n%.2000q", path, s, src)
		}
		previous = s.StartLine
	}
	for _, p := range Errors(path, src) {
		if p.Line < 1 || p.Line > lines {
			t.Fatalf("%s: %+v in\n%.2000q", path, p, src)
		}
	}
}

func FuzzSymbols(f *testing.F) {
	files := samples(f)
	for i, file := range files {
		f.Add(uint8(i), file.Data)
	}
	f.Fuzz(func(t *testing.T, n uint8, src []byte) { checkSound(t, files[int(n)%len(files)].Name, src) })
}

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range samples(t) {
		for range 60 {
			a, b := random.IntN(len(file.Data)), random.IntN(len(file.Data))
			checkSound(t, file.Name, file.Data[:a])
			checkSound(t, file.Name, slices.Concat(file.Data[:a], file.Data[b:]))
		}
	}
}

func TestDeepNesting(t *testing.T) {
	var stairs strings.Builder
	for depth := range 600 {
		stairs.WriteString(strings.Repeat(" ", depth) + "if x:\n")
	}
	nested := func(head, open, middle, end string) string {
		return head + strings.Repeat(open, 1500) + middle + strings.Repeat(end, 1500) + "\n"
	}
	for path, src := range map[string]string{
		"blocks.py":   stairs.String() + strings.Repeat(" ", 600) + "pass\n",
		"strings.py":  nested("x = ", `f"{`, "1", `}"`),
		"routes.go":   nested("package p\nfunc f() { http.Handle(\"/\", h) }\nvar x = ", "f(", "1", ")"),
		"template.js": nested("x = ", "`${", "1", "}`"),
		"objects.ts":  nested("x = ", "{a:", "1", "}"),
		"markup.tsx":  nested("x = ", "<a>{", "1", "}</a>"),
		"class.java":  nested("", "class A {", "", "}"),
		"class.cpp":   nested("", "class A {", "", "};"),
		"class.rb":    nested("", "class A\n", "", "end\n"),
		"table.lua":   nested("", "a = {", "", "}"),
		"deep.proto":  nested("", "message A {", "", "}"),
	} {
		checkSound(t, path, []byte(src))
	}
}

func TestLineEndsChangeNothing(t *testing.T) {
	for _, file := range samples(t) {
		want, _ := Symbols(file.Name, file.Data)
		for _, text := range []string{strings.ReplaceAll(string(file.Data), "\n", "\r\n"), strings.TrimSpace(string(file.Data))} {
			if got, _ := Symbols(file.Name, []byte(text)); !slices.Equal(got, want) {
				t.Errorf("%s: %s", file.Name, firstDifference(got, want))
			}
		}
	}
}

func TestSkimOnSamples(t *testing.T) {
	var group sync.WaitGroup
	for _, file := range samples(t) {
		group.Go(func() {
			got, _ := Symbols(file.Name, file.Data)
			if want, _ := fullSymbols(file.Name, file.Data); !slices.Equal(got, want) {
				t.Errorf("%s: %s", file.Name, firstDifference(got, want))
			}
		})
	}
	group.Wait()
}

func TestParserWorksAfterTheDeadline(t *testing.T) {
	late := newFile("slow.go", languageOf("slow.go"), []byte("package p\n"+strings.Repeat("func f() {}\n", 5000)))
	late.deadline = time.Now()
	if err := late.read(nil); err == nil || !strings.Contains(err.Error(), "slow.go") {
		t.Fatalf("a parse past its deadline gave %v", err)
	}
	symbols, err := Symbols("next.go", []byte("package p\nfunc g() {}\n"))
	if got := describe(symbols); err != nil || got != "2-2 function g | func g()\n" {
		t.Errorf("the next file has %q, %v", got, err)
	}
}

func TestFilesOverALimitAreRefused(t *testing.T) {
	for path, src := range map[string]string{
		"big.rb":  strings.Repeat("x = 1\n", maxParseBytes/5),
		"deep.kt": strings.Repeat("\"${a\n", 2000),
	} {
		if _, err := Symbols(path, []byte(src)); err == nil {
			t.Errorf("%s was not refused", path)
		}
	}
}

func TestLongHeredocNames(t *testing.T) {
	long := strings.Repeat("A", 256)
	for _, rest := range []string{"x <<" + long + "\na\n" + long, "x <<~'a " + long + "'\na", `raise "needs #<<"` + "\n" + long} {
		symbols, err := Symbols("a.rb", []byte("def first\nend\n"+rest+"\n"))
		if err != nil || len(symbols) != 1 {
			t.Errorf("%.20q gave %v, %v", rest, symbols, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		path, src string
		want      []Problem
	}{
		{"a.py", "def f():\n    return 1\n", nil},
		{"a.txt", "((", nil},
		{"a.vue", "<p>don't</p>\n<script>\nlet a = 1\n</script>", nil},
		{"a.py", "x = 1\ndef f(:\n    pass\n", []Problem{{2, `missing ")"`}}},
		{"a.java", "class A {\n  int a = 1\n}\n", []Problem{{2, `missing ";"`}}},
		{"a.go", "package p\n\nfunc f() {}\n}\n", []Problem{{4, `unexpected "}"`}}},
	} {
		if got := Errors(c.path, []byte(c.src)); !slices.Equal(got, c.want) {
			t.Errorf("%q has %v, want %v", c.src, got, c.want)
		}
	}
}

// TestQueriesNameRealNodes catches a misspelt node type, which would only ever match nothing.
func TestQueriesNameRealNodes(t *testing.T) {
	types := map[string][]string{}
	for _, lang := range table() {
		if lang.grammar != nil {
			for _, file := range lang.queryFiles() {
				types[file] = append(types[file], lang.compiledQuery().names...)
			}
		}
	}
	for file, known := range types {
		for name := range readActions(file) {
			if !slices.Contains(known, name) {
				t.Errorf("%s.query: no node type %s", file, name)
			}
		}
	}
}
