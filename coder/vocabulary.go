package coder

import (
	"slices"
	"strings"
)

// vocabulary is the names that a file's code uses. A small model invents names
// freely, and a slip is nearly always a name that is in scope.
type vocabulary struct {
	near, all []usage // in the definition, and in the file; each once, in order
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

func newVocabulary(file []string, definition span) *vocabulary {
	v, inside := &vocabulary{}, insideString(file)
	seen := map[usage]bool{}
	for i, line := range file {
		if inside[i] || isComment(line) {
			continue
		}
		units := lex(line, "")
		for at, u := range units {
			use := usage{u.text, roleAt(units, at)}
			if u.kind == word && !seen[use] {
				seen[use], v.all = true, append(v.all, use)
			}
			if u.kind == word && definition.start <= i && i < definition.end && !slices.Contains(v.near, use) {
				v.near = append(v.near, use)
			}
		}
	}
	return v
}

func (v *vocabulary) has(name string) bool {
	return slices.ContainsFunc(v.near, func(u usage) bool { return u.name == name })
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
	use := usage{u.text, r}
	switch {
	case u.kind != word || u.isKeyword() || slices.Contains(v.near, use):
		return 1
	case r == role{} && slices.Contains([]string{"true", "false", "none", "nil", "null"}, strings.ToLower(u.text)):
		return 1
	case r != role{} && slices.Contains(v.all, use):
		return 1
	case r.called:
		return strangeCall
	case slices.Contains(v.all, use):
		return unlikeSwap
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
