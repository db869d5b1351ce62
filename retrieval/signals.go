package retrieval

import (
	"math"
	"slices"

	"darn/index/syntax"
)

// signal is one thing to measure about a file or a definition. A relative one
// is divided by its best value among the query's candidates.
type signal[T any] struct {
	name     string
	relative bool
	value    func(*search, T) float64
}

var fileSignals = []signal[*candidate]{
	{"text", true, func(_ *search, c *candidate) float64 { return c.text }},
	{"best definition", true, func(s *search, c *candidate) (best float64) {
		for _, d := range c.definitions {
			best = max(best, s.definitionText(d))
		}
		return best
	}},
	{"path", true, func(_ *search, c *candidate) float64 { return c.path }},
	{"defined names", true, func(_ *search, c *candidate) float64 { return c.names }},
	{"exact names", true, func(_ *search, c *candidate) float64 { return c.symbols }},
	{"path named", false, func(_ *search, c *candidate) float64 { return c.pathNamed }},
	{"module named", false, func(_ *search, c *candidate) float64 { return c.moduleNamed }},
	{"in a stack", false, func(_ *search, c *candidate) float64 { return c.inStack }},
	{"innermost frame", false, func(_ *search, c *candidate) (best float64) {
		for _, m := range c.marks {
			best = max(best, m.strength)
		}
		return best
	}},
	{"branches", false, func(_ *search, c *candidate) float64 { return math.Log1p(float64(c.Branches)) }},
	{"test", false, func(_ *search, c *candidate) float64 { return one(c.test) }},
	{"sample", false, func(_ *search, c *candidate) float64 { return one(c.sample) }},
	{"borrowed", false, func(_ *search, c *candidate) float64 { return one(c.borrowed) }},
	{"not code", false, func(_ *search, c *candidate) float64 { return one(c.notCode) }},
}

var definitionSignals = []signal[*definition]{
	{"text", true, (*search).definitionText},
	{"name", true, func(s *search, d *definition) (sum float64) {
		for t := range d.inName.all {
			sum += s.terms[t].weight * s.terms[t].nameIDF
		}
		return sum
	}},
	{"exact name", true, func(_ *search, d *definition) (sum float64) {
		for _, m := range d.mentioned {
			sum += m.weight
		}
		return sum
	}},
	{"pointed at", false, func(_ *search, d *definition) float64 { return d.marked }},
	{"size", false, func(_ *search, d *definition) float64 { return math.Log1p(float64(d.length)) }},
	{"outside definitions", false, func(_ *search, d *definition) float64 { return one(d.Name == "") }},
	{"type", false, func(_ *search, d *definition) float64 { return one(d.Name != "" && !isFunction(d.Symbol)) }},
}

// measure fills in the values of every signal.
func (s *search) measure() {
	var definitions []*definition
	for i, values := range measure(s, fileSignals, s.candidates) {
		s.candidates[i].values = values
		definitions = append(definitions, s.candidates[i].definitions...)
	}
	for i, values := range measure(s, definitionSignals, definitions) {
		definitions[i].values = values
	}
}

func measure[T any](s *search, signals []signal[T], items []T) [][]float64 {
	rows := slices.Collect(slices.Chunk(make([]float64, len(items)*len(signals)), len(signals)))
	for column, signal := range signals {
		best := 0.0
		for i, item := range items {
			rows[i][column] = signal.value(s, item)
			best = max(best, rows[i][column])
		}
		if signal.relative && best > 0 {
			for _, row := range rows {
				row[column] /= best
			}
		}
	}
	return rows
}

func (s *search) definitionText(d *definition) (sum float64) {
	for _, g := range d.gains {
		sum += s.terms[g.term].weight * s.terms[g.term].docIDF * g.value
	}
	return sum
}

func (s *search) relate() error { return nil }

func isFunction(s syntax.Symbol) bool {
	return s.Kind == "function" || s.Kind == "method" || s.Kind == "component" || s.Kind == "property"
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
