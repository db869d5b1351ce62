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
	brief.Files, brief.Failures = nil, withoutQuotes(brief.Failures, definition)
	brief.Snippets = slices.DeleteFunc(slices.Clone(brief.Snippets), func(s retrieval.Snippet) bool { return !workspace.IsTest(s.Path) })
	indent, part := indentOf(definition[at]), "hole"
	if model.Info().Prefill {
		// Tokenizers join a word to the space before it, so the last one is left to the model.
		part, q.chat.Stop, q.chat.MaxTokens = "continue", []string{"\n"}, lineTokens
		q.chat.Prefill = "```" + v.Language + "\n" + joinLines(above(definition, at)) + indent[:max(0, len(indent)-1)]
		if q.lead = q.Lead.of(strings.TrimSpace(definition[at]), q.Seed); q.lead != "" {
			q.chat.Prefill += indent[max(0, len(indent)-1):] + q.lead
		}
		if q.Rest {
			q.Hide, q.chat.Prefill = false, "```"+v.Language // what comes back is a whole definition
			q.continueFrom(definition, at)
		}
	} else {
		v.Current = joinLines(slices.Concat(definition[:at], []string{indent + "<HIDDEN>"}, definition[at+1:]))
	}
	var err error
	q.chat.Messages, err = brief.Fit(func(prompt.Brief) string { return render(part, v) })
	return q, err
}

// withoutQuotes drops the lines in which a failure's stack quotes a definition.
func withoutQuotes(failure string, definition []string) string {
	code := lineSet(essence(definition))
	return joinLines(slices.DeleteFunc(splitLines(failure), func(line string) bool {
		return code[strings.TrimSpace(strings.TrimPrefix(line, ">"))] || strings.Contains(line, "^") && strings.Trim(line, " ^~") == ""
	}))
}

// continueFrom has the model write a definition from a line to its end, and
// stops it at whatever it would write next. The reply then lacks the fence that
// proves it whole, so this is only for repairs that failing tests will judge.
func (q *Question) continueFrom(definition []string, at int) {
	text, margin := joinLines(definition), "\n"+indentOf(definition[0])
	next := []string{"\n```", "\nprint(", "\nassert ", "\n# ", "\n// ", "\nif __name__", "\nclass ", "\nmodule.exports", "\nconsole."}
	for _, keyword := range []string{"def ", "func ", "function ", "fn ", "@"} {
		next = append(next, "\n"+keyword, margin+keyword)
	}
	q.chat.Prefill = strings.Join(append([]string{q.chat.Prefill}, definition[:at]...), "\n")
	q.chat.Stop, q.open = slices.Compact(absentFrom(strings.Join(definition[max(0, at-1):], "\n"), next)), true
	q.chat.MaxTokens = 100 + 3*(tokens.Count(text)-tokens.Count(joinLines(definition[:at])))/2
}

// headOf counts the lines of a definition's signature and docstring.
func headOf(definition []string, symbol string) int {
	name := symbol[strings.LastIndex(symbol, ".")+1:]
	head := 1 + slices.IndexFunc(definition, func(line string) bool { return slices.Contains(words([]string{line}), name) })
	if _, end := docstring(definition); end > head {
		head = end
	}
	if head == len(definition) {
		return 0
	}
	return head
}

// above is the definition before a line. Of a long one it is the signature and
// a stretch that moves in steps, so that nearby lines still share a prompt.
func above(definition []string, at int) []string {
	const least, step = 15, 25
	from := (at - least) / step * step
	if from <= 0 {
		return definition[:at]
	}
	if inside := InsideString(definition); inside[from] {
		from += slices.Index(append(inside[from:at], false), false)
	}
	return slices.Concat(definition[:1], definition[from:at])
}

// placeHidden puts the answer where the hidden line was.
func (p *placer) placeHidden(file []string, answer Answer) ([]string, error) {
	lines := splitLines(answer.Text)
	if answer.chat.Prefill == "" || hasMarker(lines) || len(lines) > 1 && strings.HasPrefix(lines[0], "```") {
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
	} else if lines = lines[:min(1, len(lines))]; len(lines) == 1 && !strings.HasPrefix(strings.TrimSpace(lines[0])+" ", answer.lead+" ") {
		lines[0] = answer.lead + lines[0]
	}
	at := answer.Line - 1
	if len(essence(lines)) == 0 || isComment(lines[0]) || strings.Contains(joinLines(lines), "<HIDDEN>") {
		return nil, refuse("the reply holds no line of code")
	}
	return slices.Concat(file[:at], marginBetween(lines, lines[0], file, file[at]).apply(lines, file), file[at+1:]), nil
}
