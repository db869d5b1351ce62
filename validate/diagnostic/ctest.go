package diagnostic

import "strings"

var (
	ctestVerdict = pattern{hint: " Test ", source: `^\s*\d+/\d+ Test +#\d+: (.+?) \.{3,}\s*(.*?) +[\d.]+ sec$`}
	ctestStart   = pattern{hint: "Start ", source: `^\s+Start +\d+: `}
	ctestPlace   = pattern{hint: ":", source: `(?:^| )([^\s:]+\.\w+):(\d+):`}
)

// ctest reads CMake's test driver, which prints a failing test's output after its verdict.
type ctest struct {
	found   Findings
	current *Problem
	verdict string // the current test's, for when it prints nothing
}

func (c *ctest) line(text string) bool {
	m := ctestVerdict.match(text)
	switch {
	case m != nil:
		c.end()
		return c.judged(m[1], m[2])
	case ctestStart.match(text) != nil:
		c.end()
		return true
	case strings.Contains(text, "% tests passed"):
		c.end()
		c.found.Unfinished = false
	case c.current != nil:
		if place := ctestPlace.match(text); place != nil && len(c.current.Places) == 0 {
			c.current.callee(place[1], number(place[2]))
		}
		c.current.say(text)
	}
	return false
}

func (c *ctest) judged(test, verdict string) (passed bool) {
	c.found.Runner, c.found.Unfinished = true, true
	switch verdict {
	case "***Skipped", "***Not Run (Disabled)":
		return false
	case "Passed":
		c.found.pass(test)
	default:
		c.current, c.verdict = &Problem{Test: clip(test)}, strings.Trim(strings.ReplaceAll(verdict, "***", " "), " :")
	}
	c.found.Ran++
	return c.current == nil
}

func (c *ctest) end() {
	if c.current != nil && c.current.silent() {
		c.current.say(c.verdict)
	}
	c.found.fail(c.current)
	c.current = nil
}

func (c *ctest) finish() *Findings {
	c.end()
	c.found.Failed = len(c.found.Problems) > 0
	return &c.found
}
