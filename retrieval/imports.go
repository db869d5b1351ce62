package retrieval

import (
	"slices"
	"strings"

	"darn/index/syntax"
)

const importsWhy = "imports"

// statement is a run of lines that imports something.
type statement struct{ first, last int }

// Imports shows the imports at the top of a file's text, if they fit budget.
func Imports(path, text string, budget int) []Snippet {
	symbols, _ := syntax.Symbols(path, []byte(text)) // an unparsable file has only lines
	lines := slices.Collect(strings.Lines(text))
	all := importsIn(path, lines, symbols)
	if len(all) == 0 {
		return nil
	}
	block := snippetOf(path, lines, all[0].first, all[len(all)-1].last, importsWhy)
	if cost(path, block.Text) > budget {
		return nil
	}
	return []Snippet{block}
}

// addImports shows a file's imports as they stand, if they fit room: a change
// so often needs one more.
func (p *packer) addImports(path string, room int) {
	all := p.imports(path)
	if len(all) == 0 {
		return
	}
	block := p.snippet(Hit{Path: path}, all[0].first, all[len(all)-1].last, importsWhy)
	if p.price(block) <= min(room, p.left) {
		p.put(block)
	}
}

// usedImports outlines the imports of the names that a snippet uses.
func (p *packer) usedImports(s Snippet, used []string) (found []outlineLine) {
	const longest = 200
	lines := p.source.lines(s.Path)
	isUsed := func(word string) bool {
		return !slices.Contains([]string{"import", "from", "as", "const", "let", "var", "require"}, word) && slices.Contains(used, word)
	}
	for _, st := range p.imports(s.Path) {
		var needed []outlineLine
		for n := st.first; n <= st.last; n++ {
			line := outlineLine{s.Path, n, strings.TrimRight(lines[n-1], "\n")}
			onlyOpens := n < st.last && strings.ContainsAny(line.text[max(len(line.text)-1, 0):], "({")
			if len(line.text) <= longest && !onlyOpens && slices.ContainsFunc(identifiers(line.text), isUsed) {
				needed = append(needed, line)
			}
		}
		if len(needed) > 0 { // with the brackets around them; addOutlines drops repeats
			found = append(found, outlineLine{s.Path, st.first, strings.TrimRight(lines[st.first-1], "\n")})
			found = append(append(found, needed...), outlineLine{s.Path, st.last, strings.TrimRight(lines[st.last-1], "\n")})
		}
	}
	return found
}

func (p *packer) imports(path string) []statement {
	var symbols []syntax.Symbol
	for _, doc := range p.docs(path) {
		symbols = append(symbols, doc.Symbol)
	}
	return importsIn(path, p.source.lines(path), symbols)
}

// importsIn finds the import statements above a file's first function or type.
func importsIn(path string, lines []string, symbols []syntax.Symbol) (found []statement) {
	for _, d := range symbols {
		if isFunction(d) || d.Kind == "class" || d.Kind == "type" {
			lines = lines[:min(d.DocLine-1, len(lines))]
			break
		}
	}
	open := 0 // brackets
	for i, line := range lines {
		switch {
		case open > 0:
			found[len(found)-1].last = i + 1
		case syntax.Language(path) != "markdown" && isImport(strings.TrimSpace(line)):
			found = append(found, statement{i + 1, i + 1})
		default:
			continue
		}
		open += strings.Count(line, "(") + strings.Count(line, "{") - strings.Count(line, ")") - strings.Count(line, "}")
	}
	return found
}

func isImport(line string) bool {
	switch word, _, _ := strings.Cut(strings.TrimPrefix(line, "pub "), " "); word {
	case "import", "#include", "require", "require_relative":
		return true
	case "from":
		return strings.Contains(line, " import ")
	case "use", "using":
		return strings.ContainsAny(line, ";{")
	}
	return strings.Contains(line, "= require(")
}
