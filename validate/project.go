package validate

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"darn/workspace"
)

// A project is a folder that one ecosystem's tools run in.
type project struct {
	root, dir string
	marker    string   // the file that made it a project
	all       []string // the workspace's files
}

// configured returns the first of the files that exists and matches its pattern, or "".
func (p *project) configured(config map[string]string) string {
	for _, glob := range slices.Sorted(maps.Keys(config)) {
		names, _ := fs.Glob(os.DirFS(p.abs(".")), glob) // the patterns are the table's own
		for _, name := range names {
			if regexp.MustCompile("(?m)" + config[glob]).Match(p.read(name)) {
				return path.Join(p.dir, name)
			}
		}
	}
	return ""
}

func (p *project) hasFile(r recipe) bool {
	const maxRead = 50
	wanted, holding := regexp.MustCompile(r.Files), regexp.MustCompile("(?m)"+r.Holding)
	except := regexp.MustCompile(r.Except)
	read := 0
	for _, file := range p.all {
		name := strings.TrimPrefix(file, p.dir+"/")
		if !within(file, p.dir) || !wanted.MatchString(name) || r.Except != "" && except.MatchString(name) {
			continue
		}
		if r.Holding == "" || holding.Match(p.read(name)) {
			return true
		}
		if read++; read == maxRead {
			break
		}
	}
	return false
}

// unsafeScript matches npm's placeholder, and scripts that rewrite files or never end.
const unsafeScript = `no test specified|--(fix|write|apply|watch(All)?|updateSnapshot|update)( |$)|\b(jest|vitest)\b.* -u( |$)|^(exit 0|true|echo [^&;|]*)$`

func (p *project) hasScript(name, shape string) bool {
	scripts := p.manifest(".").Scripts
	script := strings.TrimSpace(scripts[name])
	if script == "" || !regexp.MustCompile(shape).MatchString(script) {
		return false
	}
	unsafe := regexp.MustCompile(unsafeScript)
	for other, text := range scripts {
		runsToo := other == "pre"+name || other == "post"+name || slices.Contains(strings.Fields(script), other)
		if (other == name || runsToo && !strings.HasPrefix(text, "echo ")) && unsafe.MatchString(text) {
			return false
		}
	}
	return true
}

type packageJSON struct {
	Scripts        map[string]string
	PackageManager string
}

// manifest reads a package.json. A damaged one has no scripts.
func (p *project) manifest(dir string) (manifest packageJSON) {
	_ = json.Unmarshal(p.read(path.Join(dir, "package.json")), &manifest)
	return manifest
}

// manager returns the Node package manager that the project uses. Any can run
// a script, so npm stands in for one that is not installed.
func (p *project) manager() string {
	locks := [][2]string{{"pnpm", "pnpm-lock.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock"}, {"bun", "bun.lockb"}}
	for _, dir := range p.upwards() {
		named, _, _ := strings.Cut(p.manifest(dir).PackageManager, "@")
		for _, lock := range locks {
			if (named == lock[0] || named == "" && p.exists(path.Join(dir, lock[1]))) && onPath(lock[0]) {
				return lock[0]
			}
		}
	}
	return "npm"
}

// program returns how to start a program from the project's folder, or "" if
// it is not installed. The project's own copy wins over one on PATH.
func (p *project) program(name string) string {
	if name == "manager" {
		return p.manager()
	}
	inVenv := false
	for _, dir := range p.upwards() {
		for _, bin := range []string{".venv/bin", "venv/bin", "env/bin", ".env/bin", "node_modules/.bin"} {
			if program := path.Join(dir, bin, name); p.exists(program) {
				return program
			}
			inVenv = inVenv || p.exists(path.Join(dir, bin, "python"))
		}
	}
	switch {
	case name == "python" && (onPath("python3") || !onPath("python")):
		return "python3"
	case name == "pytest" && inVenv, !onPath(name): // the environment's Python cannot import another's pytest
		return ""
	}
	return name
}

// upwards lists the project's folder and those above it in the workspace, relative to it.
func (p *project) upwards() []string {
	dirs := []string{"."}
	for dir := p.dir; dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, path.Join(dirs[len(dirs)-1], ".."))
	}
	return dirs
}

func (p *project) abs(name string) string { return filepath.Join(p.root, p.dir, name) }

func (p *project) exists(name string) bool {
	_, err := os.Stat(p.abs(name))
	return err == nil
}

// read returns a file's text, or nothing if it is no ordinary text file.
func (p *project) read(name string) []byte {
	if info, err := os.Stat(p.abs(name)); err != nil || !info.Mode().IsRegular() || info.Size() > workspace.MaxReadSize {
		return nil
	}
	raw, _ := os.ReadFile(p.abs(name))
	text, _ := workspace.View(raw)
	return text
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
