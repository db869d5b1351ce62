package diagnostic

import "strings"

var (
	tapVerdict = pattern{hint: "ok ", source: `^\s*(not )?ok \d+ (?:- )?(.*)`}
	tapKey     = pattern{hint: ":", source: `^\s*(\w+):(?: (.*))?$`}
	nodePlace  = pattern{hint: ":", source: `^(.+):(\d+):\d+$`}
	nodeCount  = pattern{hint: " ", source: `^(?:#|ℹ) (pass|fail|cancelled) +(\d+)$`}
	testFile   = pattern{hint: ".", source: `^\S+\.[cm]?[jt]sx?$`}
)

// nodeTest reads node --test, as TAP (from other tools too) or as its spec report.
type nodeTest struct {
	found    Findings
	suites   suites
	crash    uncaught
	tap      bool
	finished bool // the spec report repeats its failures after the totals

	current  *Problem // the last verdict, until the lines about it end
	depth    int
	failed   bool
	suite    bool // its verdict only sums up those of its children
	key      string
	declared Place
	listed   map[string][]int // failures with no message yet, by title
}

func (n *nodeTest) line(text string) bool {
	if m := nodeCount.match(text); m != nil {
		n.end()
		n.found.Runner, n.finished = true, true
		n.found.Ran += number(m[2])
		n.found.Failed = n.found.Failed || m[1] != "pass" && number(m[2]) > 0
		return false
	}
	if strings.HasPrefix(text, "TAP version") {
		n.tap = true
	}
	if n.tap {
		return n.tapLine(text)
	}
	return n.specLine(text)
}

func (n *nodeTest) tapLine(text string) (routine bool) {
	trimmed := strings.TrimSpace(text)
	if n.current != nil && (trimmed == "" || indent(text) > n.depth && trimmed != "..." && !strings.HasPrefix(trimmed, "# Subtest")) {
		n.yamlLine(text)
		return !n.failed
	}
	routine = n.current != nil && !n.failed && trimmed == "..."
	n.end()
	if title, ok := strings.CutPrefix(trimmed, "# Subtest: "); ok {
		n.suites.enter(indent(text), tapUnescape(title))
		return true
	}
	if m := tapVerdict.match(text); m != nil {
		title, directive, _ := strings.Cut(m[2], " # ")
		n.begin(indent(text), tapUnescape(title), m[1] != "")
		n.suite = hasPrefix(strings.ToUpper(directive), "SKIP", "TODO") // neither passes nor fails
		return !n.failed
	}
	if output, ok := strings.CutPrefix(text, "# "); ok {
		n.crash.line(tapUnescape(output))
	}
	return routine
}

func tapUnescape(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\#`, "#"), `\\`, `\`)
}

func (n *nodeTest) yamlLine(text string) {
	m := tapKey.match(text)
	if m == nil || indent(text) > n.depth+2 {
		if n.key == "error" || n.key == "stack" && scriptFrame.match(text) != nil {
			n.current.scriptLine(text)
		}
		return
	}
	n.key = m[1]
	value := m[2]
	if len(value) > 1 && strings.ContainsAny(value[:1], "'\"`") {
		value = value[1 : len(value)-1]
	}
	switch {
	case n.key == "type" && value == "suite" && !n.failed, n.key == "failureType" && value == "subtestsFailed":
		n.suite = true
	case n.key == "error" && !hasPrefix(value, "|", ">"):
		n.current.say(value)
	case n.key == "name" && value != "AssertionError" && !n.current.silent():
		n.current.head[0] = clip(value + ": " + n.current.head[0])
	case n.key == "location":
		if m := nodePlace.match(value); m != nil {
			n.declared = Place{m[1], number(m[2])}
		}
	}
}

func (n *nodeTest) specLine(text string) (routine bool) {
	trimmed := strings.TrimSpace(text)
	mark, title, _ := strings.Cut(trimmed, " ")
	switch timed := (mark == "✔" || mark == "✖") && scriptDuration.match(title) != nil; {
	case mark == "▶" && withoutDuration(title) == title:
		n.end()
		n.suites.enter(indent(text), title)
		return true
	case timed && n.finished:
		n.end()
		n.relist(withoutDuration(title))
	case timed:
		n.end()
		title, directive, _ := strings.Cut(withoutDuration(title), " # ")
		last := len(n.suites.titles) - 1
		closes := last >= 0 && n.suites.indents[last] == indent(text) && n.suites.titles[last] == title
		n.begin(indent(text), title, mark == "✖")
		n.suite = closes || directive != ""
		return !n.failed
	case n.current != nil && n.failed && (trimmed == "" || indent(text) > n.depth):
		n.current.scriptLine(text)
	default:
		n.end()
		n.crash.line(text)
	}
	return false
}

// relist reopens a failure when the report comes back to it: newer versions of Node give its error only there.
func (n *nodeTest) relist(title string) {
	if queue := n.listed[title]; len(queue) > 0 {
		n.listed[title] = queue[1:]
		n.current, n.depth, n.failed, n.suite = &n.found.Problems[queue[0]], 0, true, true
	}
}

func (n *nodeTest) begin(depth int, title string, failed bool) {
	n.current = &Problem{Test: n.suites.name(depth, title)}
	n.depth, n.failed, n.key, n.declared = depth, failed, "", Place{}
}

func (n *nodeTest) end() {
	p := n.current
	n.current = nil
	switch {
	case p == nil || n.suite:
	case !n.failed:
		n.found.pass(p.Test)
	case testFile.match(p.Test) != nil:
		file := p.Test
		if p = n.crash.take(); len(p.Places) == 0 {
			p.callee(file, 0)
		}
		n.found.Incomplete = true
		n.found.Ran--
		n.found.fail(p)
	default:
		if len(p.Places) == 0 && n.declared.Path != "" {
			p.callee(n.declared.Path, n.declared.Line)
		}
		if p.silent() && len(n.found.Problems) < maxDetailed {
			parts := strings.Split(p.Test, nameSeparator)
			n.listed[parts[len(parts)-1]] = append(n.listed[parts[len(parts)-1]], len(n.found.Problems))
		}
		n.found.fail(p)
	}
}

func (n *nodeTest) finish() *Findings {
	n.end()
	if !n.tap && !n.found.Runner { // other tools print ticks too
		return &Findings{}
	}
	n.found.Ran = max(n.found.Ran, 0)
	return &n.found
}
