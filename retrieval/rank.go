package retrieval

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// withinFile is what a point between two definitions of a file is worth between files.
	withinFile = 0.6
	// crowding holds back a file's further hits for a short query, which one
	// more file serves better than one more definition from the same.
	crowding = 4.0
)

// rank orders the candidates' definitions. A file's best one takes the file's
// score, so that files come in their own order, and the others fall behind it.
func (s *search) rank() []*definition {
	s.fileWeights, s.definitionWeights = builtInWeights().blend(s.brevity)
	var ranked []*definition
	for _, c := range s.candidates {
		for _, d := range c.definitions {
			d.score = withinFile*dot(s.definitionWeights, d.values) + s.ruleScore(d)
		}
		slices.SortStableFunc(c.definitions, func(a, b *definition) int { return cmp.Compare(b.score, a.score) })
		offset := dot(s.fileWeights, c.values) - withinFile*dot(s.definitionWeights, c.definitions[0].values)
		for place, d := range c.definitions {
			d.place = place
			d.score += offset - s.crowded(d)
		}
		ranked = append(ranked, c.definitions...)
	}
	slices.SortFunc(ranked, func(a, b *definition) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.file.number, b.file.number), cmp.Compare(a.place, b.place))
	})
	return ranked
}

func (s *search) crowded(d *definition) float64 {
	return crowding * s.brevity * math.Log1p(float64(d.place))
}

// explain splits a score into its parts.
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
	for i, signal := range definitionSignals {
		add(signal.name+" against the file's best", withinFile*s.definitionWeights[i]*(d.values[i]-d.file.definitions[0].values[i]))
	}
	s.applyRules(d, add)
	add("not first in its file", -s.crowded(d))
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
