package validate

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed python/*.py
var pythonHooks embed.FS

// Folders in the session's temporary folder.
const (
	hookDir     = "darn-python"
	bytecodeDir = "pycache"
)

// pythonPlan is what the hook reads from plan.json.
type pythonPlan struct {
	Only  []string   `json:"only"`
	Trace *tracePlan `json:"trace"`
}

// pythonEnv loads the hook into any Python that a command starts. A command
// that replaces PYTHONPATH merely loses the hook, and is read from its text.
func (c *Checker) pythonEnv(s *scratch, check Check, plan pythonPlan) ([]string, error) {
	if err := installHooks(s.temp); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(plan)
	if err != nil {
		return nil, err
	}
	if err := s.temp.WriteFile(path.Join(s.name, "plan.json"), encoded, 0o600); err != nil {
		return nil, err
	}
	search := append([]string{s.shared(hookDir)}, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
	if check.detected() {
		search = append(search, sourceFolder(filepath.Join(c.ws.Root(), startDir(check.Command)))...)
	}
	return []string{
		"DARN_ROOT=" + c.ws.Root(),
		"DARN_RUN=" + s.path(""),
		"PYTHONPATH=" + strings.Join(search, string(filepath.ListSeparator)),
		"PYTHONPYCACHEPREFIX=" + s.shared(bytecodeDir),
		"PYTHONDONTWRITEBYTECODE=",
		"PYTHONUNBUFFERED=1",
		"PYTEST_ADDOPTS=" + os.Getenv("PYTEST_ADDOPTS") + " -rfEp", // names the passing tests too
	}, nil
}

// sourceFolder returns a project's src folder if its packages live there, so
// that the tests import the working copy whether or not it is installed.
func sourceFolder(project string) []string {
	src := filepath.Join(project, "src")
	modules, _ := fs.Glob(os.DirFS(src), "*.py")
	packages, _ := fs.Glob(os.DirFS(src), "*/*.py")
	if len(modules)+len(packages) == 0 || slices.Contains(modules, "__init__.py") {
		return nil
	}
	return []string{src}
}

// installHooks writes the hook's modules unless they are there already, which keeps their bytecode.
func installHooks(temp *os.Root) error {
	if err := temp.MkdirAll(hookDir, 0o700); err != nil {
		return err
	}
	return fs.WalkDir(pythonHooks, "python", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := pythonHooks.ReadFile(name)
		if err != nil {
			return err
		}
		target := path.Join(hookDir, entry.Name())
		if info, err := temp.Lstat(target); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(source)) {
			if present, _ := temp.ReadFile(target); bytes.Equal(present, source) {
				return nil
			}
		}
		if err := temp.RemoveAll(target); err != nil {
			return err
		}
		return temp.WriteFile(target, source, 0o600)
	})
}

// bytecodeCache keeps Python from running old code. Python trusts bytecode
// whose source has the same size and the same time in whole seconds, which two
// quick edits can share. So checks use a cache of their own, and this maps each
// of the workspace's files in it to the hash of the source that it came from.
type bytecodeCache map[string][sha256.Size]byte

func (b bytecodeCache) dropStale(temp *os.Root, root string) {
	eachBytecode(temp, root, func(compiled string, source [sha256.Size]byte) {
		if known, ok := b[compiled]; !ok || known != source {
			_ = temp.Remove(compiled) // fails only if it is gone already
			delete(b, compiled)
		}
	})
}

func (b bytecodeCache) remember(temp *os.Root, root string) {
	eachBytecode(temp, root, func(compiled string, source [sha256.Size]byte) {
		if _, ok := b[compiled]; !ok {
			b[compiled] = source
		}
	})
}

func eachBytecode(temp *os.Root, root string, visit func(compiled string, source [sha256.Size]byte)) {
	top := path.Join(bytecodeDir, filepath.ToSlash(root[len(filepath.VolumeName(root)):]))
	_ = fs.WalkDir(temp.FS(), top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // no Python has run yet
		}
		if entry.IsDir() && entry.Name() == "site-packages" {
			return fs.SkipDir
		}
		// calc.cpython-311.pyc, or test_calc.cpython-311-pytest-9.0.0.pyc
		if module, _, ok := strings.Cut(entry.Name(), "."); ok && !entry.IsDir() {
			source := filepath.Join(root, strings.TrimPrefix(path.Dir(name), top), module+".py")
			visit(name, hashFile(source))
		}
		return nil
	})
}

// hashFile returns zeros for what is not a readable regular file.
func hashFile(name string) (sum [sha256.Size]byte) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return sum
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return sum
	}
	return sha256.Sum256(data)
}
