package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"
)

// ErrOutside marks a path that leaves the workspace, or enters .git or .darn.
var ErrOutside = errors.New("not among the workspace's files")

// maxLinks is how many symbolic links one path may pass through, as on Linux.
const maxLinks = 40

// Clean turns a path as a model or a user writes it into a workspace-relative
// one with forward slashes; the workspace itself is ".". The file need not
// exist. A path that leads outside or into .git or .darn, by its spelling or
// through a symbolic link, is refused with ErrOutside.
func (w *Workspace) Clean(name string) (string, error) {
	if name == "" || strings.ContainsRune(name, 0) {
		return "", fmt.Errorf("%q is not a path; give one relative to the workspace", name)
	}
	// A real name may hold quotes, spaces and backslashes, so it wins over tidying.
	rel, err := w.relative(name)
	if tidied := tidy(name); tidied != name && tidied != "" && (err != nil || !exists(w.abs(rel))) {
		rel, err = w.relative(tidied)
	}
	if err != nil {
		return "", err
	}
	if _, err := w.resolve(rel); err != nil {
		return "", err
	}
	return rel, nil
}

// tidy removes what prose and other systems put around and inside a path.
func tidy(name string) string {
	name = strings.TrimSpace(name)
	for len(name) > 1 && name[0] == name[len(name)-1] && strings.ContainsAny(name[:1], "`'\"") {
		name = strings.TrimSpace(name[1 : len(name)-1])
	}
	return strings.ReplaceAll(name, `\`, "/")
}

func (w *Workspace) relative(name string) (string, error) {
	rel := filepath.Clean(filepath.FromSlash(name))
	if filepath.IsAbs(rel) {
		rel = w.belowRoot(rel)
	}
	rel = filepath.ToSlash(rel)
	if !isOrdinary(rel) || strings.HasPrefix(rel, "~/") && !exists(w.abs("~")) {
		return "", outside(name)
	}
	return rel, nil
}

// belowRoot returns an absolute path relative to the root, which the path may
// spell through a link (/tmp on macOS). A path elsewhere comes back unchanged.
func (w *Workspace) belowRoot(abs string) string {
	if rel, err := filepath.Rel(w.root, abs); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	for dir := abs; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved == w.root {
			return filepath.Join(".", abs[len(dir):])
		}
	}
	return abs
}

// resolve follows every symbolic link in a clean path and returns where a
// write to it would land. The end of the path need not exist.
func (w *Workspace) resolve(name string) (string, error) {
	done, todo := ".", strings.Split(name, "/")
	for links := 0; len(todo) > 0; {
		next := path.Join(done, todo[0])
		todo = todo[1:]
		if !isOrdinary(next) {
			return "", outside(name)
		}
		target, err := os.Readlink(w.abs(next))
		if err != nil { // not a link
			done = next
			continue
		}
		if links++; links > maxLinks {
			return "", fmt.Errorf("%s: its symbolic links form a loop", name)
		}
		if filepath.IsAbs(target) {
			if done, target = ".", w.belowRoot(target); filepath.IsAbs(target) {
				return "", outside(name)
			}
		}
		todo = append(strings.Split(filepath.ToSlash(target), "/"), todo...)
	}
	return done, nil
}

// isOrdinary reports whether a clean relative path stays, by its spelling,
// inside the workspace and out of every .git and .darn.
func isOrdinary(rel string) bool {
	if rel != path.Clean(rel) || !filepath.IsLocal(filepath.FromSlash(rel)) {
		return false
	}
	for part := range strings.FieldsFuncSeq(rel, func(r rune) bool { return r == '/' || r == '\\' }) {
		if isReserved(part) {
			return false
		}
	}
	return true
}

// isReserved reports whether some file system takes name for .git or .darn:
// macOS ignores letter case and invisible characters, and Windows ignores
// case, trailing dots and spaces and stream names, and has short aliases.
func isReserved(name string) bool {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, stateFolder) || strings.EqualFold(name, "git~1")
}

func outside(name string) error {
	return fmt.Errorf("%s is %w: it leads outside, or into .git or .darn; use a path inside the project", name, ErrOutside)
}

func exists(abs string) bool {
	_, err := os.Lstat(abs)
	return err == nil
}

// isMissing also covers a path whose folder is now a file.
func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// isRealFolder reports whether no part of a folder's path is a link.
func (w *Workspace) isRealFolder(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if info, err := os.Lstat(w.abs(name)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// isDirect reports whether name is reached without passing through a link.
func (w *Workspace) isDirect(name string) bool {
	parent, err := w.resolve(path.Dir(name))
	return err == nil && parent == path.Dir(name) && isOrdinary(name)
}
