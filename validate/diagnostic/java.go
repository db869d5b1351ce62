package diagnostic

import (
	"path"
	"strings"
)

var (
	javaFrame = pattern{hint: "at ", source: `^\s+at (?:\S*/)?([\w.$]+)\.[^.(]+\((\w+\.\w+):(\d+)\)`}
	// Surefire 3 prints "a.B.test", and Surefire 2 "test(a.B)".
	surefireTitle  = pattern{hint: " <<< ", source: `^(?:\[ERROR\] )?(.+?)(?: --)? +Time elapsed: .* <<< (?:FAILURE|ERROR)!$`}
	surefireOld    = pattern{hint: "(", source: `^([^.(]+)\(([\w.$]+)\)$`}
	surefireTotals = pattern{hint: "Tests run: ", source: `^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$`}
	gradleVerdict  = pattern{hint: " > ", source: `^(\w.* > .*) (PASSED|FAILED)$`}
	gradleCause    = pattern{hint: " at ", source: `^\s+(\S.*) at (\w+\.\w+):(\d+)$`}
	gradleTask     = pattern{hint: "> Task ", source: `^> Task \S*:test(?:\w+Test)?(?: UP-TO-DATE| FROM-CACHE| FAILED)?$`}
	gradleTotals   = pattern{hint: " completed, ", source: `^(\d+) tests? completed, `}
)

// java reads Maven's Surefire, Gradle's test task, and an uncaught exception.
// The compiler's messages are left to located.
type java struct {
	found   Findings
	current *Problem
	nothing bool // a module had no tests
	tested  bool // Gradle ran some tests, which it does not count if all pass
}

func (j *java) line(text string) bool {
	if m := surefireTotals.match(text); m != nil {
		j.found.Runner = true
		j.found.Ran += max(number(m[1])-number(m[4]), 0)
	} else if m := gradleTotals.match(text); m != nil {
		j.found.Runner = true
		j.found.Ran += max(number(m[1])-count(text, "skipped"), 0)
	}
	if m := gradleVerdict.match(text); m != nil {
		j.end()
		if m[2] == "PASSED" {
			j.found.Runner = true
			j.found.pass(m[1])
			return true
		}
		j.current = &Problem{Test: clip(m[1])}
		return false
	}
	if m := surefireTitle.match(text); m != nil && !strings.HasPrefix(m[1], "Tests run:") {
		j.end()
		j.current = &Problem{Test: clip(m[1])}
		if old := surefireOld.match(m[1]); old != nil {
			j.current.Test = clip(old[2] + "." + old[1])
		}
		return false
	}
	switch {
	case hasPrefix(text, "[ERROR] COMPILATION ERROR", "> Compilation failed"):
		j.found.Failed, j.found.BuildFailed, j.found.Incomplete = true, true, true
	case text == "[INFO] No tests to run." || text == "[INFO] Tests are skipped." || text == "> Task :test NO-SOURCE":
		j.nothing = true
	case gradleTask.match(text) != nil:
		j.tested = true
	case strings.HasPrefix(text, `Exception in thread "`):
		j.end()
		_, message, _ := strings.Cut(text, `" `)
		j.current = &Problem{}
		j.current.say(message)
	case j.current != nil:
		j.errorLine(text)
	}
	return false
}

func (j *java) errorLine(text string) {
	p := j.current
	if m := javaFrame.match(text); m != nil {
		p.inStack = true
		if !hasPrefix(m[1], "java.", "jdk.", "sun.", "org.junit.", "org.gradle.", "org.apache.maven.") {
			p.caller(path.Join(path.Dir(strings.ReplaceAll(m[1], ".", "/")), m[2]), number(m[3]))
		}
	} else if m := gradleCause.match(text); m != nil {
		p.say(m[1])
		p.callee(m[2], number(m[3]))
		p.inStack = true
	} else if p.inStack && text == "" || hasPrefix(text, "[INFO]", "[ERROR]", "> Task") {
		j.end()
	} else if trimmed := strings.TrimSpace(text); !p.inStack || strings.HasPrefix(trimmed, "Caused by: ") {
		p.say(trimmed)
	}
}

func (j *java) end() {
	if j.current != nil && j.current.Test == "" {
		j.found.stray(j.current)
	} else {
		j.found.fail(j.current)
	}
	j.current = nil
}

func (j *java) finish() *Findings {
	j.end()
	j.found.Runner = j.found.Runner || j.nothing || j.tested
	j.found.Uncounted = j.tested && len(j.found.Passed) == 0
	return &j.found
}
