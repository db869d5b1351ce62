package retrieval

import (
	"math/bits"
	"unicode/utf8"

	"darn/index/terms"
)

// termSet holds positions in the query's terms.
type termSet uint64

func (set termSet) all(yield func(term int) bool) {
	for set != 0 && yield(bits.TrailingZeros64(uint64(set))) {
		set &= set - 1
	}
}

// spotter finds a query's terms in text that has no postings: paths, names and single lines.
type spotter struct {
	positionOf map[string]int
	// starts has the terms' first three letters, five bits each. Most text has
	// none of them, and is not worth splitting into terms.
	starts [1 << 15]bool
}

func newSpotter(wanted []*term) *spotter {
	sp := &spotter{positionOf: make(map[string]int, len(wanted))}
	for i, t := range wanted {
		sp.positionOf[t.text], t.position = i, i
		for third := range byte(32) {
			if len(t.text) == 2 || t.text[2]&31 == third {
				sp.starts[shift(shift(shift(0, t.text[0]), t.text[1]), third)] = true
			}
		}
	}
	return sp
}

func (sp *spotter) termsIn(text string) (set termSet) {
	if sp.mayHold(text) {
		terms.Each([]byte(text), func(term []byte) {
			if at, ok := sp.positionOf[string(term)]; ok {
				set |= 1 << at
			}
		})
	}
	return set
}

func (sp *spotter) mayHold(text string) bool {
	letters := uint16(0)
	for i := range len(text) {
		if text[i] == '_' {
			continue
		}
		if letters = shift(letters, text[i]); sp.starts[letters] || text[i] >= utf8.RuneSelf {
			return true
		}
	}
	return sp.starts[shift(letters, 0)]
}

// shift keeps the last three letters, whatever their case.
func shift(letters uint16, next byte) uint16 { return (letters<<5 | uint16(next&31)) & (1<<15 - 1) }
