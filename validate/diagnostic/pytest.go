package diagnostic

import "strings"

var (
	pytestBanner  = pattern{hint: "= ", source: `^=+ (.+?) =+$`}
	pytestTitle   = pattern{hint: "_ ", source: `^_+ (.*[^_ ].*?) _+$`}
	pytestFrame   = pattern{hint: ":", source: `^([^\s:][^:]*\.\w+):(\d+):(?: (.*))?$`}
	pytestSummary = pattern{hint: " in ", source: `^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|subtests passed)|no tests ran) in \d[\d.]*(?:s| seconds)`}
	pytestVerdict = pattern{hint: ".", source: `^(PASSED|FAILED|ERROR|SUBFAILED[(\[].*?[)\]]) ([^\s:]+\.\w+(?:::.*| - .*)?)$`}
)

// pytest reads pytest's report in any --tb style. The failures' sections give
// the details, and the short summary after them gives the tests' full names.
type pytest struct {
	found    Findings
	part     string   // the last banner
	sections Findings // each under its title
	titles   map[string][]int
	current  *Problem
	captured bool // past the traceback, in the test's own output
	native   bool
}

func (p *pytest) line(text string) bool {
	if m := pytestSummary.match(text); m != nil {
		p.endReport()
		p.found.Runner = true
		p.found.Ran += count(m[1], "passed", "failed")
		p.found.Failed = p.found.Failed || count(m[1], "failed", "error", "errors") > 0
		return false
	}
	if m := pytestBanner.match(text); m != nil {
		p.endSection()
		p.part = clip(m[1])
		return false
	}
	switch {
	case strings.HasPrefix(text, "!!!"): // interrupted, or stopped after the first failure
		p.found.Incomplete = p.found.Incomplete || p.part != ""
	case strings.HasPrefix(text, "ImportError while loading conftest"):
		p.part, p.current = "ERRORS", &Problem{Test: "ERROR collecting conftest.py"}
	case p.part == "FAILURES" || p.part == "ERRORS":
		p.sectionLine(text)
	case p.part == "short test summary info":
		if m := pytestVerdict.match(text); m != nil {
			return p.verdict(m[1], m[2])
		}
	}
	return false
}

func (p *pytest) sectionLine(text string) {
	if m := pytestTitle.match(text); m != nil {
		p.endSection()
		p.current = &Problem{Test: clip(m[1])}
		return
	}
	if p.current == nil { // --tb=line has no titles
		if m := pytestFrame.match(text); m != nil {
			problem := &Problem{}
			problem.callee(m[1], number(m[2]))
			problem.say(m[3])
			p.sections.fail(problem)
		}
		return
	}
	p.captured = p.captured || strings.HasPrefix(text, "-----")
	p.native = p.native || strings.HasPrefix(text, "Traceback (most")
	switch {
	case p.captured:
	case p.native:
		p.current.pythonLine(text)
	case strings.HasPrefix(text, "E "):
		if text = text[1:]; pythonFrame.match(text) != nil || len(p.current.Places) > 0 && p.current.silent() && indent(text) > 5 {
			p.current.pythonLine(text) // a syntax error's place and source
		} else {
			p.current.say(strings.TrimSpace(text))
		}
	case hasPrefix(text, "During handling of the above", "The above exception was"):
		p.current.Places = nil
		p.current.forgetText()
	default:
		if m := pytestFrame.match(text); m != nil {
			p.current.callee(m[1], number(m[2]))
		}
	}
}

func (p *pytest) endSection() {
	p.sections.fail(p.current)
	p.current, p.captured, p.native = nil, false, false
}

func (p *pytest) verdict(verdict, rest string) (routine bool) {
	test, message := cutNodeID(rest)
	if verdict == "PASSED" {
		p.found.pass(test)
		return true
	}
	problem := p.section(test)
	if problem.silent() {
		problem.say(message)
	}
	file, _, isTest := strings.Cut(test, "::")
	if len(problem.Places) == 0 {
		problem.callee(file, 0)
	}
	if problem.Test = test; !isTest {
		problem.Test, p.found.Incomplete = "", true
	}
	p.found.fail(&problem)
	return false
}

// section takes the first unclaimed section whose title fits a test.
func (p *pytest) section(test string) Problem {
	if p.titles == nil {
		p.titles = map[string][]int{}
		for i, s := range p.sections.Problems {
			title := s.Test
			if !strings.Contains(title, "[") {
				title, _, _ = strings.Cut(title, " (") // a subtest's values
			}
			p.titles[title] = append(p.titles[title], i)
		}
	}
	titles := []string{"ERROR collecting " + test}
	if _, name, ok := strings.Cut(test, "::"); ok {
		name = strings.Replace(name, "::", ".", strings.Count(strings.SplitN(name, "[", 2)[0], "::"))
		titles = []string{name, "ERROR at setup of " + name, "ERROR at teardown of " + name, "[doctest] " + name, ""}
	}
	for _, title := range titles {
		if queue := p.titles[title]; len(queue) > 0 {
			p.titles[title] = queue[1:]
			return p.sections.Problems[queue[0]]
		}
	}
	return Problem{}
}

// cutNodeID splits "id - message", where the id's parameters may hold " - " too.
func cutNodeID(text string) (id, message string) {
	dash, bracket := strings.Index(text, " - "), strings.Index(text, "[")
	if bracket < 0 || dash >= 0 && dash < bracket {
		id, message, _ = strings.Cut(text, " - ")
		return id, message
	}
	if id, message, ok := strings.Cut(text, "] - "); ok {
		return id + "]", message
	}
	return text, ""
}

// endReport falls back on the sections' titles if there was no short summary.
func (p *pytest) endReport() {
	p.endSection()
	if p.titles == nil {
		for _, problem := range p.sections.Problems {
			if strings.HasPrefix(problem.Test, "ERROR collecting") {
				problem.Test, p.found.Incomplete = "", true
			}
			p.found.fail(&problem)
		}
	}
	p.part, p.sections, p.titles = "", Findings{}, nil
}

func (p *pytest) finish() *Findings {
	p.endReport()
	return &p.found
}
