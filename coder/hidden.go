package coder

import (
	"slices"
	"strings"

	"darn/internal/prompt"
	"darn/internal/tokens"
	"darn/retrieval"
	"darn/workspace"
)

// hiding asks for one line of a definition without showing it. Where the
// server continues a given beginning, that is the definition up to the line,
// so every line of it shares one cached prompt and costs only its own tokens.
func (q Question) hiding(model Model, brief prompt.Brief, v view, definition []string, at int) (Question, error) {
	const lineTokens = 80
	if at < 0 || at >= len(definition) {
		return q, refuse("line %d is not in %s", q.Line, v.Subject)
	}
	brief.Files = nil
	brief.Snippets = slices.DeleteFunc(slices.Clone(brief.Snippets), func(s retrieval.Snippet) bool { return !workspace.IsTest(s.Path) })
	indent, part := indentOf(definition[at]), "hole"
	if model.Info().Prefill {
		// Tokenizers join a word to the space before it, so the last one is left to the model.
		part, q.chat.Stop = "continue", []string{"\n"}
		q.chat.Prefill = "```" + v.Language + "\n" + joinLines(above(definition, at, q.Rest)) + indent[:max(0, len(indent)-1)]
		q.chat.MaxTokens = lineTokens
		if q.Rest {
			q.Hide, q.chat.Stop = false, explanations // what comes back is a whole definition
			q.chat.MaxTokens += 2 * tokens.Count(joinLines(definition[at:]))
		}
	} else {
		v.Current = joinLines(slices.Concat(definition[:at], []string{indent + "<HIDDEN>"}, definition[at+1:]))
	}
	var err error
	q.chat.Messages, err = brief.Fit(func(prompt.Brief) string { return render(part, v) })
	return q, err
}

// above is the definition before a line. Of a long one it is the signature and
// a stretch that moves in steps, so that nearby lines still share a prompt.
func above(definition []string, at int, whole bool) []string {
	const least, step = 15, 25
	from := (at - least) / step * step
	if whole || from <= 0 {
		return definition[:at]
	}
	if inside := insideString(definition); inside[from] {
		from += slices.Index(append(inside[from:at], false), false)
	}
	return slices.Concat(definition[:1], definition[from:at])
}

// placeHidden puts the answer where the hidden line was.
func (p *placer) placeHidden(file []string, answer Answer) ([]string, error) {
	lines := splitLines(answer.Text)
	if answer.chat.Prefill == "" || len(lines) > 1 && strings.HasPrefix(lines[0], "```") {
		edits, err := readReply(answer.Text, false)
		if err != nil {
			return nil, err
		}
		if len(edits) > 0 && (edits[0].isReplacement || len(p.outlineReply(edits[0].block)) > 0 && len(essence(edits[0].block)) > 1) {
			return p.placeAll(file, edits) // the model sent more than the line
		}
		if lines = nil; len(edits) > 0 {
			lines = trimBlank(edits[0].block)
		}
	} else {
		lines = lines[:min(1, len(lines))]
	}
	at := answer.Line - 1
	if len(essence(lines)) == 0 || isComment(lines[0]) || strings.Contains(joinLines(lines), "<HIDDEN>") {
		return nil, refuse("the reply holds no line of code")
	}
	return slices.Concat(file[:at], marginBetween(lines, lines[0], file, file[at]).apply(lines, file), file[at+1:]), nil
}
