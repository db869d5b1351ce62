// Package retrieval ranks a workspace's definitions for a query, a task or a
// failing run, and packs the best into a budget of tokens. It needs no model:
// a score is a weighted sum of signals, and each hit says which ones counted.
package retrieval

import (
	"cmp"
	"context"
	"slices"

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

	*spotter
	mass                  float64        // the terms' weights times their rarity
	fileCount, meanLength float64        // of the files that pass the filters
	filesIn               map[string]int // by folder

	evidence   []evidence         // by file number
	testMatch  map[string]float64 // how well the tests of a subject match
	suspects   map[string][]Line  // by path, the best scoring 1
	candidates []*candidate
	named      []Hit // the best hit in each file that the query names outright
	failing    []Hit // the failing tests

	fileWeights, definitionWeights []float64
}

// Search returns the best hits, best first. Equal scores go by path and line.
func Search(ctx context.Context, x *index.Index, ws *workspace.Workspace, q Query) ([]Hit, error) {
	s, err := examine(ctx, x, ws, q)
	if err != nil {
		return nil, err
	}
	ranked := s.rank()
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
		if i < limit && !slices.ContainsFunc(hits, hit.IsSame) {
			hits = append(hits, hit)
		}
	}
	return hits, nil
}

// IsSame reports whether two hits are one piece of code.
func (h Hit) IsSame(other Hit) bool {
	return h.StartLine == other.StartLine && h.EndLine == other.EndLine && h.Name == other.Name && h.Path == other.Path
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
	} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return nil, err
		}
	}
	s.relate()
	s.measure()
	return s, nil
}

func (s *search) hit(d *definition, source *sources) Hit {
	hit := Hit{Path: d.file.Path, Symbol: d.Symbol, Score: d.score, Signals: s.explain(d), from: s}
	if d.Name == "" && len(d.file.docs) > 1 && d.file.docs[1].Symbol.Name != "" {
		hit.Symbol = bestGap(hit, d.file.docs, source.lines(hit.Path))
	}
	return hit
}
