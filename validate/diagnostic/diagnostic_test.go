package diagnostic

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

// Each file in testdata holds what a real tool printed for a small faulty project.
func TestRealOutput(t *testing.T) {
	for name, archive := range samples(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			got := describe(parse(string(archive.Files[0].Data)))
			if *update {
				archive.Files[1].Data = []byte(got)
				if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want := string(archive.Files[1].Data); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestSpecReportThatGivesErrorsOnlyAtTheEnd(t *testing.T) {
	found := parse("▶ calc\n  ✖ adds (1ms)\n✖ calc (2ms)\nℹ pass 0\nℹ fail 1\n\n✖ failing tests:\n\n" +
		"test at a.test.js:3:3\n✖ adds (1ms)\n  Error: wrong\n      at f (/p/a.test.js:4:2)\n")
	if got, want := describe(found), "ran 1 runner failed\nproblem \"calc > adds\" [{/p/a.test.js 4}]\n\tError: wrong\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestGoPanicAmongParallelTests(t *testing.T) {
	found := parse("=== RUN   TestA\n--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/one (0.00s)\n=== CONT  TestA/two\n" +
		"panic: boom [recovered]\nFAIL\tm/a\t0.1s\n")
	if got, want := describe(found), "ran 1 runner failed incomplete\nproblem \"a::TestA/one\" []\n\tpanic: boom\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestWhatAPassingGoTestPrintsIsNoFailure(t *testing.T) {
	found := parse("=== RUN   TestA\npanic: logged\nTAP version 13\nnot ok 1 - a\ntest b ... FAILED\n--- PASS: TestA (0.00s)\nPASS\nok  \tm/a\t0.1s\n")
	if got, want := describe(found), "ran 1 runner\npassed \"a::TestA\"\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestGoLogsKeepTheirSpacing(t *testing.T) {
	found := parse("--- FAIL: TestA (0.00s)\n    a_test.go:3: got\n          a  b\n" +
		"    a_test.go:4: \n        \tError Trace:\t/p/a_test.go:4\n        \tError:      \tNot equal: \n        \t            \texpected: 1\nFAIL\tm/a\t0.1s\n")
	if got, want := strings.Join(found.Problems[0].Text(), "|"), "got|  a  b|Error: Not equal:|expected: 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A flood of any one line, in the middle of any report, must not be kept.
func TestMemoryIsBounded(t *testing.T) {
	padding := strings.Repeat("x", 1500)
	for _, flood := range [][2]string{
		{"=== RUN   TestA", "    a_test.go:1: %d"},
		{"", "=== RUN   Test%d"},
		{"= FAILURES =\n_ test_a _", "E   %d"},
		{"TAP version 13\nnot ok 1 - a\n  error: |-", "    %d"},
		{"", "a.c:%d: error: "},
		{"panic: a\ngoroutine 1 [running]:", "\t/a.go:%d "},
	} {
		before := liveHeap()
		p := newTestParser()
		for line := range strings.SplitSeq(flood[0], "\n") {
			p.Line(line)
		}
		for i := range 5_000 {
			p.Line(fmt.Sprintf(flood[1], i) + padding)
		}
		if kept := liveHeap() - before; kept > 4<<20 {
			t.Errorf("%q: kept %d bytes of 7.5 MB", flood, kept)
		}
		runtime.KeepAlive(p)
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func FuzzParser(f *testing.F) {
	for _, archive := range samples(f) {
		f.Add(string(archive.Files[0].Data))
	}
	f.Add(`{"event":"start"}{"event":"failed","test":"a","text":"b\nc","places":[{"path":"a.py","line":1}]}`)
	f.Fuzz(func(t *testing.T, output string) {
		p := newTestParser()
		for line := range strings.SplitSeq(output, "\n") {
			p.Line(line)
		}
		p.Records(strings.NewReader(output))
		found := p.Finish()
		if found.Ran < 0 {
			t.Errorf("%d tests ran", found.Ran)
		}
		for _, problem := range append(found.Problems, found.Stray...) {
			text := problem.Text()
			if len(text) > headLines+tailLines+1 || len(strings.Join(text, "")) > len(text)*maxText || len(problem.Places) > maxPlaces {
				t.Errorf("unbounded: %+v", problem)
			}
		}
	})
}

func samples(tb testing.TB) map[string]*txtar.Archive {
	names, _ := filepath.Glob("testdata/*.txtar")
	archives := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			tb.Fatal(err)
		}
		archives[name] = archive
	}
	if len(archives) == 0 {
		tb.Fatal("no samples")
	}
	return archives
}

func newTestParser() *Parser { return NewParser(Options{GoDir: filepath.Base}) }

func parse(output string) Findings {
	p := newTestParser()
	for line := range strings.SplitSeq(output, "\n") {
		p.Line(line)
	}
	return p.Finish()
}

// describe shows stray messages only where a caller would use them.
func describe(f Findings) string {
	var out strings.Builder
	fmt.Fprintf(&out, "ran %d", f.Ran)
	for i, set := range []bool{f.Runner, f.Failed, f.Incomplete, f.Unfinished} {
		if set {
			out.WriteString([]string{" runner", " failed", " incomplete", " unfinished"}[i])
		}
	}
	out.WriteString("\n")
	for _, test := range f.Passed {
		fmt.Fprintf(&out, "passed %q\n", test)
	}
	list := func(kind string, problems []Problem) {
		for _, p := range problems {
			fmt.Fprintf(&out, "%s %q %v\n", kind, p.Test, p.Places)
			for _, line := range p.Text() {
				fmt.Fprintf(&out, "\t%s\n", line)
			}
		}
	}
	list("problem", f.Problems)
	if len(f.Problems) == 0 || f.BuildFailed {
		list("stray", f.Stray)
	}
	return out.String()
}
