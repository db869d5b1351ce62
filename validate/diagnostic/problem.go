package diagnostic

import (
	"fmt"
	"slices"
	"strings"
)

const (
	headLines = 12
	tailLines = 6
	maxPlaces = 60
	maxText   = 400 // bytes of one kept line, path or name
)

// Problem is one failing test or one compiler or linter message.
type Problem struct {
	Test   string  // empty if it belongs to no single test
	Places []Place // innermost last

	head, tail []string
	cut        int
	inStack    bool // its message is over
}

// Place is a path as the tool printed it, and a line.
type Place struct {
	Path string
	Line int
}

// Text returns the message's first and last lines, with the cut between them marked.
func (p *Problem) Text() []string {
	if p.cut == 0 {
		return slices.Concat(p.head, p.tail)
	}
	return slices.Concat(p.head, []string{fmt.Sprintf("[%d lines cut]", p.cut)}, p.tail)
}

// say adds a line to the message, unless it is blank.
func (p *Problem) say(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	text = clip(strings.TrimRight(text, " \t"))
	switch {
	case len(p.head) < headLines:
		p.head = append(p.head, text)
	case len(p.tail) < tailLines:
		p.tail = append(p.tail, text)
	default:
		p.tail = append(p.tail[1:], text)
		p.cut++
	}
}

func (p *Problem) silent() bool { return len(p.head) == 0 }

func (p *Problem) forgetText() { p.head, p.tail, p.cut = nil, nil, 0 }

// callee adds a place inside those so far, for stacks that print the innermost frame last.
func (p *Problem) callee(path string, line int) {
	if place, ok := p.room(path, line); ok {
		p.Places = append(p.Places, place)
	}
}

// caller adds a place outside those so far, for stacks that print the innermost frame first.
func (p *Problem) caller(path string, line int) {
	if place, ok := p.room(path, line); ok {
		p.Places = slices.Insert(p.Places, 0, place)
	}
}

// room makes room for a place that is worth keeping. Both ends of a deep
// stack matter, so the middle gives way.
func (p *Problem) room(path string, line int) (Place, bool) {
	if IsDependency(path) {
		return Place{}, false
	}
	place := Place{clip(path), line}
	p.Places = slices.DeleteFunc(p.Places, func(old Place) bool { return old == place })
	if len(p.Places) >= maxPlaces {
		p.Places = slices.Delete(p.Places, maxPlaces/2, maxPlaces/2+1)
	}
	return place, true
}

func (p *Problem) brief() Problem {
	return Problem{
		Test:   p.Test,
		Places: slices.Clone(p.Places[max(len(p.Places)-1, 0):]),
		head:   slices.Clone(p.head[:min(len(p.head), 1)]),
	}
}

// IsDependency reports whether a path lies in an installed package or in the runtime.
func IsDependency(path string) bool {
	return strings.Contains(path, "node_modules/") || strings.Contains(path, "site-packages/") ||
		hasPrefix(path, "node:", "<")
}

// clip bounds text, and copies it so that it does not hold a long line in memory.
func clip(text string) string {
	if len(text) <= maxText {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:maxText-100]+"[...]"+text[len(text)-95:], "")
}
