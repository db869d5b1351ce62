package validate

import (
	"cmp"
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"darn/internal/proc"
	"darn/workspace"
)

//go:embed recipes.json
var recipesJSON []byte

// maxProjects bounds the projects of one ecosystem that get checks; the shallowest win.
const maxProjects = 8

// A cookbook says how to find one ecosystem's projects and their checks.
type cookbook struct {
	Name       string
	Markers    []string // files that make their folder a project
	Loose      string   // files that make the root a project, if they lie in no other
	Nested     bool     // a project's checks do not reach a project inside it
	LastResort bool     // only at the root, and only for kinds that nothing else provides
	Recipes    []recipe // for each kind, the first that fits is used
}

// A recipe is a command and the conditions under which it fits a project.
// {python} and {manager} in the command stand for the project's interpreter and
// package manager; any other {program} must be installed.
type recipe struct {
	Kind     Kind
	Command  string
	Config   map[string]string // one of these files (globs) exists and matches its pattern
	Unless   map[string]string // and none of these does
	Files    string            // some file's path matches this,
	Except   string            // and not this,
	Holding  string            // and its text matches this
	Needs    string            // this program is installed
	Script   string            // package.json has this script, and it is safe to run,
	ScriptIs string            // and matches this
	Manager  string            // the package manager is this one
	Alone    bool              // no other ecosystem gave any check
}

var cookbooks = sync.OnceValue(func() []cookbook { return mustDecode[[]cookbook](recipesJSON) })

// Detect returns a project's checks: builds, then linters, then tests. A kind
// in set takes that command instead, or is skipped if the command is empty.
// It runs nothing.
func Detect(root string, files []string, set map[string]string) (checks []Check) {
	detected := detect(root, files)
	written := Commands(detected)
	for _, kind := range kinds() {
		// Writing the detected commands down must not cost them their environment.
		if command, ok := set[string(kind)]; ok && command != written[string(kind)] {
			if strings.TrimSpace(command) != "" {
				checks = append(checks, Check{kind, command, kind.setting()})
			}
			continue
		}
		for _, check := range detected {
			if check.Kind == kind {
				checks = append(checks, check)
			}
		}
	}
	return checks
}

// Commands writes checks as settings: one command for each kind, even in a
// project of several languages.
func Commands(checks []Check) map[string]string {
	byKind := map[string][]string{}
	for _, check := range checks {
		byKind[string(check.Kind)] = append(byKind[string(check.Kind)], check.Command)
	}
	commands := map[string]string{}
	for kind, all := range byKind {
		if commands[kind] = all[0]; len(all) > 1 {
			commands[kind] = "(" + strings.Join(all, ") && (") + ")" // each may change folder
		}
	}
	return commands
}

func kinds() []Kind { return []Kind{Build, Lint, Test} }

func detect(root string, files []string) []Check {
	var checks []Check
	for _, book := range cookbooks() {
		elsewhere := slices.Clone(checks)
		covered := map[Kind][]string{} // the folders that have a check
		for _, p := range book.projects(root, files) {
			for _, r := range book.Recipes {
				taken := slices.ContainsFunc(covered[r.Kind], func(dir string) bool {
					return dir == p.dir || !book.Nested && within(p.dir, dir)
				})
				yields := book.LastResort && (p.dir != "." ||
					slices.ContainsFunc(elsewhere, func(c Check) bool { return r.Alone || c.Kind == r.Kind }))
				if taken || yields {
					continue
				}
				if check, ok := p.check(r); ok {
					checks, covered[r.Kind] = append(checks, check), append(covered[r.Kind], p.dir)
				}
			}
		}
	}
	return checks
}

// projects lists the folders that hold one of the cookbook's projects, outer ones first.
func (b cookbook) projects(root string, files []string) []*project {
	var found []*project
	add := func(dir, marker string) {
		if !slices.ContainsFunc(found, func(p *project) bool { return p.dir == dir }) {
			found = append(found, &project{root: root, dir: dir, marker: marker, all: files})
		}
	}
	for _, marker := range b.Markers {
		for _, file := range files {
			if strings.HasSuffix(file, marker) && path.Base(file) == marker && !isAside(file) {
				add(path.Dir(file), file)
			}
		}
	}
	if b.Loose != "" {
		loose := regexp.MustCompile(b.Loose)
		for _, file := range files {
			claimed := func(p *project) bool { return within(file, p.dir) }
			if workspace.IsTest(file) && loose.MatchString(file) && !inFolder(file, asideFolders()) && !slices.ContainsFunc(found, claimed) {
				add(".", file)
			}
		}
	}
	depth := func(p *project) int { return strings.Count(path.Join(p.dir, "x"), "/") }
	slices.SortFunc(found, func(a, b *project) int { return cmp.Or(depth(a)-depth(b), strings.Compare(a.dir, b.dir)) })
	return found[:min(len(found), maxProjects)]
}

// isAside reports whether a manifest belongs to a sample, a fixture or somebody else's code.
func isAside(file string) bool {
	return inFolder(file, append(asideFolders(), "test", "tests", "__tests__"))
}

func asideFolders() []string {
	return []string{
		"testdata", "fixtures", "__fixtures__", "vendor", "third_party", "node_modules", "site-packages",
		"example", "examples", "samples", "templates", "doc", "docs",
	}
}

func inFolder(file string, names []string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return slices.Contains(names, folder) || folder != "." && strings.HasPrefix(folder, ".")
	})
}

func within(name, dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }

// check returns a recipe's check, if the recipe fits.
func (p *project) check(r recipe) (Check, bool) {
	source := p.marker
	if r.Config != nil {
		if source = p.configured(r.Config); source == "" {
			return Check{}, false
		}
	}
	if r.Script != "" {
		source = p.marker
	}
	fits := p.configured(r.Unless) == "" && (r.Script == "" || p.hasScript(r.Script, r.ScriptIs)) && (r.Manager == "" || r.Manager == p.manager()) &&
		(r.Needs == "" || p.program(r.Needs) != "") && (r.Files == "" || p.hasFile(r))
	if !fits {
		return Check{}, false
	}
	command := r.Command
	if placeholder, rest, ok := strings.Cut(command, "}"); ok {
		program := p.program(strings.TrimPrefix(placeholder, "{"))
		if program == "" {
			return Check{}, false
		}
		command = proc.Quote(program) + rest
	}
	if p.dir != "." {
		dir := p.dir
		if strings.HasPrefix(dir, "-") {
			dir = "./" + dir
		}
		command = "cd " + proc.Quote(dir) + " && " + command
	}
	return Check{r.Kind, command, detectedFrom + source}, true
}
