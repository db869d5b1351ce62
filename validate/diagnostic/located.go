package diagnostic

import "strings"

var (
	// path:line[:column]: message, from gcc, go, javac, mypy, flake8 and most others.
	locatedPlain = pattern{hint: ":", source: `^(?:vet: |e: )?((?:file://)?[^\s:][^:]*\.\w+):(\d+)(?::\d+)*(?::| -)? (.+)`}
	locatedParen = pattern{hint: "): ", source: `^(\S.*\.\w+)\((\d+),\d+\): (.+)`}
	locatedMaven = pattern{hint: ":[", source: `^\[ERROR\] (.+\.\w+):\[(\d+),\d+\] (.+)`}
	// A message, then its place on the next line, from rustc and ruff.
	locatedArrow = pattern{hint: "--> ", source: `^\s*--> (.+):(\d+):\d+$`}
	locatedLabel = pattern{hint: "^", source: `^\s*\|[\s|_-]*\^+[\^-]* (\S.*)`}
	eslintRow    = pattern{hint: "  ", source: `^\s+(\d+):\d+\s+(error|warning)\s+(.*?)(?:\s\s+(\S+))?$`}
)

// located reads messages that name a place, from compilers and linters.
type located struct {
	errors, warnings Findings
	current          *Problem
	warning          bool
	heading          string // the last unindented line: a message for an arrow, a file for ESLint's rows
}

func (l *located) line(text string) bool {
	if m := locatedArrow.match(text); m != nil {
		l.begin(m[1], m[2], l.heading)
		l.heading = "note:" // further arrows only point at related code
		return false
	}
	if m := eslintRow.match(text); m != nil {
		l.begin(l.heading, m[1], m[2]+": "+m[3]+" "+m[4])
		return false
	}
	if indent(text) > 0 {
		l.continuation(text)
		return false
	}
	for _, p := range []*pattern{&locatedMaven, &locatedParen, &locatedPlain} {
		if m := p.match(text); m != nil {
			l.begin(m[1], m[2], m[3])
			return false
		}
	}
	if text == "" || text[0] < '0' || text[0] > '9' { // rustc numbers its source lines
		l.end()
		l.heading = text
	}
	return false
}

func (l *located) begin(path, line, message string) {
	l.end()
	if hasPrefix(message, "note:", "help:", "in ") {
		return
	}
	l.current, l.warning = &Problem{}, strings.HasPrefix(message, "warning")
	l.current.callee(path, number(line))
	l.current.say(message)
}

// continuation keeps what explains a message, and leaves out quoted source.
func (l *located) continuation(text string) {
	if l.current == nil {
		return
	}
	trimmed := strings.TrimSpace(text)
	if m := locatedLabel.match(text); m != nil {
		l.current.say(m[1])
	} else if hasPrefix(trimmed, "have (", "want (", "symbol:", "required:", "found:", "Type ", "Types ", "Property ", "= note: expected", "= help:") {
		l.current.say(trimmed)
	}
}

func (l *located) end() {
	if l.warning {
		l.warnings.stray(l.current)
	} else {
		l.errors.stray(l.current)
	}
	l.current = nil
}

// finish gives the warnings only where there is no error: then it was they that failed the run.
func (l *located) finish() *Findings {
	l.end()
	if len(l.errors.Stray) > 0 {
		return &l.errors
	}
	return &l.warnings
}
