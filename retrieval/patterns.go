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

// AreAlike reports whether one file can serve as a pattern for another: they
// are of one folder and type, and both or neither are tests.
func AreAlike(a, b string) bool {
	return a != b && folderOf(a) == folderOf(b) && path.Ext(a) == path.Ext(b) && workspace.IsTest(a) == workspace.IsTest(b)
}

// Neighbour shows a file for a new one to imitate: of those alike, the one that
// fits budget and matches text best, or else the beginning of the best match.
func Neighbour(ctx context.Context, x *index.Index, ws *workspace.Workspace, newFile, text string, budget int) ([]Snippet, error) {
	const considered, fewestLines = 8, 10
	hits, err := Search(ctx, x, ws, Query{Text: text, Path: path.Dir(newFile), Limit: 500})
	if err != nil {
		return nil, err
	}
	placeOf := map[string]int{}
	for i, hit := range slices.Backward(hits) {
		placeOf[hit.Path] = i - len(hits) // a file with no hit comes last
	}
	var alike []index.File
	for _, f := range x.Files() {
		if AreAlike(newFile, f.Path) && !f.Generated && f.Lines >= fewestLines {
			alike = append(alike, f)
		}
	}
	if len(alike) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(alike, func(a, b index.File) int { return cmp.Compare(placeOf[a.Path], placeOf[b.Path]) })
	p := newPacker(x, ws, budget)
	const why = "a neighbour of the new file"
	for _, f := range alike[:min(len(alike), considered)] {
		if whole := p.snippet(Hit{Path: f.Path}, 1, len(p.source.lines(f.Path)), why); whole.Text != "" && p.price(whole) <= budget {
			return []Snippet{whole}, nil
		}
	}
	p.add(linesOf(alike[0].Path, 1, alike[0].Lines), budget, why)
	return p.snippets, nil
}

// Typical shows a definition of a file's text for a new one to imitate: of the
// commonest kind at the top level, and of middle length or what fits budget.
func Typical(path, text string, budget int) []Snippet {
	symbols, _ := syntax.Symbols(path, []byte(text)) // an unparsable file has nothing to imitate
	byKind := map[string][]syntax.Symbol{}
	var commonest []syntax.Symbol
	for _, s := range symbols {
		if s.Parent == "" && !isValue(s) {
			if byKind[s.Kind] = append(byKind[s.Kind], s); len(byKind[s.Kind]) > len(commonest) {
				commonest = byKind[s.Kind]
			}
		}
	}
	slices.SortStableFunc(commonest, func(a, b syntax.Symbol) int { return cmp.Compare(a.EndLine-a.DocLine, b.EndLine-b.DocLine) })
	lines := slices.Collect(strings.Lines(text))
	for _, s := range slices.Backward(commonest[:min(len(commonest)/2+1, len(commonest))]) {
		if example := snippetOf(path, lines, s.FirstDocLine(lines), s.EndLine, "a pattern for a new definition"); cost(path, example.Text) <= budget {
			return []Snippet{example}
		}
	}
	return nil
}

// TestFiles names the files where a test of the best hit would belong: one that
// is named after its file, and the one that matches the query best.
func TestFiles(hits []Hit) (paths []string) {
	at := slices.IndexFunc(hits, func(h Hit) bool { return h.from != nil && !workspace.IsTest(h.Path) })
	if at < 0 {
		return nil
	}
	subject, candidates := subjectOf(hits[at].Path), hits[at].from.candidates
	for _, fits := range []func(*candidate) bool{
		func(c *candidate) bool { return c.test && !c.notCode && subjectOf(c.Path) == subject },
		func(c *candidate) bool { return c.test && !c.notCode },
	} {
		if best := slices.IndexFunc(candidates, fits); best >= 0 {
			paths = append(paths, candidates[best].Path)
		}
	}
	return slices.Compact(paths)
}
