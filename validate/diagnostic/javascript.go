package diagnostic

import "strings"

var (
	// "at f (path:1:2)", "at path:1:2", vitest's "❯ f path:1:2" and TAP's "f (path:1:2)".
	scriptFrame     = pattern{hint: ":", source: `^\s*(?:(?:at )?.*? \((.+):(\d+):\d+\)|(?:at (?:async )?|❯ (?:\S+ )?)(.+):(\d+):\d+|((?:file:)?/.+):(\d+):\d+)(?: \{)?$`}
	scriptQuote     = pattern{hint: "|", source: `^\s*>?\s*\d*\s?\|( |$)`}
	scriptError     = pattern{hint: "Error", source: `^\w*Error\b.*: `}
	scriptThrowSite = pattern{hint: "/", source: `^((?:file:)?/.+\.[cm]?[jt]sx?):(\d+)$`}
	scriptDuration  = pattern{hint: "s", source: `^(.*?) (?:\([\d.]+ ?m?s\)|\d+ms)( # .*)?$`}
)

// nameSeparator joins a JavaScript test's file, suites and title, whatever its runner prints.
const nameSeparator = " > "

// scriptLine adds a line of a JavaScript error: its message, then its stack.
func (p *Problem) scriptLine(text string) {
	trimmed := strings.TrimSpace(text)
	if m := scriptFrame.match(text); m != nil {
		p.caller(m[1]+m[3]+m[5], number(m[2]+m[4]+m[6]))
		p.inStack = true
	} else if !p.inStack && scriptQuote.match(text) == nil && !hasPrefix(trimmed, "at ", "Require stack:", "- /") {
		p.say(strings.Replace(trimmed, " [ERR_ASSERTION]", "", 1))
	}
}

func withoutDuration(title string) string {
	if m := scriptDuration.match(title); m != nil {
		return m[1] + m[2]
	}
	return title
}

// suites tracks the titles that enclose a test, by their indentation.
type suites struct {
	titles  []string
	indents []int
}

func (s *suites) enter(depth int, title string) {
	s.leave(depth)
	if len(s.titles) < maxPlaces {
		s.titles, s.indents = append(s.titles, clip(title)), append(s.indents, depth)
	}
}

func (s *suites) leave(depth int) {
	for len(s.titles) > 0 && s.indents[len(s.titles)-1] >= depth {
		s.titles, s.indents = s.titles[:len(s.titles)-1], s.indents[:len(s.titles)-1]
	}
}

// name returns the full name of a test at a depth.
func (s *suites) name(depth int, title string) string {
	s.leave(depth)
	return strings.Join(append(s.titles[:len(s.titles):len(s.titles)], clip(title)), nameSeparator)
}

// uncaught reads the error that ended a Node program.
type uncaught struct {
	found   Findings
	site    Place // where it was thrown, which for a syntax error is on no stack
	current *Problem
}

func (u *uncaught) line(text string) bool {
	switch m := scriptThrowSite.match(text); {
	case m != nil:
		u.site = Place{m[1], number(m[2])}
	case strings.HasPrefix(text, "Node.js v"):
		u.end()
	case scriptError.match(text) != nil:
		u.end()
		u.current = &Problem{}
		if u.site.Path != "" {
			u.current.callee(u.site.Path, u.site.Line)
		}
		u.current.scriptLine(text)
		u.site = Place{}
	case u.current != nil && u.current.inStack && indent(text) == 0:
		u.end()
	case u.current != nil:
		u.current.scriptLine(text)
	}
	return false
}

func (u *uncaught) end() {
	if u.current != nil && u.current.inStack {
		u.found.stray(u.current)
	}
	u.current = nil
}

func (u *uncaught) finish() *Findings {
	u.end()
	return &u.found
}

// take returns the last error, to explain a test file that failed as a whole.
func (u *uncaught) take() *Problem {
	errors := u.finish().Stray
	u.found = Findings{}
	if len(errors) == 0 {
		return &Problem{}
	}
	return &errors[len(errors)-1]
}
