package retrieval

import (
	"cmp"
	"slices"
	"strings"

	"darn/index"
	"darn/index/syntax"
	"darn/index/terms"
)

// mentioned is a definition whose very name is in the query.
type mentioned struct {
	syntax.Symbol
	*mention
	weight    float64
	qualified bool // its type or module is named with it
}

// matchNames finds the definitions that the query names exactly.
func (s *search) matchNames() error {
	const most, common = 120, 400
	weight := func(m *mention) float64 {
		if m.codeLike || m.name == s.onlyName {
			return emphasis(m.count)
		}
		return 0.2 * emphasis(m.count)
	}
	slices.SortStableFunc(s.names, func(a, b *mention) int { return cmp.Compare(weight(b), weight(a)) })
	for _, m := range s.names[:min(len(s.names), most)] {
		whole := wholeTerm(m.name)
		if m.name != s.onlyName && (whole == "" || s.x.Frequency(index.Name, whole) > common && len(m.qualifiers) == 0) {
			continue
		}
		symbols, err := s.x.Symbols(index.Filter{Name: m.name, Exact: true, Path: s.Path, Language: s.Language, Kind: s.Kind})
		if err != nil {
			return err
		}
		symbols = slices.DeleteFunc(symbols, func(symbol index.Symbol) bool {
			return s.Kind == "" && (symbol.Kind == "heading" || symbol.Kind == "test")
		})
		files := len(slices.CompactFunc(slices.Clone(symbols), func(a, b index.Symbol) bool { return a.Path == b.Path }))
		rarity := idf(s.x.Frequency(index.Body, whole), float64(s.x.Totals().Docs))
		for i, symbol := range symbols {
			file, _ := s.numberOf(symbol.Path)
			e := &s.evidence[file]
			found := mentioned{symbol.Symbol, m, weight(m) * rarity / float64(files), isQualified(symbol, m)}
			e.mentioned = append(e.mentioned, found)
			if i == 0 || symbols[i-1].Path != symbol.Path || found.qualified {
				e.symbols += found.weight
			}
		}
	}
	return nil
}

func isQualified(symbol index.Symbol, m *mention) bool {
	owner := cmp.Or(symbol.Parent[strings.LastIndexByte(symbol.Parent, '.')+1:], stemOf(symbol.Path))
	return slices.ContainsFunc(m.qualifiers, func(q string) bool {
		return strings.EqualFold(q, owner) || symbol.Parent == "" && strings.HasSuffix("/"+symbol.Path, "/"+q+"/"+baseOf(symbol.Path))
	})
}

// wholeTerm is the term that stands for all of an identifier.
func wholeTerm(name string) (whole string) {
	terms.Each([]byte(name), func(term []byte) { whole = string(term) })
	return whole
}
