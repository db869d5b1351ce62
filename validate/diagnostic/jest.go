package diagnostic

import "strings"

var (
	jestFile    = pattern{hint: " ", source: `^ ?(?:PASS|FAIL) +(?:\S+ )??(?:\./)?(\S+\.\w+)(?: \(.*\))?$`}
	vitestTitle = pattern{hint: " FAIL ", source: `^ FAIL +(?:\|.*?\| )?(.*?)( \[ .* \])?$`}
	vitestPass  = pattern{hint: "✓", source: `^ ✓ (?:\|.*?\| )?(.* > .*)$`}
	mochaCount  = pattern{hint: "ing", source: `^  (\d+) (passing \(.*\)|failing)$`}
	mochaTitle  = pattern{hint: ") ", source: `^  \d+\) (.*)$`}
)

// jest reads Jest's default and verbose reports.
type jest struct {
	found   Findings
	file    string
	listing bool // in the tree of tests that follows a file's name
	suites  suites
	current *Problem
}

func (j *jest) line(text string) bool {
	trimmed := strings.TrimSpace(text)
	if m := jestFile.match(text); m != nil {
		j.end()
		j.file, j.listing, j.suites = clip(m[1]), true, suites{}
		return false
	}
	if summary, ok := strings.CutPrefix(text, "Tests: "); ok && strings.HasSuffix(summary, " total") {
		j.found.Runner = true
		j.found.Ran += count(summary, "passed", "failed")
		j.found.Failed = j.found.Failed || count(summary, "failed") > 0
	}
	j.found.Runner = j.found.Runner || strings.HasPrefix(text, "No tests found, exiting")
	j.listing = j.listing && indent(text) > 0 && !strings.HasPrefix(trimmed, "●")
	mark, title, _ := strings.Cut(trimmed, " ")
	switch {
	case j.file == "":
	case j.listing && (mark == "✓" || mark == "√"):
		j.found.pass(j.file + nameSeparator + j.suites.name(indent(text), withoutDuration(title)))
		return true
	case j.listing:
		j.suites.enter(indent(text), trimmed)
	case strings.HasPrefix(text, "  ● "):
		j.end()
		j.begin(title)
	case j.current != nil && (trimmed == "" || indent(text) > 0):
		j.current.scriptLine(text)
	default:
		j.end()
	}
	return false
}

func (j *jest) begin(title string) {
	switch title {
	case "Console":
	case "Test suite failed to run":
		j.current, j.found.Incomplete = &Problem{}, true
	default:
		j.current = &Problem{Test: j.file + nameSeparator + strings.ReplaceAll(title, " › ", nameSeparator)}
	}
}

func (j *jest) end() {
	if j.current != nil && len(j.current.Places) == 0 {
		j.current.callee(j.file, 0)
	}
	j.found.fail(j.current)
	j.current = nil
}

func (j *jest) finish() *Findings {
	j.end()
	return &j.found
}

// vitest reads Vitest's default and verbose reports.
type vitest struct {
	found   Findings
	inPart  bool     // below a heading of failures
	tests   []string // that share the current error
	current *Problem
}

func (v *vitest) line(text string) bool {
	if summary, ok := strings.CutPrefix(text, "      Tests  "); ok {
		v.inPart, v.found.Runner = false, true
		v.found.Ran += count(summary, "passed", "failed")
		v.found.Failed = v.found.Failed || count(summary, "failed") > 0
	}
	v.found.Runner = v.found.Runner || strings.HasPrefix(text, "No test files found, exiting")
	if m := vitestPass.match(text); m != nil {
		v.found.pass(withoutDuration(m[1]))
		return true
	}
	if strings.HasPrefix(text, "⎯") {
		v.end()
		v.inPart = v.inPart || strings.Contains(text, " Failed ")
	} else if m := vitestTitle.match(text); m != nil && v.inPart {
		if v.current == nil {
			v.current = &Problem{}
		}
		if len(v.tests) < maxProblems {
			v.tests = append(v.tests, clip(m[1]))
		}
	} else if v.current != nil {
		v.current.scriptLine(text)
	}
	return false
}

func (v *vitest) end() {
	for _, test := range v.tests {
		problem := *v.current
		file, _, isTest := strings.Cut(test, nameSeparator)
		if len(problem.Places) == 0 {
			problem.callee(file, 0)
		}
		if problem.Test = test; !isTest {
			problem.Test, v.found.Incomplete = "", true
		}
		v.found.fail(&problem)
	}
	v.tests, v.current = nil, nil
}

func (v *vitest) finish() *Findings {
	v.end()
	return &v.found
}

// mocha reads Mocha's spec report: a tree of tests, the totals, then the failures.
type mocha struct {
	found   Findings
	suites  suites
	failing bool // past the totals
	titled  bool // the current failure's name is complete
	current *Problem
}

func (m *mocha) line(text string) bool {
	trimmed := strings.TrimSpace(text)
	if total := mochaCount.match(text); total != nil {
		m.found.Runner = true
		m.found.Ran += number(total[1])
		m.failing = total[2] == "failing"
		m.found.Failed = m.found.Failed || m.failing
		return false
	}
	if m.failing {
		m.failureLine(text, trimmed)
		return false
	}
	if mark, title, _ := strings.Cut(trimmed, " "); indent(text) > 0 && (mark == "✔" || mark == "✓") {
		m.found.pass(m.suites.name(indent(text), withoutDuration(title)))
	} else if indent(text) > 0 && indent(text)%2 == 0 && trimmed != "" {
		m.suites.enter(indent(text), trimmed)
	}
	return false
}

func (m *mocha) failureLine(text, trimmed string) {
	if title := mochaTitle.match(text); title != nil {
		m.found.fail(m.current)
		m.current, m.titled, trimmed = &Problem{}, false, title[1]
	}
	switch {
	case m.current == nil:
	case m.titled:
		// Mocha adds a diff of its own to one that the error has already.
		if trimmed == "+ expected - actual" && len(m.current.head) > 1 {
			m.current.inStack = true
		}
		m.current.scriptLine(text)
	default:
		trimmed, m.titled = strings.CutSuffix(trimmed, ":")
		m.current.Test = clip(strings.TrimPrefix(m.current.Test+nameSeparator+trimmed, nameSeparator))
		if m.titled && strings.Contains(trimmed, `" hook`) {
			m.current.Test, m.found.Incomplete = "", true
		}
	}
}

func (m *mocha) finish() *Findings {
	if !m.found.Runner { // other tools print ticks too
		return &Findings{}
	}
	m.found.fail(m.current)
	return &m.found
}
