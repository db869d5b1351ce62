package coder

import (
	"slices"
	"strings"

	"darn/index/syntax"
)

// How likely each kind of splice is to mend a slip, beside one operator or number for another.
const (
	insertion  = 1.0
	nameSwap   = 0.3 // a model cannot know which name is meant, so its surprise says less
	removal    = 0.4 // of one unit; a longer one is likelier to drop behaviour
	exchange   = 0.2
	repetition = 0.3 // the same swap again, to the line's end
	extension  = 0.5
	rewrite    = 0.05
	unlikeSwap = 0.02
)

// splicer fits what a model wrote, from some point in a line, to the rest of that line.
type splicer struct {
	code, comment string // the line's two parts
	units         []unit
	names         *vocabulary
	parses        func(line string) bool
	found         map[string]float64 // new lines, with their odds
}

func newSplicer(path string, file []string, all []*definition, within *definition, at int) *splicer {
	s := &splicer{found: map[string]float64{}, names: newVocabulary(file, within.span, at)}
	s.units = lex(file[at], syntax.Language(path))
	s.code = spell(s.units)
	s.comment = file[at][len(s.code):]

	// Parsing the file for every splice would cost more than the model does.
	lines := slices.Clone(file)
	for _, d := range flatten(all) {
		if (d.Kind == "function" || d.Kind == "method" || d.Kind == "class") && (d.end <= within.start || d.start >= within.end) {
			clear(lines[d.doc:d.end])
		}
	}
	before, after := joinLines(lines[:at]), "\n"+joinLines(lines[at+1:])
	problems := func(line string) int { return len(syntax.Errors(path, []byte(before+line+after))) }
	usual := problems(s.code)
	s.parses = func(line string) bool { return problems(line) <= usual }
	return s
}

// splice fits in the first unit at which text leaves the line: in place of the line's
// own, before it, or as a later one that is due now. It returns false where the model
// would have to write on.
func (s *splicer) splice(text string, odds float64) (done bool) {
	text, _, ended := strings.Cut(text, "\n")
	written := lexBegun(text)
	at := s.departure(written)
	head, tail := s.units[:at], s.units[at:]
	if at == len(written) {
		if ended && len(tail) > 0 {
			s.add(odds*removal/float64(len(tail)), head)
		}
		return ended || strings.HasPrefix(s.code, text) || !strings.HasSuffix(text, " ") // a number would follow
	}
	own := written[at]
	switch {
	case own.isComment():
		return true
	case strings.HasPrefix(s.code, text) && (own.kind == quoted || own.kind == word && s.nextCut(0, len(text)) == len(text)):
		return true // the beginning of the line's own unit, and the next question is how it goes on
	case len(tail) == 0:
		return false
	case own.isKeyword() || own.isPrefix() && (at == 0 || head[at-1].wantsOperand()):
		done = s.add(odds*insertion, head, own.before(tail))
	}
	for i, other := range s.spellings(own, at) {
		if i == 1 && s.names.uses[own.text] > 0 {
			odds /= 8 // the token is a name in itself
		}
		done = s.bringForward(other, at, odds) || done
		other.space = tail[0].space
		fit := s.fit(other, at)
		done = s.add(odds*fit, head, []unit{other}, tail[1:]) && fit >= nameSwap || done
		s.add(odds*fit*repetition, head, replaceAll(tail, tail[0].text, other.text))
	}
	return done || strings.HasPrefix(s.code, text)
}

// bringForward takes a unit that comes later in the line as a sign that the line says
// too much, or has two things in the wrong order.
func (s *splicer) bringForward(own unit, at int, odds float64) bool {
	for i := at + 1; i < len(s.units); i++ {
		if s.units[i].text != own.text {
			continue
		}
		if own.kind == s.units[at].kind && own.kind != punctuation && own.kind != operator && roleAt(s.units, i) == roleAt(s.units, at) {
			exchanged := slices.Clone(s.units)
			exchanged[at].text, exchanged[i].text = own.text, s.units[at].text
			s.add(odds*exchange, exchanged)
		}
		if s.add(odds*removal/float64(i-at), s.units[:at], []unit{own}, s.units[i+1:]) {
			return true
		}
	}
	return false
}

// spellings completes a unit that may be only the first token of a name or a string.
func (s *splicer) spellings(own unit, at int) []unit {
	if own.kind == quoted && own.isOpen() {
		if len(own.text) == 1 || len(s.units[at].text) > shortString {
			return nil
		}
		own.text += own.text[:1]
	}
	all := []unit{own}
	if own.kind == word && !own.isKeyword() && !strings.HasPrefix(s.units[at].text, own.text) {
		for _, name := range s.names.startingWith(own.text, roleAt(s.units, at)) {
			all = append(all, unit{own.space, name, word})
		}
	}
	return all
}

// fit is how well a unit can stand in for the line's own.
func (s *splicer) fit(other unit, at int) float64 {
	old, known := s.units[at], s.names.fit(other, roleAt(s.units, at))
	switch {
	case other.kind != old.kind || other.kind == punctuation || other.isKeyword() != old.isKeyword() || binds(s.units, at):
		return unlikeSwap * known
	case other.kind == operator && other.isAssignment() != old.isAssignment() || other.isLogical() != old.isLogical():
		return unlikeSwap
	case other.kind == word && !other.isKeyword() && (!other.isConstant() || !old.isConstant()):
		return nameSwap * known
	}
	return 1
}

// rejoin takes a line that the model finished in its own way: whole, and as far as
// the first place where it meets the old line again.
func (s *splicer) rejoin(text string, odds float64) {
	written := lex(text, "")
	at := s.departure(written)
	copy(written, s.units[:at]) // the line's own spacing
	odds *= s.names.familiarity(written[at:])
	s.add(odds*rewrite, written)
	for end := at + 1; end <= len(written); end++ {
		for skip := range 2 {
			tail := s.units[min(at+skip, len(s.units)):]
			meets := end == len(written) && len(tail) == 0 || end < len(written) && len(tail) > 0 && written[end].text == tail[0].text
			if meets && s.add(odds*extension/float64(1+skip)/(1+float64(end-at)/4), written[:end], tail) {
				return
			}
		}
	}
}

// departure counts the units with which written and the line both begin.
func (s *splicer) departure(written []unit) (at int) {
	for at < min(len(written), len(s.units)) && written[at].text == s.units[at].text {
		at++
	}
	return at
}

// add keeps a line that is new and sound.
func (s *splicer) add(odds float64, parts ...[]unit) bool {
	const least = 0.0005
	units := slices.Concat(parts...)
	line := indentOf(s.code) + strings.TrimSpace(spell(units))
	odds *= s.names.idiom(units, s.units)
	if odds < least || len(units) == 0 || line == s.code || len(lex(line, "")) != len(units) || depth(units) != depth(s.units) || s.found[line+s.comment] == 0 && !s.parses(line) {
		return false
	}
	s.found[line+s.comment] = max(s.found[line+s.comment], odds)
	return true
}

// mayCutAt reports whether a tokenizer would end a token that starts at from there:
// not inside an operator, nor between a space and its word.
func (s *splicer) mayCutAt(from, end int) bool {
	u, start := unitAt(s.units, end)
	switch {
	case end == from:
		return false
	case start < end:
		return u.kind != operator
	}
	return end == len(s.code) || s.code[end-1] != ' ' || u.kind == number
}

// nextCut passes over the places where no slip is worth a question: inside a
// syllable of a name, and inside prose.
func (s *splicer) nextCut(cut, next int) int {
	u, start := unitAt(s.units, max(cut, next))
	end := start + len(u.text)
	switch {
	case next <= cut:
		return max(cut+1, end)
	case next <= start:
		return next
	case u.kind == quoted && len(u.text) > shortString:
		return end
	}
	for u.kind == word && next < end && isLower(s.code[next]) && isLower(s.code[next-1]|0x20) {
		next++
	}
	return next
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
