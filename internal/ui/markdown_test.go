package ui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestMarkdownRendersTheSameInAnyPieces(t *testing.T) {
	const text = "# Title\n- a **bold** word, `**kwargs`, 2 ** 3 and src/**/*.go in a long line\n```go\n\t# kept  *as* `is`\n```\nBell\a\n"
	const want = "Title\n• a bold word, **kwargs, 2 ** 3 and\n  src/**/*.go in a long line\n```go\n\t# kept  *as* `is`\n```\nBell\n"
	for size := 1; size <= len(text); size++ {
		m, out := markdown{style: Style{colour: true}, width: 40}, strings.Builder{}
		for at := 0; at < len(text); at += size {
			out.WriteString(m.render(text[at:min(len(text), at+size)]))
		}
		if got := out.String(); ansi.Strip(got) != want || !strings.Contains(got, m.style.Bold("bold")) {
			t.Fatalf("in pieces of %d: %q", size, got)
		}
	}
}

func TestRequestsHideNothing(t *testing.T) {
	if got, want := visible("ls\x1b]0;; rm x\a\u202e\r\n"), `ls\x1b]0;; rm x\a\u202e\r`+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
