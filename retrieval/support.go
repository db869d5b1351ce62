package retrieval

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"darn/index"
	"darn/index/syntax"
	"darn/workspace"
)

// outlineLine is one line of a file's outline.
type outlineLine struct {
	path string
	line int
	text string
}

// addSupport spends some of what is left on outlines of what the leading
// definitions need, in order of need, so that a tight budget keeps the first.
func (p *packer) addSupport(ctx context.Context, withTest bool) error {
	const leaders = 3
	var needs []outlineLine
	for i, s := range p.snippets[:min(len(p.snippets), leaders)] {
		used := identifiers(s.Text)
		needs = append(needs, p.headers(s)...)
		needs = append(needs, p.usedImports(s, used)...)
		signatures, err := p.signatures(s, used)
		if err != nil {
			return err
		}
		needs = append(needs, signatures...)
		if i == 0 && withTest {
			tests, err := p.coveringTest(s)
			if err != nil {
				return err
			}
			needs = append(needs, tests...)
		}
	}
	p.addOutlines(needs, min(p.left, p.budget/6))
	return ctx.Err()
}

func (p *packer) addOutlines(needs []outlineLine, room int) {
	var paths []string
	outlines := map[string][]outlineLine{}
	for _, need := range needs {
		outline := outlines[need.path]
		price := cost(need.path, need.text+"\n")
		if len(outline) > 0 {
			price -= cost(need.path, "")
		}
		repeats := slices.ContainsFunc(outline, func(old outlineLine) bool { return old.line == need.line })
		if price > room || repeats || p.shows(need.path, need.line, need.line) {
			continue
		}
		if room -= price; len(outline) == 0 {
			paths = append(paths, need.path)
		}
		outlines[need.path] = append(outline, need)
	}
	for _, file := range paths {
		outline := outlines[file]
		slices.SortFunc(outline, func(a, b outlineLine) int { return cmp.Compare(a.line, b.line) })
		var text strings.Builder
		for _, line := range outline {
			text.WriteString(line.text + "\n")
		}
		first, last := outline[0].line, outline[len(outline)-1].line
		hit := Hit{Path: file, Symbol: syntax.Symbol{StartLine: first, EndLine: last, DocLine: first}}
		p.snippets = append(p.snippets, Snippet{Hit: hit, Text: text.String(), Outline: true, Why: "what the code above needs"})
	}
}

// headers are the signatures of the definitions around a snippet.
func (p *packer) headers(s Snippet) (found []outlineLine) {
	for _, doc := range p.docs(s.Path) {
		if d := doc.Symbol; d.Name != "" && d.StartLine < s.StartLine && s.EndLine <= d.EndLine {
			found = append(found, p.signature(index.Symbol{Path: s.Path, Symbol: d}))
		}
	}
	return found
}

// signatures outlines the types and functions that a snippet uses.
func (p *packer) signatures(s Snippet, used []string) (found []outlineLine, err error) {
	const most, common = 12, 200
	for _, name := range used {
		if len(found) == most {
			break
		}
		if whole := wholeTerm(name); name == s.Name || whole == "" || p.x.Frequency(index.Name, whole) > common {
			continue
		}
		symbols, err := p.x.Symbols(index.Filter{Name: name, Exact: true, Language: syntax.Language(s.Path)})
		if err != nil {
			return nil, err
		}
		if symbol, ok := p.meant(s, symbols); ok {
			found = append(found, p.signature(symbol))
		}
	}
	return found, nil
}

// meant picks the one definition that a name in a snippet most likely refers
// to: the nearest, if no other is as near. A wrong signature is worse than none.
func (p *packer) meant(s Snippet, symbols []index.Symbol) (index.Symbol, bool) {
	symbols = slices.DeleteFunc(symbols, func(symbol index.Symbol) bool {
		if symbol.Path != s.Path && (workspace.IsTest(symbol.Path) || symbol.Kind == "variable") {
			return true
		}
		return symbol.Kind == "heading" || symbol.Kind == "test" || symbol.Kind == "module" ||
			isFunction(symbol.Symbol) && !strings.Contains(s.Text, symbol.Name+"(")
	})
	for _, near := range []func(index.Symbol) bool{
		func(symbol index.Symbol) bool { return symbol.Path == s.Path && symbol.Parent == s.Parent },
		func(symbol index.Symbol) bool { return symbol.Path == s.Path },
		func(symbol index.Symbol) bool {
			return path.Dir(symbol.Path) == path.Dir(s.Path) && symbol.Parent == ""
		},
		func(symbol index.Symbol) bool { return symbol.Parent == "" || len(termsOf(symbol.Name)) > 1 },
	} {
		if at := slices.IndexFunc(symbols, near); at >= 0 {
			return symbols[at], !slices.ContainsFunc(symbols[at+1:], near)
		}
	}
	return index.Symbol{}, false
}

// coveringTest is the signature of a test that is named after the snippet's definition.
func (p *packer) coveringTest(s Snippet) (found []outlineLine, err error) {
	parts := termsOf(s.Name)
	if len(parts) == 0 || workspace.IsTest(s.Path) {
		return nil, nil
	}
	whole, files := parts[len(parts)-1], p.x.Files()
	err = p.x.Postings(index.Body, whole, func(file, doc, _ int) {
		name := files[file].Path
		if len(found) > 0 && found[0].path <= name || !workspace.IsTest(name) {
			return
		}
		if len(parts) == 1 && !strings.Contains(baseOf(name), stemOf(s.Path)) {
			return // one plain word could be anything
		}
		test := p.x.Docs(file)[doc].Symbol
		if own := termsOf(test.Name); slices.Contains(own, parts[0]) && (isFunction(test) || test.Kind == "test") {
			found = []outlineLine{p.signature(index.Symbol{Path: name, Symbol: test})}
		}
	})
	return found, err
}

func (p *packer) signature(symbol index.Symbol) outlineLine {
	text := symbol.Signature
	if symbol.Parent != "" && !strings.Contains(text, symbol.Parent) {
		text = "    " + text
	}
	return outlineLine{symbol.Path, symbol.StartLine, text}
}

// identifiers lists the different words of a text, in order.
func identifiers(text string) (words []string) {
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWordRune(r) }) {
		if !seen[word] {
			seen[word], words = true, append(words, word)
		}
	}
	return words
}
