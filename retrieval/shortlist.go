package retrieval

import (
	"cmp"
	"math"
	"slices"

	"darn/index"
	"darn/index/syntax"
)

// shortlistFiles is how many files are examined closely, unless more hits are asked for.
const shortlistFiles = 60

// candidate is a file on the shortlist.
type candidate struct {
	index.File
	*evidence
	role
	number      int
	rough       float64 // the score that put it here
	docs        []index.Doc
	definitions []*definition // those that have anything to do with the query
	values      []float64     // by file signal

	// By term: how often it occurs, its BM25, and its rarity among the documents.
	counts        []int
	gains, rarity []float64

	titleInName, ownTest, languageShare float64
}

// definition is one of a candidate's documents, or a symbol too small to be one.
type definition struct {
	syntax.Symbol
	file   *candidate
	length int
	gains  []gain

	inName, inParent termSet
	nameFit          float64 // the share of its name that the query has

	mentioned       []mentioned
	marked          float64 // the strongest mark in it
	frame, coverage float64 // from a failing run

	values []float64 // by definition signal
	score  float64
	place  int // in its file
}

// gain is a term's BM25 in a definition, before the term's rarity.
type gain struct {
	term  *term
	value float64
}

// shortlist keeps the files that a rough sum of the evidence likes best.
func (s *search) shortlist() error {
	var top evidence
	for i := range s.evidence {
		e := &s.evidence[i]
		top.text, top.names = max(top.text, e.text), max(top.names, e.names)
		top.path, top.symbols = max(top.path, e.path), max(top.symbols, e.symbols)
	}
	rough := make([]float64, len(s.files))
	var found []int
	for file := range s.evidence {
		e := &s.evidence[file]
		score := ratio(e.text, top.text) + 0.4*ratio(e.names, top.names) + 0.3*ratio(e.path, top.path) +
			0.4*ratio(e.symbols, top.symbols) + e.pathNamed + 0.3*e.moduleNamed + 0.6*e.inStack + 10*e.suspicion
		if score > 0 && !e.excluded {
			rough[file], found = score, append(found, file)
		}
	}
	slices.SortFunc(found, func(a, b int) int { return cmp.Or(cmp.Compare(rough[b], rough[a]), cmp.Compare(a, b)) })
	size := max(shortlistFiles, min(s.Limit, len(found))/2)
	s.testMatch = map[string]float64{}
	// Telling a file's role is too slow to do for all, and few from far down could come up.
	for place, file := range found {
		if e := &s.evidence[file]; place < 10*size || e.outright {
			c := &candidate{File: s.files[file], evidence: e, role: roleOf(s.files[file]), number: file}
			c.rough = rough[file] * s.discount(c.role) * (1 + 0.03*math.Log1p(float64(c.Branches)))
			s.candidates = append(s.candidates, c)
			if c.test {
				subject := subjectOf(c.Path)
				s.testMatch[subject] = max(s.testMatch[subject], rough[file]/rough[found[0]])
			}
		}
	}
	slices.SortStableFunc(s.candidates, func(a, b *candidate) int { return cmp.Compare(b.rough, a.rough) })
	place := 0
	s.candidates = slices.DeleteFunc(s.candidates, func(c *candidate) bool {
		place++
		return place > size && !c.outright
	})
	s.openCandidates()
	return nil
}

// openCandidates shares the postings and the other evidence out among the
// candidates' definitions.
func (s *search) openCandidates() {
	byFile := make([]*candidate, len(s.files))
	for _, c := range s.candidates {
		byFile[c.number] = c
		c.docs = s.x.Docs(c.number)
		c.definitions = make([]*definition, len(c.docs))
		c.counts, c.gains, c.rarity = make([]int, len(s.terms)), make([]float64, len(s.terms)), make([]float64, len(s.terms))
	}
	meanLength := ratio(float64(s.x.Totals().Terms), float64(s.x.Totals().Docs))
	for i, t := range s.terms {
		elsewhere := func(p posting) bool { return byFile[p.file] == nil }
		t.inBody, t.inNames = slices.DeleteFunc(t.inBody, elsewhere), slices.DeleteFunc(t.inNames, elsewhere)
		for _, p := range t.inBody {
			c := byFile[p.file]
			c.counts[i] += int(p.count)
			c.rarity[i]++ // the documents that hold it, for now
			d := c.definition(int(p.doc))
			d.gains = append(d.gains, gain{t, saturate(int(p.count), 1.2, float64(d.length)/meanLength)})
		}
		for _, p := range t.inNames {
			byFile[p.file].definition(int(p.doc)).inName |= 1 << i
		}
	}
	for _, c := range s.candidates {
		for i, t := range s.terms {
			c.gains[i], c.rarity[i] = s.fileGain(t, c.number, c.counts[i]), idf(int(c.rarity[i]), float64(len(c.docs)+3))
		}
		s.complete(c)
	}
	s.candidates = slices.DeleteFunc(s.candidates, func(c *candidate) bool { return len(c.definitions) == 0 })
}

// complete adds the definitions that are named or pointed at, and drops the rest.
func (s *search) complete(c *candidate) {
	for _, m := range c.marks {
		d := c.definitionAt(m.line)
		d.marked = max(d.marked, m.strength)
	}
	s.markFailure(c)
	for _, m := range c.mentioned {
		d := s.definitionOf(c, m.Symbol)
		d.mentioned = append(d.mentioned, m)
	}
	if s.Kind != "" {
		symbols, _ := s.x.Symbols(index.Filter{Kind: s.Kind, Path: c.Path}) // applyFilter has read them already
		for _, symbol := range symbols {
			if symbol.Path == c.Path && s.termsIn(symbol.Signature) != 0 {
				s.definitionOf(c, symbol.Symbol)
			}
		}
	}
	// Where only the path matches, any of the file's definitions may be meant.
	if c.pathNamed > 0 || !slices.ContainsFunc(c.definitions, func(d *definition) bool { return d != nil }) {
		for doc := range c.docs {
			c.definition(doc)
		}
	}
	c.definitions = slices.DeleteFunc(c.definitions, func(d *definition) bool {
		return d == nil || !s.filter.MatchesKind(d.Symbol)
	})
	for _, d := range c.definitions {
		if d.inParent = s.termsIn(d.Parent); d.inName != 0 {
			d.nameFit = s.fit(d.Name)
		}
	}
}

func (c *candidate) definition(doc int) *definition {
	if c.definitions[doc] == nil {
		c.definitions[doc] = &definition{Symbol: c.docs[doc].Symbol, file: c, length: c.docs[doc].Length}
	}
	return c.definitions[doc]
}

func (c *candidate) definitionAt(line int) *definition { return c.definition(docAt(c.docs, line)) }

// docAt finds the innermost document around a line.
func docAt(docs []index.Doc, line int) int {
	for doc, d := range slices.Backward(docs) {
		if d.Symbol.DocLine <= line && line <= d.Symbol.EndLine {
			return doc
		}
	}
	return 0
}

func (s *search) definitionOf(c *candidate, symbol syntax.Symbol) *definition {
	if doc := slices.IndexFunc(c.docs, func(d index.Doc) bool { return d.Symbol == symbol }); doc >= 0 {
		return c.definition(doc)
	}
	for _, d := range c.definitions[len(c.docs):] {
		if d.Symbol == symbol {
			return d
		}
	}
	d := &definition{Symbol: symbol, file: c, length: 4, inName: s.termsIn(symbol.Name)}
	for t := range s.termsIn(symbol.Signature).all {
		d.gains = append(d.gains, gain{s.terms[t], saturate(1, 1.2, 0)})
	}
	c.definitions = append(c.definitions, d)
	return d
}
