package index

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// literals are texts of which every match of a pattern holds at least one.
// Looking for them is many times quicker than running the pattern.
type literals struct {
	texts  []string // none if any line could match
	folded bool     // they are in lower case, and match in any
}

func requiredLiterals(pattern string) literals {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return literals{}
	}
	found := literalsOf(parsed)
	if found.folded {
		for i, text := range found.texts {
			found.texts[i] = string(appendLower(nil, []byte(text)))
		}
	}
	return found
}

func literalsOf(re *syntax.Regexp) (found literals) {
	const mostAlternatives = 16
	switch re.Op {
	case syntax.OpLiteral:
		found.folded = re.Flags&syntax.FoldCase != 0
		// Lowering ASCII does not reach the other cases of wider letters.
		pieces := strings.FieldsFunc(string(re.Rune), func(r rune) bool { return found.folded && r >= utf8.RuneSelf })
		if len(pieces) > 0 {
			found.texts = []string{slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op != syntax.OpRepeat || re.Min > 0 {
			found = literalsOf(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := literalsOf(sub); other.shortest() > found.shortest() {
				found = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := literalsOf(sub)
			found = literals{texts: append(found.texts, other.texts...), folded: found.folded || other.folded}
			if len(other.texts) == 0 || len(found.texts) > mostAlternatives {
				return literals{}
			}
		}
	default:
	}
	return found
}

func (l literals) shortest() int {
	if len(l.texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(l.texts, func(a, b string) int { return len(a) - len(b) }))
}

// finder steps through the places in one text where any literal stands.
type finder struct {
	literals
	text    []byte
	ahead   []int // each literal's next place, or -1
	anyLine bool
	lowered []byte
}

// start takes a new text, and reports whether any line of it could match.
func (f *finder) start(text []byte) bool {
	// The long s and the Kelvin sign are cases of ASCII letters.
	f.anyLine = len(f.texts) == 0 || f.folded && (bytes.Contains(text, []byte("\u017f")) || bytes.Contains(text, []byte("\u212a")))
	if f.text = text; f.folded {
		f.lowered = appendLower(f.lowered[:0], text)
		f.text = f.lowered
	}
	f.ahead = f.ahead[:0]
	for _, literal := range f.texts {
		f.ahead = append(f.ahead, bytes.Index(f.text, []byte(literal)))
	}
	return f.next(0) >= 0
}

// next returns the first place at or after from, or -1.
func (f *finder) next(from int) int {
	if f.anyLine {
		return from
	}
	first := -1
	for i, at := range f.ahead {
		if at >= 0 && at < from {
			if at = bytes.Index(f.text[from:], []byte(f.texts[i])); at >= 0 {
				at += from
			}
			f.ahead[i] = at
		}
		if at >= 0 && (first < 0 || at < first) {
			first = at
		}
	}
	return first
}

func appendLower(dst, text []byte) []byte {
	dst = append(dst, text...)
	for i, c := range dst {
		if c-'A' <= 'Z'-'A' {
			dst[i] = c + 'a' - 'A'
		}
	}
	return dst
}
