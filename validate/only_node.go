package validate

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A nodeRun is a check's command with its package script written out, so that
// the test runner inside can be given arguments.
type nodeRun struct {
	call
	runner string // "node", "mocha", "jest" or "vitest"
	at     int    // where its arguments go
	env    []string
}

func (c *Checker) nodeRun(command string) (nodeRun, bool) {
	plain, ok := parseCall(command)
	if !ok {
		return nodeRun{}, false
	}
	p := &project{root: c.ws.Root(), dir: startDir(command)}
	if slices.Contains([]string{"npm", "pnpm", "yarn"}, plain.words[0]) {
		if plain, ok = p.script(plain); !ok {
			return nodeRun{}, false
		}
	}
	search := []string{p.abs("node_modules/.bin"), filepath.Join(p.root, "node_modules/.bin"), os.Getenv("PATH")}
	run := nodeRun{call: plain, env: []string{"PATH=" + strings.Join(search, string(filepath.ListSeparator))}}
	for i, word := range plain.words {
		switch name := strings.TrimSuffix(path.Base(word), ".js"); {
		case name == "jest" || name == "vitest" || name == "mocha":
			run.runner, run.at = name, i+1
			if run.at < len(plain.words) && plain.words[run.at] == "run" {
				run.at++
			}
			return run, true
		case word == "--test":
			run.runner, run.at = "node", i+1
			return run, true
		}
	}
	return nodeRun{}, false
}

// script returns the call that a package manager would make, unless it would do more besides.
func (p *project) script(manager call) (call, bool) {
	at := 1
	if manager.runs(manager.words[0], "run") {
		at++
	}
	if at >= len(manager.words) || !filepath.IsLocal(p.dir) {
		return call{}, false
	}
	scripts, name, extra := p.manifest(".").Scripts, manager.words[at], manager.typed[at+1:]
	if scripts[name] == "" || scripts["pre"+name] != "" || len(extra) > 0 && extra[0] != "--" {
		return call{}, false
	}
	return parseCall(manager.prefix + scripts[name] + " " + strings.Join(extra[min(len(extra), 1):], " "))
}

// job returns the run narrowed to some tests, with more arguments for the runner.
func (n nodeRun) job(tests []string, more ...string) job {
	var files, titles []string
	for _, test := range tests {
		parts := strings.Split(test, " > ")
		if n.namesFiles() {
			files, parts = append(files, parts[0]), parts[1:]
		}
		for i := range parts {
			parts[i] = regexp.QuoteMeta(parts[i])
		}
		if n.runner == "node" { // matches one title at a time, and reaches a subtest only through its parent
			titles = append(titles, parts...)
		} else {
			titles = append(titles, strings.Join(parts, "( | > )"))
		}
	}
	return n.matching(unique(files), "^ ?("+strings.Join(unique(titles), "|")+")$", more...)
}

func (n nodeRun) matching(files []string, pattern string, more ...string) job {
	flag := map[string]string{"node": "--test-name-pattern=", "mocha": "--grep=", "jest": "--testNamePattern=", "vitest": "--testNamePattern="}
	files = slices.Clone(files)
	for i := range files {
		if n.runner == "jest" {
			files[i] = regexp.QuoteMeta(files[i])
		}
	}
	return job{line: n.with(n.at, slices.Concat(files, []string{flag[n.runner] + pattern}, more)...), narrow: true, env: n.env}
}

// namesFiles reports whether a test's name begins with its file.
func (n nodeRun) namesFiles() bool { return n.runner == "jest" || n.runner == "vitest" }
