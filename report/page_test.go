package report

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"darn/agent/event"
	"darn/planner"
	"darn/retrieval"
	"darn/validate"
)

// Whatever a task, a file or a command says, the page keeps the same blocks,
// and gains no link, image or HTML.
func TestOutsideTextStaysText(t *testing.T) {
	pieces := []string{"```", "````", "~~~", "`", "\n", "\n\n", "\r", "# ", "- ", "1. ", "> ", "|", "<script>", "</pre>", "<!--",
		"![x](y)", "[a](b)", "**", "\\", "---", "    ", "\x1b[31m", "word", " "}
	want := outline(render("word"))
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var hostile strings.Builder
		for range 1 + random.IntN(8) {
			hostile.WriteString(pieces[random.IntN(len(pieces))])
		}
		page := render(hostile.String() + "x")
		if got := outline(page); got != want {
			t.Fatalf("%q changes the page:\n%s\ngot  %s\nwant %s", hostile.String(), page, got, want)
		}
	}
}

func render(outside string) string {
	result := validate.Result{Check: validate.Check{Kind: validate.Test, Command: outside, Source: outside}, Output: outside}
	log := NewLog(time.Now)
	for _, e := range []event.Event{
		event.Started{Task: outside}, event.Stage{Name: event.Plan}, event.Note{Text: outside},
		event.Retrieved{Snippets: []retrieval.Snippet{{Hit: retrieval.Hit{Path: outside}, Why: outside}}},
		event.Planned{Plan: planner.Plan{Summary: outside, Steps: []planner.Step{{Action: planner.Edit, Path: outside, Detail: outside}}}},
		event.Checked{Result: result, Baseline: true}, event.Replied{Model: outside},
		event.Tried{Way: "as planned", Target: outside, Diff: "+" + outside + "\n", Results: []validate.Result{result}, Problem: outside},
	} {
		log.Add(e)
	}
	return log.Markdown(event.Outcome{Status: event.Failed, Reason: outside, Files: []string{outside}, Excused: []string{outside}, Caveats: []string{outside}})
}

func outline(page string) string {
	var kinds bytes.Buffer
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader([]byte(page)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Kind() != ast.KindText {
			kinds.WriteString(node.Kind().String() + " ")
		}
		return ast.WalkContinue, nil
	})
	return kinds.String()
}
