// Package retrieval ranks a workspace's definitions for a query, a task or a
// failing run, and packs the best into a budget of tokens. It needs no model:
// a score is a weighted sum of signals, and each hit says which ones counted.
package retrieval

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"darn/index"
	"darn/index/syntax"
	"darn/workspace"
)

// Query is what to find. Text may be a name, a few words, a question, a bug
// report or a program's output.
type Query struct {
	Text                 string
	Path, Language, Kind string // as in index.Filter
	Limit                int    // the most hits; 50 if zero

	// What a failing run showed, if there was one.
	Frames   []Line   // the stack, or a compiler's places, innermost last
	Suspects []Line   // what the failing tests ran, scored by coverage
	Tests    []string // the failing tests' names
}

// Line is a place in the workspace.
type Line struct {
	Path  string
	Line  int
	Score float64
}

// Hit is a definition, or a run of lines outside any, which has no Name.
type Hit struct {
	Path string
	syntax.Symbol
	// Score compares the hits of one search. One point more is about e times as likely.
	Score float64
	// Signals are the parts of Score, the largest first.
	Signals []Signal

	from *search // lets Pack and Excerpt see what was asked
}

// Signal is one reason for a hit's rank.
type Signal struct {
	Name string `json:"name"`
	// Share is its part of the score. The shares in favour add up to one, and
	// those that count against the hit are negative.
	Share float64 `json:"share"`
}

// search is one query while it is being answered.
type search struct {
	Query
	x      *index.Index
	files  []index.File
	filter index.Filter
	*request

	positionOf            map[string]int // of each term that is looked up
	fileCount, meanLength float64        // of the files that pass the filters

	evidence   []evidence // by file number
	rough      []float64  // likewise
	candidates []*candidate
	named      []Hit             // the best hit in each file that the query names outright
	failing    []Hit             // the failing tests
	suspects   map[string][]Line // by path, the best scoring 1

	fileWeights, definitionWeights []float64
}

// Search returns the best hits, best first. Equal scores go by path and line.
func Search(ctx context.Context, x *index.Index, ws *workspace.Workspace, q Query) ([]Hit, error) {
	s, err := examine(ctx, x, ws, q)
	if err != nil {
		return nil, err
	}
	ranked := s.rank(builtInWeights())
	limit := cmp.Or(max(q.Limit, 0), 50)
	source := newSources(ws)
	var hits []Hit
	for i, d := range ranked {
		named := d.file.outright && d.place == 0
		if i >= limit && !named {
			continue
		}
		hit := s.hit(d, source)
		if named {
			s.named = append(s.named, hit)
		}
		if i < limit {
			hits = append(hits, hit)
		}
	}
	return hits, nil
}

// examine finds the candidates and measures their signals.
func examine(ctx context.Context, x *index.Index, ws *workspace.Workspace, q Query) (*search, error) {
	s := &search{Query: q, x: x, files: x.Files(), filter: index.Filter{Path: q.Path, Language: q.Language, Kind: q.Kind}}
	s.evidence = make([]evidence, len(s.files))
	s.request = readRequest(q.Text)
	for _, step := range []func() error{
		s.applyFilter,
		s.locate,
		func() error { return s.readFailure(ws) },
		s.matchTerms,
		s.matchNames,
		s.matchPaths,
		s.shortlist,
		s.relate,
	} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return nil, err
		}
	}
	s.measure()
	return s, nil
}

// rank orders the candidates' definitions. A file's best one takes the file's
// score, so that files come in their own order, and the others fall behind it.
func (s *search) rank(table Weights) []*definition {
	s.fileWeights, s.definitionWeights = table.blend(s.brevity)
	var ranked []*definition
	for _, c := range s.candidates {
		for _, d := range c.definitions {
			d.own = dot(s.definitionWeights, d.values) + s.failureScore(d)
		}
		slices.SortStableFunc(c.definitions, func(a, b *definition) int { return cmp.Compare(b.own, a.own) })
		best := c.definitions[0]
		score := dot(s.fileWeights, c.values) + s.failureScore(best)
		for place, d := range c.definitions {
			d.place = place
			d.score = score - s.lag(d)
		}
		ranked = append(ranked, c.definitions...)
	}
	slices.SortFunc(ranked, func(a, b *definition) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(a.file.number, b.file.number), cmp.Compare(a.place, b.place))
	})
	return ranked
}

// lag is how far a definition falls behind the best one in its file. Someone
// who types a few words is better served by one more file than by one more
// definition from the same.
func (s *search) lag(d *definition) float64 {
	const crowding = 2.0
	return d.file.definitions[0].own - d.own + crowding*s.brevity*math.Log1p(float64(d.place))
}

func (s *search) hit(d *definition, source *sources) Hit {
	hit := Hit{Path: d.file.Path, Symbol: d.Symbol, Score: d.score, Signals: s.explain(d), from: s}
	if d.Name == "" && len(d.file.docs) > 1 && d.file.docs[1].Symbol.Name != "" {
		hit.Symbol = bestGap(hit, d.file.docs, source.lines(hit.Path))
	}
	return hit
}

func (s *search) explain(d *definition) []Signal {
	var parts []Signal
	add := func(name string, points float64) {
		if at := slices.IndexFunc(parts, func(p Signal) bool { return p.Name == name }); at >= 0 {
			parts[at].Share += points
		} else {
			parts = append(parts, Signal{name, points})
		}
	}
	for i, signal := range fileSignals {
		add(signal.name, s.fileWeights[i]*d.file.values[i])
	}
	s.failureSignals(d, add)
	best := d.file.definitions[0]
	add("better in this file", s.failureScore(best)-s.failureScore(d)-s.lag(d))
	favour := 0.0
	for _, part := range parts {
		favour += max(part.Share, 0)
	}
	for i := range parts {
		parts[i].Share /= cmp.Or(favour, 1)
	}
	parts = slices.DeleteFunc(parts, func(p Signal) bool { return math.Abs(p.Share) < 1e-9 })
	slices.SortFunc(parts, func(a, b Signal) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), strings.Compare(a.Name, b.Name))
	})
	return parts
}
