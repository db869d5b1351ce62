package validate

import (
	"context"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"darn/validate/diagnostic"
	"darn/workspace"
)

// A locator finds the workspace's files by the names that one run's tools give them.
type locator struct {
	ws     *workspace.Workspace
	bases  []string                   // the folders that a relative path may start from
	byName func() map[string][]string // every file, under its last element; walks on first use
	found  map[string]string
	lines  map[string][]string
}

func newLocator(ctx context.Context, ws *workspace.Workspace, command string) *locator {
	return &locator{
		ws: ws, bases: append(folders(command), "."),
		found: map[string]string{}, lines: map[string][]string{},
		byName: sync.OnceValue(func() map[string][]string {
			entries, _ := ws.Walk(ctx) // without the list, a shortened path merely stays unknown
			byName := map[string][]string{}
			for _, entry := range entries {
				byName[path.Base(entry.Path)] = append(byName[path.Base(entry.Path)], entry.Path)
			}
			return byName
		}),
	}
}

// file returns the workspace's file that a tool means, or "".
func (l *locator) file(named string) string {
	file, ok := l.found[named]
	if !ok {
		file = l.search(named)
		l.found[named] = file
	}
	return file
}

func (l *locator) search(named string) string {
	if address, err := url.Parse(named); err == nil && address.Scheme == "file" {
		named = address.Path
	}
	if diagnostic.IsDependency(named) {
		return ""
	}
	if filepath.IsAbs(named) {
		return l.existing(named)
	}
	for _, base := range l.bases {
		if file := l.existing(path.Join(base, named)); file != "" {
			return file
		}
	}
	// Java names a file by its package, and make or a monorepo's tool by some folder of its own.
	named = path.Clean(named)
	match := ""
	for _, file := range l.byName()[path.Base(named)] {
		if strings.HasSuffix(file, "/"+named) {
			if match != "" {
				return ""
			}
			match = file
		}
	}
	if match != "" {
		return match
	}
	// go -trimpath names a file by its import path.
	if dir, ok := l.inGoModule(path.Dir(named)); ok {
		return l.existing(path.Join(dir, path.Base(named)))
	}
	return ""
}

func (l *locator) existing(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(l.ws.Root(), name)
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if file, err := l.ws.Clean(name); err == nil {
		return file
	}
	resolved, _ := filepath.EvalSymlinks(name) // a link from outside may lead in
	if file, err := l.ws.Clean(resolved); err == nil && resolved != "" {
		return file
	}
	return ""
}

// goDir returns a Go package's folder, or its import path if it is not in the workspace.
func (l *locator) goDir(importPath string) string {
	if dir, ok := l.inGoModule(importPath); ok {
		return dir
	}
	if importPath == "command-line-arguments" { // go test was given files
		return l.bases[0]
	}
	return importPath
}

func (l *locator) inGoModule(importPath string) (dir string, ok bool) {
	longest := ""
	for _, manifest := range l.byName()["go.mod"] {
		module := modfile.ModulePath([]byte(strings.Join(l.source(manifest), "\n")))
		if rest, in := strings.CutPrefix(importPath+"/", module+"/"); in && len(module) > len(longest) {
			longest, dir = module, path.Join(path.Dir(manifest), rest)
		}
	}
	return dir, longest != ""
}

// source returns a file's masked lines, or none if it cannot be shown.
func (l *locator) source(file string) []string {
	lines, ok := l.lines[file]
	if !ok {
		if f, err := l.ws.Read(file); err == nil {
			lines = strings.Split(f.Text, "\n")
		}
		l.lines[file] = lines
	}
	return lines
}

// tidy masks a tool's text and makes its paths relative.
func (l *locator) tidy(text string) string {
	text = strings.ReplaceAll(l.ws.Secrets().Mask(text), "file://"+l.ws.Root()+"/", "")
	return strings.ReplaceAll(text, l.ws.Root()+"/", "")
}
