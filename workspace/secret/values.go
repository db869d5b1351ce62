package secret

import (
	"bytes"
	"encoding/binary"
)

// valueSet finds any of many values in one pass. It hashes four bytes at a
// stride short enough to land inside every value, and looks closer on a hit.
type valueSet struct {
	stride int
	filter [1 << 10]uint64
	byGram map[uint32][]anchor
}

// anchor is a value and the offset of four of its bytes.
type anchor struct {
	value  []byte
	offset int
}

// newValueSet takes values of at least four bytes.
func newValueSet(values []string) *valueSet {
	set := &valueSet{stride: 16, byGram: map[uint32][]anchor{}}
	for _, value := range values {
		set.stride = min(set.stride, len(value)-3)
	}
	for _, text := range values {
		value := []byte(text)
		// The end of a value is used, as its start is often a common prefix.
		for offset := len(value) - 3 - set.stride; offset <= len(value)-4; offset++ {
			gram := binary.LittleEndian.Uint32(value[offset:])
			set.filter[slot(gram)/64] |= 1 << (slot(gram) % 64)
			set.byGram[gram] = append(set.byGram[gram], anchor{value, offset})
		}
	}
	return set
}

func slot(gram uint32) uint32 { return gram * 2654435761 >> 16 }

// find appends the places of the values in text to spans.
func (s *valueSet) find(text []byte, spans []span) []span {
	if len(s.byGram) == 0 {
		return spans
	}
	for i, stride := 0, s.stride; i+4 <= len(text); i += stride {
		gram := binary.LittleEndian.Uint32(text[i:])
		if s.filter[slot(gram)/64]&(1<<(slot(gram)%64)) == 0 {
			continue
		}
		for _, a := range s.byGram[gram] {
			if from := i - a.offset; from >= 0 && bytes.HasPrefix(text[from:], a.value) {
				spans = append(spans, span{from, from + len(a.value)})
			}
		}
	}
	return spans
}

// namedValue is a password too ordinary to mask everywhere, such as "postgres".
type namedValue struct{ name, value string }

// find appends the places where text gives the name this value, as in the
// output of env or cat.
func (n namedValue) find(text []byte, spans []span) []span {
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte(n.name))
		if i < 0 {
			return spans
		}
		at += i + len(n.name)
		rest := bytes.TrimLeft(text[at:], `=:"' `)
		from, to := len(text)-len(rest), len(text)-len(rest)+len(n.value)
		if bytes.ContainsAny(text[at:from], "=:") && bytes.HasPrefix(rest, []byte(n.value)) && (to == len(text) || !isWordByte(text[to])) {
			spans = append(spans, span{from, to})
		}
	}
}
