package retrieval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"darn/index"
	"darn/index/syntax"
	"darn/index/terms"
	"darn/workspace"
)

// outlineLine is one line of a file's outline.
type outlineLine struct {
	path string
	line int
	text string
}

// support lists what the leading definitions need, in order of need, so that a
// tight budget keeps the first.
func (p *packer) support(withTest bool) (needs []outlineLine, err error) {
	const leaders = 3
	for i, s := range p.snippets[:min(len(p.snippets), leaders)] {
		if s.Why == importsWhy {
			continue
		}
		used := identifiers(s.Text)
		signatures, err := p.signatures(s, used)
		if err != nil {
			return nil, err
		}
		needs = slices.Concat(needs, p.headers(s), p.values(s), p.usedImports(s, used), signatures)
		if i == 0 && withTest {
			tests, err := p.coveringTest(s)
			if err != nil {
				return nil, err
			}
			needs = append(needs, tests...)
		}
	}
	return needs, nil
}

// fitting picks the lines that are not shown yet and fit room, and gives their cost.
func (p *packer) fitting(needs []outlineLine, room int) (picked []outlineLine, spent int) {
	for _, need := range needs {
		price := cost(need.path, need.text+"\n")
		if slices.ContainsFunc(picked, func(old outlineLine) bool { return old.path == need.path }) {
			price -= cost(need.path, "")
		}
		repeats := slices.ContainsFunc(picked, func(old outlineLine) bool { return old.path == need.path && old.line == need.line })
		if spent+price <= room && !repeats && !p.shows(need.path, need.line, need.line) {
			picked, spent = append(picked, need), spent+price
		}
	}
	return picked, spent
}

// addOutlines gives each file one snippet, of its lines that fit room.
func (p *packer) addOutlines(needs []outlineLine, room int) {
	var paths []string
	outlines := map[string][]outlineLine{}
	picked, _ := p.fitting(needs, room)
	for _, line := range picked {
		if len(outlines[line.path]) == 0 {
			paths = append(paths, line.path)
		}
		outlines[line.path] = append(outlines[line.path], line)
	}
	for _, file := range paths {
		outline := outlines[file]
		slices.SortFunc(outline, func(a, b outlineLine) int { return cmp.Compare(a.line, b.line) })
		var text strings.Builder
		for _, line := range outline {
			text.WriteString(line.text + "\n")
		}
		hit := linesOf(file, outline[0].line, outline[len(outline)-1].line)
		p.snippets = append(p.snippets, Snippet{Hit: hit, Text: text.String(), Outline: true, Why: "needs, or is needed by, the code above"})
	}
}

// headers are the signatures of the definitions around a snippet.
func (p *packer) headers(s Snippet) (found []outlineLine) {
	for _, doc := range p.docs(s.Path) {
		if d := doc.Symbol; d.Name != "" && d.StartLine < s.StartLine && s.EndLine <= d.EndLine {
			found = append(found, signatureOf(index.Symbol{Path: s.Path, Symbol: d}))
		}
	}
	return found
}

// values spells out the constants and variables of its file that a snippet
// uses, and those that they are made of. A fault in one shows only in its users.
func (p *packer) values(s Snippet) (found []outlineLine) {
	const longest, most = 20, 8                           // lines; values
	symbols, _ := p.x.Symbols(index.Filter{Path: s.Path}) // a support that fails is left out
	symbols = slices.DeleteFunc(symbols, func(d index.Symbol) bool {
		return d.Path != s.Path || !isValue(d.Symbol) || d.EndLine-d.StartLine >= longest
	})
	used := identifiers(s.Text)
	for next, count := 0, 0; next < len(used) && count < most; next++ {
		at := slices.IndexFunc(symbols, func(d index.Symbol) bool { return d.Name == used[next] })
		if at < 0 {
			continue
		}
		d := symbols[at]
		text := strings.TrimRight(p.source.text(d.Path, d.StartLine, d.EndLine), "\n")
		found, count = append(found, outlineLine{d.Path, d.StartLine, text}), count+1
		used = identifiers(strings.Join(used, " ") + " " + text)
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
			found = append(found, signatureOf(symbol))
		}
	}
	return found, nil
}

// meant picks the one definition that a name in a snippet most likely refers
// to: the nearest, if no other is as near. A wrong signature is worse than none.
func (p *packer) meant(s Snippet, symbols []index.Symbol) (index.Symbol, bool) {
	symbols = slices.DeleteFunc(symbols, func(symbol index.Symbol) bool {
		if role := roleOf(index.File{Path: symbol.Path}); symbol.Path != s.Path && (role.test || role.sample || symbol.Kind == "variable") {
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
			found = []outlineLine{signatureOf(index.Symbol{Path: name, Symbol: test})}
		}
	})
	return found, err
}

func signatureOf(symbol index.Symbol) outlineLine {
	text := symbol.Signature
	if symbol.Parent != "" && !strings.Contains(text, symbol.Parent) {
		text = "    " + text
	}
	return outlineLine{symbol.Path, symbol.StartLine, text}
}

// identifiers lists the different words of a text, in order.
func identifiers(text string) (words []string) {
	seen := map[string]bool{}
	for _, word := range terms.Words(text) {
		if !seen[word] {
			seen[word], words = true, append(words, word)
		}
	}
	return words
}
