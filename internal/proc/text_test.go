package proc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestOutputDoesNotDependOnHowItArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		var want, got []string
		for i := range 1 + random.IntN(3000) {
			want = append(want, fmt.Sprint(i, strings.Repeat("é", random.IntN(100)), "."))
		}
		text := strings.Join(want, "\r\n")
		o := output{onLine: func(line string) { got = append(got, line) }}
		for chunk := range slices.Chunk([]byte(text), 1+random.IntN(9000)) {
			_, _ = o.Write(chunk)
		}
		o.flush()
		if !slices.Equal(got, want) {
			t.Fatal("the lines differ")
		}
		head, rest, cut := strings.Cut(o.String(), "[... ")
		count, tail, _ := strings.Cut(rest, " bytes cut ...]\n")
		whole := strings.HasPrefix(text, head) && strings.HasSuffix(text, "\n"+tail) && count == fmt.Sprint(len(text)-len(head)-len(tail))
		if cut && !whole || !cut && head != text {
			t.Fatalf("%d bytes became %d, %q cut, %d", len(text), len(head), count, len(tail))
		}
	}
}

func TestLongLineIsCapped(t *testing.T) {
	var got string
	o := output{onLine: func(line string) { got = line }}
	_, _ = o.Write([]byte(strings.Repeat("x", lineBytes+5) + "\n"))
	if got != strings.Repeat("x", lineBytes)+" [... 5 bytes cut ...]" {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestWrittenPath(t *testing.T) {
	for line, want := range map[string]string{
		"sh: 1: cannot create /a b/c: Read-only file system":                      "/a b/c",
		"/bin/bash: line 1: ../c: Read-only file system":                          "../c",
		"touch: cannot touch ‘/a/c’: Read-only file system":                       "/a/c",
		"E   OSError: [Errno 30] Read-only file system: '/a/c'":                   "/a/c",
		"    x_test.go:9: open /a/c: read-only file system":                       "/a/c",
		"Error: EROFS: read-only file system, open '/a/c'":                        "/a/c",
		"java.io.FileNotFoundException: /a/c (Read-only file system)":             "/a/c",
		`Os { code: 30, kind: ReadOnlyFilesystem, message: "Read-only file..." }`: "",
	} {
		if got := writtenPath(line); got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}
