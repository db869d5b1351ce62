// Package workspace is the one door to the user's files. It confines paths,
// shows files as masked UTF-8 text, and changes them only inside a journalled
// transaction that can be rolled back, recovered after a kill, or undone.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// stateFolder holds everything that darn keeps in a workspace.
const stateFolder = ".darn"

// Workspace is a project folder. It is safe for concurrent use.
type Workspace struct {
	root     string // absolute, with symbolic links resolved
	survey   survey
	setAside atomic.Pointer[KeptFile] // by SetAsideGit, until a run lists it
	boundary func() error             // set by tests: see disk.step
}

// Open returns the workspace at dir. It neither walks nor writes.
func Open(dir string) (*Workspace, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("open the workspace: %w; name an existing folder with -w", err)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("open the workspace: %s is not a folder; name the project's folder with -w", dir)
	}
	return &Workspace{root: root}, nil
}

// Root returns the workspace's absolute path, with symbolic links resolved.
func (w *Workspace) Root() string { return w.root }

// StateDir makes .darn/<name>, hidden from git, and returns its absolute path.
// A clone can bring a .darn of its own, so no part of the path may be a link.
func (w *Workspace) StateDir(name string) (string, error) {
	dir := w.root
	for part := range strings.SplitSeq(strings.TrimSuffix(stateFolder+"/"+name, "/"), "/") {
		dir = filepath.Join(dir, part)
		info, err := os.Lstat(dir)
		if errors.Is(err, fs.ErrNotExist) {
			if err = os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
				err = nil // another darn made it just now
			}
		} else if err == nil && !info.IsDir() {
			return "", fmt.Errorf("%s is a link or a file where darn keeps a folder; remove it", dir)
		}
		if err != nil {
			return "", fmt.Errorf("make darn's state folder: %w; the workspace must be writable", err)
		}
	}
	return dir, w.hideStateFromGit()
}

func (w *Workspace) hideStateFromGit() error {
	const rule = "*\n"
	path := filepath.Join(w.root, stateFolder, ".gitignore")
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(rule)) {
		if found, _ := os.ReadFile(path); string(found) == rule {
			return nil
		}
	}
	// Renaming replaces a planted link instead of writing through it.
	temp, err := os.CreateTemp(filepath.Dir(path), "gitignore")
	if err == nil {
		_, err = temp.WriteString(rule)
		if err = errors.Join(err, temp.Close()); err == nil {
			return os.Rename(temp.Name(), path)
		}
		_ = os.Remove(temp.Name())
	}
	return fmt.Errorf("hide darn's state from git: %w", err)
}

// abs turns a workspace-relative path into one for the operating system.
func (w *Workspace) abs(path string) string {
	return filepath.Join(w.root, filepath.FromSlash(path))
}
