package index

import (
	"bytes"
	"slices"

	"darn/index/syntax"
	"darn/index/terms"
)

// chunkLines is the length of a document in a file without symbols.
const chunkLines = 60

// layout is a file cut into documents. Every line is in exactly one.
type layout struct {
	parts           []part
	lines, branches int
}

// part is a document while it is being indexed.
type part struct {
	symbol     int // its position among the file's symbols, or -1
	start, end int // lines, if it has no symbol
	texts      [][]byte
	length     int
}

// outline cuts each definition down to its signature, and drops other text.
func (l *layout) outline(symbols []syntax.Symbol) {
	if len(symbols) == 0 {
		l.parts = l.parts[:1]
		l.parts[0].end = l.lines
	}
	for i := range l.parts {
		p := &l.parts[i]
		if p.texts = p.texts[:0]; p.symbol >= 0 {
			p.texts = append(p.texts, []byte(symbols[p.symbol].Signature))
		}
	}
}

// splitter cuts files up. Each layout is valid until the next.
type splitter struct {
	layout
	starts []int // where each line starts, and the last one ends
	owners []int // each line's part
}

func (s *splitter) split(text []byte, symbols []syntax.Symbol) layout {
	s.findLines(text)
	s.parts = s.parts[:0]
	if len(symbols) == 0 {
		for start := 0; start == 0 || start < s.lines; start += chunkLines {
			end := min(start+chunkLines, s.lines)
			p := s.newPart(-1)
			p.start, p.end, p.texts = start+1, max(end, 1), append(p.texts, text[s.starts[start]:s.starts[end]])
		}
		return s.layout
	}
	remainder := s.newPart(-1)
	remainder.start, remainder.end = 1, s.lines
	s.assignLines(symbols)
	for line := 0; line < s.lines; {
		first, p := line, &s.parts[s.owners[line]]
		for line < s.lines && s.owners[line] == s.owners[first] {
			line++
		}
		p.texts = append(p.texts, text[s.starts[first]:s.starts[line]])
	}
	s.parts = slices.DeleteFunc(s.parts, func(p part) bool {
		return len(p.texts) == 0 && p.symbol >= 0 && isMinor(symbols[p.symbol])
	})
	return s.layout
}

func (s *splitter) findLines(text []byte) {
	s.starts, s.branches = append(s.starts[:0], 0), 0
	for line := range bytes.Lines(text) {
		s.starts = append(s.starts, s.starts[len(s.starts)-1]+len(line))
		if isBranch(line) {
			s.branches++
		}
	}
	s.lines = len(s.starts) - 1
}

// assignLines gives each line to the innermost definition around it. A minor
// one gets only lines that would otherwise go to the file's remainder.
func (s *splitter) assignLines(symbols []syntax.Symbol) {
	const minorLines = 3 // a shorter constant or variable is too little to rank
	s.owners = slices.Grow(s.owners[:0], s.lines)[:s.lines]
	clear(s.owners)
	for i, symbol := range symbols {
		minor := isMinor(symbol)
		if minor && symbol.Kind != "route" && symbol.EndLine-symbol.StartLine+1 < minorLines {
			continue
		}
		s.newPart(i)
		for line := max(symbol.DocLine, 1) - 1; line < min(symbol.EndLine, s.lines); line++ {
			if !minor || s.owners[line] == 0 {
				s.owners[line] = len(s.parts) - 1
			}
		}
	}
}

// newPart reuses the room of an earlier file's part.
func (s *splitter) newPart(symbol int) *part {
	s.parts = slices.Grow(s.parts, 1)[:len(s.parts)+1]
	p := &s.parts[len(s.parts)-1]
	*p = part{symbol: symbol, texts: p.texts[:0]}
	return p
}

func isMinor(symbol syntax.Symbol) bool {
	return symbol.Kind == "constant" || symbol.Kind == "variable" || symbol.Kind == "field" || symbol.Kind == "route"
}

func isBranch(line []byte) bool {
	start := 0
	for start < len(line) && (line[start] == '\t' || line[start] == ' ' || line[start] == '}') {
		start++
	}
	end := start
	for end < len(line) && 'a' <= line[end] && line[end] <= 'z' {
		end++
	}
	switch string(line[start:end]) {
	case "if", "elif", "elsif", "else", "unless", "for", "foreach", "while", "case", "when", "catch", "except", "rescue":
		return end == len(line) || !terms.IsWordRune(rune(line[end]))
	}
	return false
}
