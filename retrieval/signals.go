package retrieval

import (
	"math"
	"slices"
)

// signal is one thing to measure about a file or a definition. Its name is
// its key in the weights, and what an explanation calls it.
type signal[T any] struct {
	name  string
	scale scale
	value func(*search, T) float64
}

type scale bool

const (
	absolute scale = false
	relative scale = true // divided by its best value among the query's candidates
)

// fileSignals decide which file a query is about.
var fileSignals = []signal[*candidate]{
	{"text", relative, (*search).likelihood},
	{"best definition", relative, func(s *search, c *candidate) float64 { return c.best(s.definitionText) }},
	{"title", relative, func(s *search, c *candidate) (sum float64) {
		for i, t := range s.terms {
			sum += t.in(inTitle) * c.gains[i]
		}
		return sum
	}},
	{"words found only here", relative, (*search).ownWords},
	{"defined name", relative, func(s *search, c *candidate) float64 {
		return c.best(func(d *definition) float64 { return d.nameFit * d.nameFit * s.nameWords(d) })
	}},
	{"exact name", absolute, func(s *search, c *candidate) (best float64) {
		for _, m := range c.mentioned {
			best = max(best, m.weight*math.Log(float64(2+m.EndLine-m.StartLine)))
		}
		return ratio(best, s.mass)
	}},
	{"file name", absolute, func(s *search, c *candidate) float64 { return s.fit(stemOf(c.Path)) }},
	// The fuller a folder of plug-ins, rules or commands, the more it is the name that tells one from the next.
	{"title in file name", absolute, func(s *search, c *candidate) float64 {
		return c.titleInName * math.Log(float64(s.filesIn[folderOf(c.Path)]))
	}},
	{"folder name", absolute, func(s *search, c *candidate) (sum float64) {
		for t := range (c.inFolder &^ c.inBase).all {
			sum += s.terms[t].weight * s.terms[t].pathIDF
		}
		return math.Log1p(sum)
	}},
	{"path named", absolute, func(_ *search, c *candidate) float64 { return c.pathNamed }},
	{"module named", absolute, func(_ *search, c *candidate) float64 { return c.moduleNamed }},
	{"in a stack", absolute, func(_ *search, c *candidate) float64 { return c.inStack }},
	{"inner frame", absolute, func(_ *search, c *candidate) float64 {
		return c.best(func(d *definition) float64 { return d.marked })
	}},
	{"its test matches", absolute, func(_ *search, c *candidate) float64 { return c.ownTest }},
	{"branches", absolute, func(_ *search, c *candidate) float64 { return math.Log1p(float64(c.Branches)) }},
	{"main language", absolute, func(s *search, c *candidate) float64 {
		return max(c.languageShare, one(c.notCode && s.wantsProse))
	}},
	{"test", absolute, func(s *search, c *candidate) float64 { return one(c.test && !s.wantsTests) }},
	{"docs or example", absolute, func(s *search, c *candidate) float64 { return one(c.sample && !s.wantsProse) }},
	{"not code", absolute, func(s *search, c *candidate) float64 { return one(c.notCode && !s.wantsProse) }},
}

// definitionSignals decide which part of a file it is about.
var definitionSignals = []signal[*definition]{
	{"text", relative, func(_ *search, d *definition) float64 {
		return math.Sqrt(d.withinFile(func(t *term) float64 { return t.weight }))
	}},
	{"title", relative, func(_ *search, d *definition) float64 {
		return d.withinFile(func(t *term) float64 { return t.in(inTitle) })
	}},
	{"quoted code", relative, func(_ *search, d *definition) float64 {
		return d.withinFile(func(t *term) float64 { return t.in(inQuotes) })
	}},
	{"name", relative, (*search).nameWords},
	{"whole name", absolute, func(_ *search, d *definition) float64 { return d.nameFit }},
	{"exact name", absolute, func(_ *search, d *definition) (best float64) {
		for _, m := range d.mentioned {
			best = max(best, one(m.codeLike)*math.Log1p(emphasis(m.count)))
		}
		return best
	}},
	{"owner's name", relative, func(s *search, d *definition) (sum float64) {
		for t := range d.inParent.all {
			sum += s.terms[t].weight * s.terms[t].nameIDF
		}
		return sum
	}},
	{"owner named", absolute, func(s *search, d *definition) float64 {
		if m := s.nameOf[d.Parent]; m != nil {
			return math.Log1p(emphasis(m.count))
		}
		return 0
	}},
	{"line named", absolute, func(_ *search, d *definition) float64 { return d.marked }},
	{"size", absolute, func(_ *search, d *definition) float64 {
		const termsPerLine = 5
		if isFunction(d.Symbol) {
			return math.Log1p(float64(d.EndLine - d.StartLine))
		}
		return math.Log1p(float64(d.length) / termsPerLine) // its own lines, without its members'
	}},
	{"no function", absolute, func(_ *search, d *definition) float64 { return one(!isFunction(d.Symbol)) }},
	{"outside definitions", absolute, func(_ *search, d *definition) float64 { return one(d.Name == "") }},
	{"test", absolute, func(s *search, d *definition) float64 { return one(isInlineTest(d.Symbol) && !s.wantsTests) }},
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
		if signal.scale == relative {
			for _, row := range rows {
				row[column] = ratio(row[column], best)
			}
		}
	}
	return rows
}

// likelihood is how much more often the file has the query's terms than the workspace does.
func (s *search) likelihood(c *candidate) (sum float64) {
	const smoothing = 300 // terms, so that a tiny file cannot win by one word
	for i, t := range s.terms {
		usual := 2 * float64(t.docs+1) / float64(s.x.Totals().Terms+1)
		sum += t.weight * math.Log1p(float64(c.counts[i])/float64(c.Length+smoothing)/usual)
	}
	return sum
}

// ownWords gives a file its share of each term among the candidates that are plain code.
func (s *search) ownWords(c *candidate) (sum float64) {
	for i, t := range s.terms {
		sum += one(c.role == role{}) * t.weight * ratio(c.gains[i], t.inCandidates)
	}
	return math.Sqrt(sum)
}

func (s *search) definitionText(d *definition) (sum float64) {
	for _, g := range d.gains {
		sum += g.term.weight * g.term.docIDF * g.value
	}
	return sum
}

func (s *search) nameWords(d *definition) (sum float64) {
	for t := range d.inName.all {
		sum += s.terms[t].weight * s.terms[t].nameIDF
	}
	return sum
}

// withinFile is BM25 with each term's rarity among the file's own definitions:
// the words that found the file say little about where in it to look.
func (d *definition) withinFile(weight func(*term) float64) (sum float64) {
	for _, g := range d.gains {
		sum += weight(g.term) * d.file.rarity[g.term.position] * g.value
	}
	return sum
}

func (c *candidate) best(value func(*definition) float64) (best float64) {
	for _, d := range c.definitions {
		best = max(best, value(d))
	}
	return best
}

// fit is the share of a name's parts that the query has.
func (s *search) fit(name string) float64 {
	parts := termsOf(asIdentifier(name))
	if len(parts) > 1 {
		if s.termOf[parts[len(parts)-1]] != nil {
			return 1
		}
		parts = parts[:len(parts)-1]
	}
	found := 0.0
	for _, part := range parts {
		found += one(s.termOf[part] != nil)
	}
	return ratio(found, float64(len(parts)))
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// ratio is a over b, and zero where b is.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
