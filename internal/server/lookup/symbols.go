package lookup

import (
	"context"

	"darn/index"
)

// Symbol is one definition.
type Symbol struct {
	Path      string `json:"path"`
	Name      string `json:"name"`
	Parent    string `json:"parent,omitempty"`
	Kind      string `json:"kind"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Signature string `json:"signature"`
}

// Reference is a line that uses a name.
type Reference struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Symbol string `json:"symbol"` // the definition around it
	Text   string `json:"text"`
}

// Symbols lists the definitions that pass a filter, those with exactly its
// Name first. Given refs, it lists the lines that use that name instead.
func Symbols(ctx context.Context, x *index.Index, filter index.Filter, refs string) (_ Answer, err error) {
	if filter, err = x.Resolve(filter); err != nil {
		return Answer{}, Invalid{err}
	}
	if refs != "" {
		return references(ctx, x, filter, refs)
	}
	symbols, err := x.Symbols(filter)
	exact, others := []Symbol{}, make([]Symbol, 0, len(symbols))
	for _, s := range symbols {
		row := Symbol{s.Path, s.Name, s.Parent, s.Kind, s.StartLine, s.EndLine, s.Signature}
		if s.Name == filter.Name {
			exact = append(exact, row)
		} else {
			others = append(others, row)
		}
	}
	return Answer{Symbols: append(exact, others...)}, err
}

func references(ctx context.Context, x *index.Index, filter index.Filter, name string) (Answer, error) {
	matches, err := x.References(ctx, name)
	rows := []Reference{}
	for _, m := range matches {
		if filter.MatchesFile(m.Path) && filter.MatchesKind(m.Enclosing) {
			rows = append(rows, Reference{m.Path, m.Line, Dotted(m.Enclosing.Parent, m.Enclosing.Name), m.Text})
		}
	}
	return Answer{References: rows}, err
}

// Dotted is a definition's name after its parent's, if it has one.
func Dotted(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}
