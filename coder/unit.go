package coder

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A unit is the smallest part of a line that means something.
type unit struct {
	space, text string // the white space before it, and itself
	kind        unitKind
}

// In the order of unitPattern's groups.
type unitKind int

const (
	quoted unitKind = iota
	number
	word
	operator
	punctuation
)

// shortString is the longest string, with its quotes, that is read as code and not as prose.
const shortString = 8

var unitPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\s*)(?:("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|(\d[\w.]*)|([\pL_$][\pL\d_$]*)|` +
		`([=!]==?|=>|->|:=|&&|\|\||\+\+|--|(?:<<|>>|\*\*|//|[-+*/%&|^<>])=?|[=!~])|(\S))`)
})

// Units splits code of any language into its names, literals and signs.
func Units(code string) (texts []string) {
	for _, u := range lex(code, "") {
		texts = append(texts, u.text)
	}
	return texts
}

// lexBegun splits the beginning of a line, which may end inside a string.
func lexBegun(line string) []unit {
	units := lex(line, "")
	for i, u := range units {
		if u.text == `"` || u.text == "'" {
			return append(units[:i], unit{u.space, line[len(spell(units[:i]))+len(u.space):], quoted})
		}
	}
	return units
}

// lex splits a line, up to a comment if its language is given.
func lex(line, language string) []unit {
	var units []unit
	for _, groups := range unitPattern().FindAllStringSubmatch(line, -1) {
		at := slices.IndexFunc(groups[2:], func(group string) bool { return group != "" })
		u := unit{space: groups[1], text: groups[2+at], kind: unitKind(at)}
		if language != "" && u.space != "" && (u.text == "#" || u.text == "//" && language != "python") {
			break
		}
		units = append(units, u)
	}
	return units
}

func spell(units []unit) string {
	var line strings.Builder
	for _, u := range units {
		line.WriteString(u.space + u.text)
	}
	return line.String()
}

func replaceAll(units []unit, old, fresh string) []unit {
	units = slices.Clone(units)
	for i := range units {
		if units[i].text == old {
			units[i].text = fresh
		}
	}
	return units
}

// unitAt returns the first unit that ends after a byte of the line, and where its text starts.
func unitAt(units []unit, offset int) (found unit, start int) {
	for _, u := range units {
		if start += len(u.space); offset < start+len(u.text) {
			return u, start
		}
		start += len(u.text)
	}
	return unit{}, start
}

// depth is how many brackets the units leave open.
func depth(units []unit) (open int) {
	for _, u := range units {
		switch u.text {
		case "(", "[", "{":
			open++
		case ")", "]", "}":
			open--
		}
	}
	return open
}

// binds reports whether the unit is a name that the line gives a value, which the
// code below goes on to use.
func binds(units []unit, at int) bool {
	if units[at].kind != word || roleAt(units, at).member {
		return false
	}
	for at > 1 && units[at-1].text == "," {
		at -= 2
	}
	if at > 0 && slices.Contains([]string{"for", "lambda", "as", "let", "const", "var"}, units[at-1].text) {
		return true
	}
	for at+2 < len(units) && units[at+1].text == "," {
		at += 2
	}
	return at+1 < len(units) && (units[at+1].text == "=" || units[at+1].text == ":=")
}

// before puts the unit ahead of others, as a prefix such as "not" or "!" stands.
func (u unit) before(others []unit) []unit {
	units := slices.Concat([]unit{u}, others)
	if units[1].space = ""; u.kind == word {
		units[1].space = " "
	}
	return units
}

func (u unit) isComment() bool { return u.text == "#" }

func (u unit) isPrefix() bool { return slices.Contains([]string{"!", "-", "~", "*", "&"}, u.text) }

func (u unit) wantsOperand() bool {
	return u.kind == operator || u.isKeyword() || slices.Contains([]string{"(", "[", ",", ":"}, u.text)
}

func (u unit) isConstant() bool {
	return slices.Contains([]string{"true", "false", "none", "nil", "null"}, strings.ToLower(u.text))
}

func (u unit) isOpen() bool { return len(u.text) < 2 || u.text[0] != u.text[len(u.text)-1] }

func (u unit) isLogical() bool { return slices.Contains([]string{"&&", "||", "and", "or"}, u.text) }

func (u unit) isAssignment() bool {
	return strings.HasSuffix(u.text, "=") && !slices.Contains([]string{"==", "===", "!=", "!==", "<=", ">="}, u.text)
}

// isKeyword knows the words that shape a statement or an expression, and name nothing.
func (u unit) isKeyword() bool {
	return slices.Contains([]string{
		"and", "or", "not", "in", "is", "of", "await", "new", "lambda", "if", "elif", "else", "for", "while",
		"return", "yield", "raise", "throw", "break", "continue", "pass", "try", "except", "with", "assert", "del", "def",
	}, u.text)
}
