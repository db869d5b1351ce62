package validate

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"darn/internal/proc"
)

//go:embed setup.json
var setupJSON []byte

// A setupSign is text that a tool prints when the machine, not the code, is at fault.
type setupSign struct {
	Text, Advice string
	Dependency   bool // a change can cause it too, by asking for something new
}

var knownSetupSigns = sync.OnceValue(func() []setupSign { return mustDecode[[]setupSign](setupJSON) })

var (
	notFound = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\S*sh|make(?:\[\d+\])?|\S*env):(?: line)?(?: \d+:)? ['‘]?([^\s:'’]+)['’]?: ` +
			`(?:not found|command not found|No such file or directory|Permission denied)`)
	})
	noModule = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`No module named '?([\w.]+)|Cannot find (?:module|package) ['"]([^'"./][^'"]*)|` +
			`Failed to (?:resolve import|load url) "?([\w@][^\s"]*)|no required module provides package ([^\s;:]+)`)
	})
)

// setupSigns remembers the first sign of each sort in a run's output.
type setupSigns struct {
	known   *setupSign
	program string // that the shell could not start
}

func (s *setupSigns) line(text string) {
	if s.program == "" && containsAny(text, "not found", "No such file", "Permission denied") {
		if m := notFound().FindStringSubmatch(text); m != nil {
			s.program = m[1]
		}
	}
	for i, sign := range knownSetupSigns() {
		if s.known == nil && strings.Contains(text, sign.Text) {
			s.known = &knownSetupSigns()[i]
		}
	}
}

// blameSetup turns a failed result into a broken one where no edit could mend it.
func blameSetup(r *Result, ended proc.Result, output *transcript, past history) {
	ranBefore := past.worked
	unexplained := !slices.ContainsFunc(r.Failures, func(f Failure) bool { return !f.Unread })
	signs := output.setup
	orSet := r.orSet()
	switch {
	case signs.known != nil && (signs.known.Dependency || unexplained):
		r.Advice = signs.known.Advice + orSet
		if !signs.known.Dependency || !ranBefore {
			r.Status = Broken
		}
	case ended.Blocked != "":
		if r.Advice = ended.Blocked; !markBlocked(r, past) {
			r.Status = Broken
		}
	case unexplained && r.Ran == 0 && (signs.program != "" || r.Exit == 127 || r.Exit == 126):
		program := cmp.Or(signs.program, "its program")
		r.Advice = fmt.Sprintf("could not start %s; install %s%s", program, program, orSet)
		if containsAny(r.Command, "npm ", "pnpm ", "yarn ") && !strings.Contains(r.Command, program) {
			r.Advice = fmt.Sprintf("could not start %s; install the project's packages (`npm install`)%s", program, orSet)
		}
		if !ranBefore {
			r.Status = Broken
		}
	default:
		blameModules(r, output.files, ranBefore)
	}
	r.Advice = output.files.tidy(r.Advice)
}

// orSet ends a piece of advice with the setting that replaces the command, if there is one.
func (c Check) orSet() string {
	if !slices.Contains(kinds(), c.Kind) {
		return ""
	}
	return ", or set " + c.Kind.setting()
}

// blameModules calls a run broken if nothing passed and all that failed was the
// import of dependencies. A module that the project does not declare may be one
// that the task is to write, so it is an ordinary failure.
func blameModules(r *Result, files *locator, ranBefore bool) {
	var modules []string
	others := len(r.Passed) > 0
	for _, f := range r.Failures {
		if f.Missing == "" || !files.isDependency(f) {
			others = true
		} else if !slices.Contains(modules, f.Missing) {
			modules = append(modules, f.Missing)
		}
	}
	if len(modules) == 0 {
		return
	}
	r.Advice = fmt.Sprintf("%s cannot be imported; install the project's dependencies%s",
		strings.Join(modules[:min(len(modules), 5)], ", "), r.orSet())
	if !others && !ranBefore {
		r.Status = Broken
	}
}

// isDependency reports whether a missing module is one to install: it is not
// the project's own, and a manifest names it or the command itself asked for it.
func (l *locator) isDependency(f Failure) bool {
	top, _, _ := strings.Cut(f.Missing, "/")
	if path.Ext(f.Path) == ".py" {
		top, _, _ = strings.Cut(top, ".")
	}
	if f.Unread || top == "pytest" {
		return true
	}
	names := l.byName()
	isPackage := func(file string) bool { return path.Base(path.Dir(file)) == top }
	if path.Ext(f.Path) == ".go" || len(names[top+".py"]) > 0 || slices.ContainsFunc(names["__init__.py"], isPackage) {
		return false
	}
	declared := regexp.MustCompile(`(?im)(?:^\s*|["'])(?:py|python-)?` +
		strings.ReplaceAll(regexp.QuoteMeta(top), "_", "[-_]") + `(?:[^\w\s]|\s*$|\s*[=<>~;#])`)
	for name, manifests := range names {
		if !isManifest(name) {
			continue
		}
		for _, manifest := range manifests {
			for _, line := range l.source(manifest) {
				if declared.MatchString(line) && !strings.HasPrefix(strings.TrimLeft(line, " \t\""), "name") {
					return true
				}
			}
		}
	}
	return false
}

func isManifest(name string) bool {
	return slices.Contains([]string{"pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "tox.ini", "package.json"}, name) ||
		strings.Contains(name, "requirements") && path.Ext(name) == ".txt"
}

// missingModule returns the module that a message says could not be imported, or "".
func missingModule(text string) string {
	if !containsAny(text, "module", "package", "Failed to") {
		return ""
	}
	m := noModule().FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	return cmp.Or(m[1:]...)
}

// mustDecode reads one of the embedded tables, which the tests prove well-formed.
func mustDecode[T any](data []byte) (table T) {
	if err := json.Unmarshal(data, &table); err != nil {
		panic(err)
	}
	return table
}
