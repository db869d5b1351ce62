// Package coder turns one step into edits: it asks the model for code, reads
// the reply in whatever form it comes, and places it in a draft of the files.
// The result is the edit that the model meant or a Refusal. It writes nothing.
package coder

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"darn/index/syntax"
	"darn/internal/llm"
	"darn/internal/prompt"
	"darn/internal/tokens"
	"darn/retrieval"
)

//go:embed question.tmpl
var questionText string

var render = prompt.Template(questionText)

// Model is all that the coder needs from llm.
type Model interface {
	Chat(ctx context.Context, request llm.Request) (llm.Reply, error)
	Info() llm.Info
}

// Request is one thing to ask the model for.
type Request struct {
	Target
	Detail   string              // what to change
	SoFar    string              // a diff of the changes since the brief was made
	Trouble  string              // how the checks fail with those changes
	Refused  string              // why the last reply could not be used
	Snippets []retrieval.Snippet // code that the brief lacks

	// Frugal is for a small repair by a slow model: the reply starts after the
	// definition's signature and docstring, and may not run much longer than it.
	Frugal bool
	// Piecemeal asks for search/replace blocks, after a reply that was cut off.
	Piecemeal bool
	// Hide asks only for Target.Line, and does not show it: a model that sees a
	// wrong line tends to copy it.
	Hide bool
	// Rest, with Hide, asks for the definition from that line to its end.
	Rest bool
	// Lead, with Hide, is how much of the line's beginning the model is given.
	Lead Lead

	Temperature *float64
	Seed        int
}

// Question is a request made ready. It can be asked more than once, and at
// the same time as others.
type Question struct {
	Request
	chat llm.Request
	lead string // the given beginning of a hidden line
	open bool   // stop strings end the reply before its closing fence
}

// Answer is the model's reply to a question.
type Answer struct {
	Question
	Text string
}

// Refusal is a reply that holds no usable edit. It is worded for the model.
type Refusal struct {
	Reason string
	Cut    bool // the reply was incomplete
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

// The most lines that are worth writing out again to change a few of them.
const (
	wholeFileLines  = 100
	definitionLines = 120
)

// view is what the question's template sees.
type view struct {
	Request
	Form, Subject, Language string
	Current                 string // the target's text, when the brief does not show it
}

// Prepare words the request, from the target as it is in the draft.
func Prepare(model Model, brief prompt.Brief, draft *Draft, request Request) (Question, error) {
	text, err := draft.Text(request.Path)
	if err != nil {
		return Question{}, err
	}
	q := Question{Request: request, chat: llm.Request{Temperature: request.Temperature, Seed: request.Seed}}
	v := view{Request: request, Subject: request.Path, Language: syntax.Language(request.Path)}
	lines := splitLines(text)
	target := find((&placer{path: request.Path}).outline(lines), request.Symbol, request.Line)
	if target != nil {
		v.Subject = fmt.Sprintf("`%s` in %s", request.Symbol, request.Path)
		if request.Hide {
			return q.hiding(model, brief, v, lines[target.start:target.end], request.Line-1-target.start)
		}
		lines = lines[target.start:target.end]
		text = joinLines(lines)
	}
	q.Hide = false
	v.Form = formFor(request, target != nil, len(lines))
	q.chat.Messages, err = brief.Fit(func(b prompt.Brief) string {
		v.Current = ""
		if !b.Shows(request.Path, text) && (v.Form != "replacements" || len(request.Snippets) == 0 && tokens.Count(text) < b.Limit/2) {
			v.Current = text
		}
		return render("question", v)
	})
	if v.Form != "replacements" && model.Info().Prefill {
		q.begin(v, lines)
	}
	return q, err
}

func formFor(request Request, isDefinition bool, lines int) string {
	switch {
	case request.Create && lines == 0:
		return "new file"
	case request.Piecemeal:
		return "replacements"
	case isDefinition && lines <= definitionLines:
		return "definition"
	case !isDefinition && lines <= wholeFileLines:
		return "whole file"
	}
	return "replacements"
}

// explanations open the prose that models add after their code. The closing
// fence itself is no stop string: it is the only proof that the code is whole.
var explanations = []string{"\n\nThis ", "\n\nThe ", "\n\nIn th", "\n\nHere", "\n\nExplanation", "\n\nNote", "\n\nI ", "\n\nI'", "\n\nYou ", "\n\nTo ", "\n\nNow", "\n\nWith "}

// begin gives the reply its beginning, which spares the model a preamble.
func (q *Question) begin(v view, target []string) {
	if v.Language == "" || isProse(q.Path) {
		return
	}
	text := joinLines(target)
	q.chat.Prefill = prompt.Marks(text) + v.Language // a line end and the indentation after it are one token
	switch {
	case q.Frugal && v.Form == "definition":
		q.continueFrom(target, headOf(target, q.Symbol))
	case !q.Piecemeal && q.Refused == "":
		q.chat.Stop = absentFrom(text, explanations)
	}
}

func absentFrom(text string, stops []string) []string {
	return slices.DeleteFunc(slices.Clone(stops), func(stop string) bool { return strings.Contains(text, stop) })
}

// Ask puts the question to the model.
func (q Question) Ask(ctx context.Context, model Model) (Answer, error) {
	reply, err := model.Chat(ctx, q.chat)
	if errors.Is(err, llm.ErrCut) {
		return Answer{}, &Refusal{Reason: fmt.Sprintf("%v. Send a smaller edit", err), Cut: true}
	}
	return Answer{Question: q, Text: reply.Text}, err
}

// whole is the reply with its given beginning, unless the server or the model
// ignored that and started afresh.
func (a Answer) whole() string {
	if a.chat.Prefill == "" {
		return a.Text
	}
	lines := splitLines(a.Text)
	fences, first := 0, fence{}
	for _, line := range lines {
		if f, ok := readFence(line); ok && len(f.indent) < 4 {
			if fences++; fences == 1 {
				first = f
			}
		}
	}
	unfenced := fences == 0 && (hasMarker(lines) || slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "@@") }))
	if unfenced || fences > 0 && (first.info != "" || fences%2 == 0) {
		return a.Text
	}
	text := a.chat.Prefill + "\n" + strings.TrimPrefix(a.Text, "\n")
	if a.open && fences == 0 {
		text += "\n" + prompt.Marks(a.Text)
	}
	return text
}
