package retrieval

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"darn/index"
	"darn/index/terms"
)

// Uses lists the lines that a change to the named definitions may have to
// follow, the most needed first: code before tests, those before comments and
// documents, and a line of each file before a second of any.
func Uses(ctx context.Context, x *index.Index, names []string) ([]index.Match, error) {
	type use struct {
		index.Match
		class, turn int
	}
	const inCode, inTest, inProse = 0, 1, 2
	var uses []use
	for _, name := range names {
		matches, err := x.References(ctx, name)
		if err != nil {
			return nil, err
		}
		turns := map[string]int{}
		for _, m := range matches {
			file, _ := fileNumber(x.Files(), m.Path)
			role, class := roleOf(x.Files()[file]), inCode
			switch {
			case role.borrowed || isOrdinaryWord(name, m.Text):
				continue
			case role.notCode || isProse(m.Text):
				class = inProse
			case role.test || role.sample:
				class = inTest
			}
			uses = append(uses, use{m, class, min(turns[m.Path], 1)})
			turns[m.Path] += int(one(class != inProse))
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.class/inProse, b.class/inProse), cmp.Compare(a.turn, b.turn), cmp.Compare(a.class, b.class))
	})
	ordered := make([]index.Match, len(uses))
	for i, u := range uses {
		ordered[i] = u.Match
	}
	return ordered, nil
}

// isOrdinaryWord reports a name such as "second" in a sentence that is not about it.
func isOrdinaryWord(name, line string) bool {
	return len(termsOf(name)) < 2 && isProse(line) && !strings.Contains(line, "`"+name) && !strings.Contains(line, name+"(")
}

// isProse reports a comment, or a line that runs on like a sentence.
func isProse(line string) bool {
	const sentence = 5 // words with nothing between them
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "* ") {
		return true
	}
	run := 0
	for word := range strings.FieldsSeq(line) {
		if run++; strings.ContainsFunc(word, func(r rune) bool { return !terms.IsWordRune(r) }) {
			run = 0
		}
		if run == sentence {
			return !isImport(line) && !strings.ContainsAny(line, "=[{")
		}
	}
	return false
}

// usesOutline gives each use under the signature of the definition that holds it.
func usesOutline(uses []index.Match) (lines []outlineLine) {
	for _, use := range uses {
		if d := use.Enclosing; d.Name != "" && d.StartLine < use.Line && !strings.HasPrefix(strings.TrimSpace(use.Text), d.Signature) {
			lines = append(lines, signatureOf(index.Symbol{Path: use.Path, Symbol: d}))
		}
		lines = append(lines, outlineLine{use.Path, use.Line, use.Text})
	}
	return lines
}

// Around shows each line of a file's text that has one of names, with enough
// beside it for an edit to tell it from the next, in at most budget tokens.
func Around(path, text string, names []string, budget int) (snippets []Snippet) {
	const beside, join = 3, 4 // lines; a gap up to join costs less than a heading
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		words := terms.Words(line)
		if !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(words, name) && !isOrdinaryWord(name, line) }) {
			continue
		}
		first, last, kept := max(i+1-beside, 1), min(i+1+beside, len(lines)), len(snippets)
		if kept > 0 && first <= snippets[kept-1].EndLine+1+join {
			kept--
			first, budget = snippets[kept].StartLine, budget+cost(path, snippets[kept].Text)
		}
		window := snippetOf(path, lines, first, last, "uses what the task names")
		if budget -= cost(path, window.Text); budget < 0 {
			break
		}
		snippets = append(snippets[:kept], window)
	}
	return snippets
}
