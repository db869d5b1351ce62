package index

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"darn/index/syntax"
)

// Symbol is a definition and the file that holds it.
type Symbol struct {
	Path string
	syntax.Symbol
}

// Symbols lists the matching symbols by path and line. An exact name is
// looked up; anything else reads the symbols of every matching file.
func (x *Index) Symbols(filter Filter) ([]Symbol, error) {
	if filter.Exact && filter.Name != "" {
		return x.symbolsNamed(filter), nil
	}
	var found []Symbol
	part := strings.ToLower(filter.Name)
	qualified := strings.Contains(part, ".")
	// Most files' records lack the name, which is quicker to see than to decode them.
	needed := finder{literals: requiredLiterals("(?i)" + regexp.QuoteMeta(part[strings.LastIndexByte(part, '.')+1:]))}
	for _, file := range x.filesMatching(filter) {
		if filter.Limit > 0 && len(found) >= filter.Limit {
			break
		}
		record := x.record(file)
		if !needed.start(record.symbolData) {
			continue
		}
		for s := range record.symbols {
			name := s.Name
			if qualified && s.Parent != "" {
				name = s.Parent + "." + name
			}
			if filter.MatchesKind(s) && (part == "" || strings.Contains(strings.ToLower(name), part)) {
				found = append(found, Symbol{x.files[file].Path, s})
			}
		}
	}
	return found, nil
}

func (x *Index) symbolsNamed(filter Filter) []Symbol {
	found := x.lookUp(filter.Name, filter)
	if dot := strings.LastIndexByte(filter.Name, '.'); dot > 0 {
		for _, s := range x.lookUp(filter.Name[dot+1:], filter) {
			if strings.HasSuffix("."+s.Parent, "."+filter.Name[:dot]) {
				found = append(found, s)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Symbol) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.StartLine, b.StartLine))
	})
	return found
}

func (x *Index) lookUp(name string, filter Filter) (found []Symbol) {
	for _, s := range x.live {
		s.table.named(name, func(offset int) {
			after := sort.Search(len(s.spans), func(i int) bool { return x.indexed[s.spans[i].file].offset > offset })
			if after == 0 {
				return
			}
			e := x.indexed[s.spans[after-1].file]
			if !s.table.holds(e.offset, offset) || !filter.MatchesFile(e.Path) {
				return
			}
			if symbol := s.table.symbol(offset); symbol.Name == name && filter.MatchesKind(symbol) {
				found = append(found, Symbol{e.Path, symbol})
			}
		})
	}
	return found
}
