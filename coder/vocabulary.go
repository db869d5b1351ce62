package coder

import (
	"math"
	"slices"
	"strings"
)

// How likely a name is to belong in a line, beside one that is in scope.
const (
	unusedName  = 3 // a slip often leaves an input unread
	strangeCall = 0.3
	distantName = 0.05 // in the file, but not above the line in its definition
	strangeName = 0.01
)

// vocabulary is what the rest of a file says, beside one of its lines. A small
// model invents names freely, and cannot see what follows the line.
type vocabulary struct {
	near, all []usage        // in the definition as far as the line, and in the file; each once
	uses      map[string]int // in the whole definition
	phrases   map[[3]string]bool
}

type usage struct {
	name string
	role role
}

// role is how a name is used.
type role struct{ member, called bool }

func roleAt(units []unit, at int) role {
	return role{member: at > 0 && units[at-1].text == ".", called: at+1 < len(units) && units[at+1].text == "(" && units[at+1].space == ""}
}

func newVocabulary(file []string, definition span, line int) *vocabulary {
	v := &vocabulary{uses: map[string]int{}, phrases: map[[3]string]bool{}}
	seen, inside := map[usage]bool{}, InsideString(file)
	for i, text := range file {
		if inside[i] || isComment(text) {
			continue
		}
		units := lex(text, "")
		for at, u := range units {
			use := usage{u.text, roleAt(units, at)}
			if u.kind != word {
				continue
			}
			if !seen[use] {
				seen[use], v.all = true, append(v.all, use)
			}
			if definition.start <= i && i < definition.end {
				v.uses[u.text]++
			}
			if definition.start <= i && i <= line && !slices.Contains(v.near, use) {
				v.near = append(v.near, use)
			}
		}
		for _, phrase := range phrasesOf(units) {
			v.phrases[phrase] = v.phrases[phrase] || i != line
		}
	}
	return v
}

// phrasesOf lists every two and three units in a row.
func phrasesOf(units []unit) (phrases [][3]string) {
	for i := 1; i < len(units); i++ {
		phrases = append(phrases, [3]string{units[i-1].text, units[i].text})
		if i > 1 {
			phrases = append(phrases, [3]string{units[i-2].text, units[i-1].text, units[i].text})
		}
	}
	return phrases
}

// idiom is above 1 if a new line reads more like the rest of the file than the old one.
func (v *vocabulary) idiom(fresh, old []unit) float64 {
	familiar := func(units []unit) int {
		return len(slices.DeleteFunc(phrasesOf(units), func(p [3]string) bool { return !v.phrases[p] }))
	}
	return math.Pow(1.4, float64(max(-4, min(2, familiar(fresh)-familiar(old)))))
}

// startingWith returns a few longer names for the role, the definition's own first.
func (v *vocabulary) startingWith(prefix string, r role) (names []string) {
	const most = 3
	known := v.near
	if r != (role{}) {
		known = slices.Concat(v.near, v.all)
	}
	for _, u := range known {
		if u.role == r && u.name != prefix && strings.HasPrefix(u.name, prefix) && len(names) < most && !slices.Contains(names, u.name) {
			names = append(names, u.name)
		}
	}
	return names
}

// fit is how likely a unit is to mean something in the role.
func (v *vocabulary) fit(u unit, r role) float64 {
	use, isVariable := usage{u.text, r}, r == role{}
	switch isNear := slices.Contains(v.near, use); {
	case u.kind != word || u.isKeyword() || isVariable && u.isConstant():
		return 1
	case isNear && isVariable && v.uses[u.text] == 1:
		return unusedName
	case isNear || !isVariable && slices.Contains(v.all, use):
		return 1
	case r.called && v.uses[u.text] == 0:
		return strangeCall
	case slices.Contains(v.all, use):
		return distantName
	}
	return strangeName
}

// familiarity is the fit of the strangest of some new units. A model that writes
// out a whole call has more than a token's reason for it.
func (v *vocabulary) familiarity(units []unit) float64 {
	least := 1.0
	for at, u := range units {
		if r := roleAt(units, at); !r.called {
			least = min(least, max(strangeCall, v.fit(u, r)))
		}
	}
	return least
}
