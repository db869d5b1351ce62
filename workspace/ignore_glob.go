package workspace

import "strings"

// matchGlob matches text against a gitignore pattern, byte by byte as git does.
// Glob libraries differ from git on braces, named classes and "**".
func matchGlob(pattern, text string) bool {
	g := glob{pattern: pattern, text: text}
	return g.match(0, 0)
}

type glob struct {
	pattern, text string
	failed        map[[2]int]bool // keeps patterns with many stars from taking exponential time
	stars         int
}

func (g *glob) match(p, t int) bool {
	for ; p < len(g.pattern); p, t = p+1, t+1 {
		c := g.pattern[p]
		if c == '*' {
			return g.rememberStars(p, t)
		}
		if t == len(g.text) {
			return false
		}
		var ok bool
		switch c {
		case '?':
			ok = g.text[t] != '/'
		case '[':
			p, ok = matchClass(g.pattern, p+1, g.text[t])
		case '\\':
			p++
			ok = p < len(g.pattern) && g.pattern[p] == g.text[t]
		default:
			ok = c == g.text[t]
		}
		if !ok {
			return false
		}
	}
	return t == len(g.text)
}

func (g *glob) rememberStars(p, t int) bool {
	if g.stars++; g.stars < 64 {
		return g.matchStars(p, t)
	}
	if g.failed == nil {
		g.failed = map[[2]int]bool{}
	}
	at := [2]int{p, t}
	if !g.failed[at] {
		g.failed[at] = !g.matchStars(p, t)
	}
	return !g.failed[at]
}

func (g *glob) matchStars(p, t int) bool {
	rest := strings.TrimLeft(g.pattern[p:], "*")
	next := len(g.pattern) - len(rest)
	crossesFolders := next-p > 1 && (p == 0 || g.pattern[p-1] == '/') &&
		(rest == "" || rest[0] == '/' || strings.HasPrefix(rest, `\/`))
	if crossesFolders && strings.HasPrefix(rest, "/") && g.match(next+1, t) {
		return true
	}
	for ; !g.match(next, t); t++ {
		if t == len(g.text) || g.text[t] == '/' && !crossesFolders {
			return false
		}
	}
	return true
}

// matchClass matches c against the bracket expression whose inside starts at
// p, and returns the place of its closing bracket.
func matchClass(pattern string, p int, c byte) (end int, ok bool) {
	negated := p < len(pattern) && (pattern[p] == '!' || pattern[p] == '^')
	if negated {
		p++
	}
	low := -1 // the last single byte, which may start a range
	for first := p; p < len(pattern); p++ {
		item := pattern[p]
		if item == ']' && p > first {
			return p, ok != negated && c != '/'
		}
		if name, found := className(pattern[p:]); found {
			ranges := classRanges(name)
			if ranges == "" {
				return p, false
			}
			for i := 0; i < len(ranges); i += 2 {
				ok = ok || ranges[i] <= c && c <= ranges[i+1]
			}
			p, low = p+len(name)+3, -1
			continue
		}
		isRange := item == '-' && low >= 0 && p+1 < len(pattern) && pattern[p+1] != ']'
		if isRange {
			p++
		}
		if pattern[p] == '\\' && p+1 < len(pattern) {
			p++
		}
		if isRange {
			ok, low = ok || low <= int(c) && c <= pattern[p], -1
		} else {
			ok, low = ok || pattern[p] == c, int(pattern[p])
		}
	}
	return p, false
}

func className(s string) (string, bool) {
	s, opened := strings.CutPrefix(s, "[:")
	inside, _, closed := strings.Cut(s, "]")
	name, named := strings.CutSuffix(inside, ":")
	return name, opened && closed && named
}

// classRanges gives a named class as pairs of first and last bytes.
func classRanges(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
		"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
		"space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}
