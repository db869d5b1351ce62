package llm

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	draft = "```go\nfunc draft() {}\n```"
	edit  = "a.go\n```go\nconst open, end = \"<think>\", \"</think>\"\n</think>\n```"
)

func TestReasoningIsSetApart(t *testing.T) {
	for _, reasoning := range []string{
		"<think>" + draft + "</think>", "\n<think>\n" + draft + "\n</think>\n\n", "<think></think>\n", "[THINK]hm[/THINK]",
		"<think>The file has `</think>` in it.\n```\n\"</think>\"\n```\n</think>\n",
		draft + "\n</think>\n", draft + "</think>", "That's it.</think>\n\n", "Hm.\n```go\nfunc broken(\n</think>\n",
		"<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n</think>\n", "@@ -1 +1 @@\n-a\n+b\n</think>\n",
	} {
		if _, answer := splitReasoning(reasoning + edit); answer != edit {
			t.Errorf("after %q the answer is %q", reasoning, answer)
		}
	}
	if _, answer := splitReasoning("<think>a</think>\n\n    return 1"); answer != "    return 1" {
		t.Errorf("the indentation is lost: %q", answer)
	}
}

func TestTagsInCodeAreKept(t *testing.T) {
	for _, text := range []string{
		edit, "```html\n<think>\nx\n</think>\n```", "```html\n<think>\nx\n</think>", "```\n</think>\n```\nb.go\n```\nx\n```",
		"<<<<<<< SEARCH\n</think>\n=======\n<think>\n>>>>>>> REPLACE", "@@ -1 +1 @@\n-</think>\n+</think>x\n </think>",
		`{"summary":"strip </think>","steps":[]}`, "{\"summary\":\n\"</think>\"", "def f(s):\n    return s.split('</think>')",
		"This strips `</think>` tags.\n" + draft, "# drops the </think> tag\nx = 1", "I handle <think>x</think> now.\n" + draft,
	} {
		if reasoning, answer := splitReasoning(text); answer != text {
			t.Errorf("%q lost %q", text, reasoning)
		}
	}
}

func FuzzReasoning(f *testing.F) {
	f.Add("<think>" + draft + "</think>" + edit)
	f.Add("@@\n" + draft + "\n[/THINK]\n" + edit)
	f.Fuzz(func(t *testing.T, text string) {
		reasoning, answer := splitReasoning(text)
		if !strings.HasSuffix(text, answer) || !strings.Contains(text, reasoning) || answer != text && !strings.Contains(strings.ToLower(text), "think") {
			t.Errorf("%q became %q and %q", text, reasoning, answer)
		}
	})
}

func TestLoopsAreToldFromRepetitiveCode(t *testing.T) {
	var rows strings.Builder
	for i := range 500 {
		fmt.Fprintf(&rows, "\t{name: \"case\", want: %d},\n", i)
	}
	copied := strings.Repeat("\tstep(forward)\n", 300)
	for name, c := range map[string]struct {
		text string
		want bool
	}{
		"a paragraph":    {strings.Repeat("Now I will fix the function, as the task asks.\n\n", 40), true},
		"blank lines":    {"{" + strings.Repeat("\n ", 1000), true},
		"a table":        {rows.String(), false},
		"zeros":          {strings.Repeat("0x00, 0x00, 0x00, 0x00,\n", 256), false},
		"repeated calls": {strings.Repeat("\tassert next(items) is None\n", 30), false},
		"a copied file":  {copied, false},
	} {
		var watch loopWatch
		got := false
		for end := 0; end < len(c.text) && !got; end += 4 { // ten tokens a second
			got = watch.looping(c.text[:end], copied, time.Unix(1, 0).Add(time.Duration(end)*25*time.Millisecond))
		}
		if got != c.want {
			t.Errorf("%s: looping is %v", name, got)
		}
	}
}
