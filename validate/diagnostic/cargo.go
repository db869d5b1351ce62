package diagnostic

import (
	"slices"
	"strings"
)

var (
	cargoVerdict = pattern{hint: " ... ", source: `^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED)$`}
	cargoTitle   = pattern{hint: "---- ", source: `^---- (.+) stdout ----$`}
	cargoDoctest = pattern{hint: "(line ", source: `^((\S+) - .*?) ?\(line (\d+)\)$`}
	rustPanic    = pattern{hint: "panicked at ", source: `^thread '.*' (?:\(\d+\) )?panicked at (.+):(\d+):\d+:$`}
	rustFrame    = pattern{hint: " at ", source: `^\s+at (.+\.rs):(\d+):\d+$`}
	rustOverflow = pattern{hint: "overflowed", source: `^thread '(.*)' (?:\(\d+\) )?has overflowed its stack`}
)

// cargo reads Rust's test harness. The compiler's messages are left to located.
type cargo struct {
	found   Findings
	failed  Findings // by their verdicts, for tests that get no section of their own
	current *Problem
	started int // test programs that have not reached their summary
}

func (c *cargo) line(text string) bool {
	if m := cargoVerdict.match(text); m != nil {
		if m[2] == "FAILED" {
			c.failed.fail(rustTest(m[1]))
			return false
		}
		c.found.pass(rustTest(m[1]).Test)
		return true
	}
	if m := cargoTitle.match(text); m != nil {
		c.end()
		c.current = rustTest(m[1])
		return false
	}
	if m := rustOverflow.match(text); m != nil {
		problem := rustTest(m[1])
		problem.say("stack overflow")
		c.found.fail(problem)
	}
	switch {
	case strings.HasPrefix(text, "running ") && (strings.HasSuffix(text, " tests") || strings.HasSuffix(text, " test")):
		c.started++
	case strings.HasPrefix(text, "test result: "):
		c.started--
		c.found.Runner = true
		c.found.Ran += count(text, "passed", "failed")
	case strings.HasPrefix(text, "error: could not compile"):
		c.found.Failed, c.found.BuildFailed, c.found.Incomplete = true, true, true
	case strings.HasPrefix(text, "error: test failed, to rerun"): // without --no-fail-fast, later programs do not run
		c.found.Incomplete = true
	case strings.HasPrefix(text, "error: ") && (strings.HasSuffix(text, " target failed:") || strings.HasSuffix(text, " targets failed:")):
		c.found.Incomplete = false
	case text == "failures:":
		c.end()
	case c.current != nil:
		c.sectionLine(text)
	}
	return false
}

// rustTest names a test. A documented example's name loses its line, which may move.
func rustTest(name string) *Problem {
	p := &Problem{Test: clip(name)}
	if m := cargoDoctest.match(name); m != nil {
		p.Test = clip(m[1])
		p.callee(m[2], number(m[3])+1)
	}
	return p
}

func (c *cargo) sectionLine(text string) {
	p := c.current
	if m := rustPanic.match(text); m != nil {
		p.forgetText() // what the test printed
		if len(p.Places) == 0 {
			p.callee(m[1], number(m[2]))
		}
	} else if m := rustFrame.match(text); m != nil {
		if !strings.HasPrefix(m[1], "/rustc/") {
			p.caller(strings.TrimPrefix(m[1], "./"), number(m[2]))
		}
	} else if p.inStack = p.inStack || hasPrefix(text, "stack backtrace:", "note: run with `RUST_BACKTRACE"); !p.inStack {
		p.say(text)
	}
}

func (c *cargo) end() {
	c.found.fail(c.current)
	c.current = nil
}

func (c *cargo) finish() *Findings {
	c.end()
	explained := map[string]bool{}
	for _, p := range c.found.Problems {
		explained[p.Test] = true
	}
	c.found.Problems = append(c.found.Problems, slices.DeleteFunc(c.failed.Problems, func(p Problem) bool { return explained[p.Test] })...)
	c.found.Unfinished = c.found.Runner && c.started > 0
	return &c.found
}
