package diagnostic

import "strings"

var (
	pythonFrame    = pattern{hint: `File "`, source: `^[\s|]*File "(.+)", line (\d+)`}
	unittestHeader = pattern{hint: ": ", source: `^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)`}
	unittestPassed = pattern{hint: " ... ok", source: `^(\w+) \(([\w.]+)\) \.\.\. ok$`}
	unittestRan    = pattern{hint: "Ran ", source: `^Ran (\d+) tests? in \d`}
	unittestSkips  = pattern{hint: "skipped=", source: `^(?:OK|FAILED|NO TESTS RAN) \(.*skipped=(\d+)`}
)

// pythonLine adds one line of a standard traceback to a problem, and reports
// whether it belonged to the message that follows the frames.
func (p *Problem) pythonLine(text string) bool {
	if strings.HasPrefix(text, "Traceback (most recent call last)") {
		p.Places = nil // a chained exception: the last one is what failed
		p.forgetText()
		return false
	}
	if m := pythonFrame.match(text); m != nil {
		p.callee(m[1], number(m[2]))
		return false
	}
	if p.silent() && (text == "" || indent(text) > 0) {
		return false // a frame's source line
	}
	p.say(text)
	return true
}

// traceback reads the traceback of a Python program that crashed.
type traceback struct {
	found   Findings
	current *Problem
}

func (t *traceback) line(text string) bool {
	if t.current != nil {
		if t.current.pythonLine(text) {
			t.found.stray(t.current)
			t.current = nil
		}
		return false
	}
	switch {
	case text == "During handling of the above exception, another exception occurred:",
		text == "The above exception was the direct cause of the following exception:":
		t.found.Stray = t.found.Stray[:max(len(t.found.Stray)-1, 0)]
	case strings.HasPrefix(text, `  File "`): // a syntax error has no header
		t.current = &Problem{}
		t.current.pythonLine(text)
	}
	return false
}

func (t *traceback) finish() *Findings { return &t.found }

// unittest reads the report of Python's own test runner.
type unittest struct {
	found   Findings
	current *Problem
	ruled   bool // the last line was a rule of equals signs
}

func (u *unittest) line(text string) bool {
	ruled := u.ruled
	u.ruled = strings.HasPrefix(text, "==========")
	if m := unittestHeader.match(text); m != nil && ruled {
		u.end()
		u.current = &Problem{Test: unittestName(m[1], m[2])}
		u.found.Incomplete = u.found.Incomplete || u.current.Test == ""
		return false
	}
	if m := unittestPassed.match(text); m != nil {
		u.found.pass(unittestName(m[1], m[2]))
		return true
	}
	if m := unittestRan.match(text); m != nil {
		u.end()
		u.found.Runner = true
		u.found.Ran += number(m[1])
	} else if m := unittestSkips.match(text); m != nil {
		u.found.Ran = max(u.found.Ran-number(m[1]), 0)
	}
	if u.current != nil && !u.ruled && !strings.HasPrefix(text, "----------") {
		u.current.pythonLine(text)
	}
	return false
}

// unittestName gives a test's id from "name (where)", or "" for a module or class that could not be set up.
func unittestName(name, where string) string {
	switch {
	case hasPrefix(where, "unittest.loader.") || hasPrefix(name, "setUp", "tearDown"):
		return ""
	case strings.HasSuffix(where, "."+name):
		return clip(where)
	}
	return clip(where + "." + name) // before Python 3.11
}

func (u *unittest) end() {
	u.found.fail(u.current)
	u.current = nil
}

func (u *unittest) finish() *Findings {
	u.end()
	return &u.found
}
