// Package prompt holds the prefix that the planner's and the coder's requests
// share: rules, task, failures and code, with each question last, so that the
// server's prompt cache pays for the context once.
package prompt

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"darn/index/syntax"
	"darn/internal/llm"
	"darn/internal/tokens"
	"darn/retrieval"
)

//go:embed brief.tmpl
var briefText string

var briefTemplate = Template(briefText)

// Brief is what the model is told before any question.
type Brief struct {
	Task     string
	Guidance string   // the project's AGENTS.md
	Failures string   // what failed before any change
	Files    []string // paths worth knowing about
	Snippets []retrieval.Snippet
	// Limit is the most tokens that a prompt may take; the rest of the model's
	// window is for the reply.
	Limit int
}

// Messages puts question after the brief.
func (b Brief) Messages(question string) []llm.Message {
	return []llm.Message{
		{Role: "system", Content: briefTemplate("system", b)},
		{Role: "user", Content: briefTemplate("user", b) + "\n" + question},
	}
}

// Bare is a question with no brief before it.
func Bare(question string) []llm.Message {
	return []llm.Message{{Role: "system", Content: briefTemplate("system", Brief{})}, {Role: "user", Content: question}}
}

// Tokens estimates the prompt's size with question after it.
func (b Brief) Tokens(question string) int {
	const framing = 24 // the chat template's own markers
	total := framing
	for _, message := range b.Messages(question) {
		total += tokens.Count(message.Content)
	}
	return total
}

// Fit drops the least likely code until the prompt is within Limit. The
// question is asked anew each time, as it may have to show what was dropped.
func (b Brief) Fit(question func(Brief) string) ([]llm.Message, error) {
	for {
		text := question(b)
		size := b.Tokens(text)
		switch {
		case size <= b.Limit:
			return b.Messages(text), nil
		case len(b.Snippets) > 0:
			b.Snippets = b.Snippets[:len(b.Snippets)-1]
		case len(b.Files) > 0:
			b.Files = nil
		default:
			return nil, fmt.Errorf("%w: it needs about %d tokens, and the model's window leaves %d; shorten the task or give the model a larger window", llm.ErrOverflow, size, b.Limit)
		}
	}
}

// Shows reports whether the brief holds this text of the file, as it is now.
func (b Brief) Shows(path, text string) bool {
	for _, snippet := range b.Snippets {
		if snippet.Path == path && strings.Contains(snippet.Text, strings.TrimRight(text, "\n")) {
			return true
		}
	}
	return false
}

// Template parses text on first use and returns a function that renders one
// of its parts. Templates are embedded, so a fault in one is a bug and panics.
func Template(text string) func(name string, data any) string {
	parsed := sync.OnceValue(func() *template.Template {
		functions := template.FuncMap{"fence": Fence, "join": strings.Join, "snippets": Snippets}
		return template.Must(template.New("").Funcs(functions).Option("missingkey=error").Parse(text))
	})
	return func(name string, data any) string {
		var out strings.Builder
		if err := parsed().ExecuteTemplate(&out, name, data); err != nil {
			panic(err)
		}
		return out.String()
	}
}

// Snippets renders code under its paths.
func Snippets(snippets []retrieval.Snippet) string {
	var out strings.Builder
	for _, s := range snippets {
		place := fmt.Sprintf("%s, lines %d-%d", s.Path, s.StartLine, s.EndLine)
		switch {
		case s.WholeFile:
			place = s.Path
		case s.Outline:
			place = s.Path + ", in outline"
		case s.Partial:
			place += ", a part of " + cmp.Or(s.Name, "the file")
		case s.Parent != "":
			place += ", in " + s.Parent
		}
		fmt.Fprintf(&out, "\n%s:\n%s\n", place, Fence(syntax.Language(s.Path), s.Text))
	}
	return out.String()
}

// Fence wraps text in a code block that nothing in it can close.
func Fence(language, text string) string {
	marks := Marks(text)
	return marks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + marks
}

// Marks is a run of backticks, three or more, that is longer than any in text.
func Marks(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}
