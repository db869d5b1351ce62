package diagnostic

import "strings"

var (
	goFrame   = pattern{hint: ".go:", source: `^\t(.+\.go):(\d+)(?: |$)`}
	goRunning = pattern{hint: "\t\t", source: `^\t\t(\S+) \(\d`}
)

// goCrash reads a panic or a fatal error, and picks the one goroutine that explains it.
type goCrash struct {
	message   Problem
	timedOut  bool
	recovered bool // by the testing package, which then gave the test's verdict
	inStacks  bool

	stack, best     Problem
	rank, bestRank  int
	inTest, started bool
}

func newGoCrash(text string) *goCrash {
	c := &goCrash{timedOut: strings.HasPrefix(text, "panic: test timed out")}
	text, _, c.recovered = strings.Cut(text, " [recovered")
	if c.timedOut {
		text = "the test timed out: an endless loop or a deadlock?"
	}
	c.message.say(text)
	return c
}

func (c *goCrash) line(text string) {
	if strings.HasPrefix(text, "goroutine ") {
		c.endGoroutine()
		c.inStacks, c.rank = true, 1
		if strings.Contains(text, "[runn") {
			c.rank++
		}
		return
	}
	if !c.inStacks {
		if m := goRunning.match(text); m != nil && c.timedOut {
			c.message.Test = clip(m[1])
		}
		return
	}
	if strings.HasPrefix(text, "created by ") {
		c.started = true
	}
	if m := goFrame.match(text); m != nil && !c.started {
		c.stack.caller(m[1], number(m[2]))
		c.inTest = c.inTest || strings.HasSuffix(m[1], "_test.go")
	}
}

// endGoroutine keeps the first stack of the highest rank: one that runs beats
// one that waits, and after a timeout it is a test's own that matters.
func (c *goCrash) endGoroutine() {
	if c.inTest && (c.timedOut || c.bestRank < 2) {
		c.rank += 2
	}
	if c.rank > c.bestRank {
		c.best, c.bestRank = c.stack, c.rank
	}
	c.stack, c.inTest, c.started = Problem{}, false, false
}

func (c *goCrash) problem() *Problem {
	c.endGoroutine()
	c.message.Places = c.best.Places
	return &c.message
}
