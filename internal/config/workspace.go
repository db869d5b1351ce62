package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"darn/workspace"
)

// OpenWorkspace opens the project, unless it is the home folder by mistake.
func (s Settings) OpenWorkspace() (*workspace.Workspace, error) {
	ws, err := workspace.Open(s.Workspace)
	if err == nil && !s.AllowHome && holdsHome(ws.Root()) {
		return nil, fmt.Errorf("%s is your home folder or holds it, and is no project; go to a project or name one with -w, or pass --allow-home to use it anyway", ws.Root())
	}
	return ws, err
}

// workspace lets the .env in dir narrow the workspace, but never lead out of dir.
func (r *reader) workspace(dir string) string {
	v, ok := r.lookup("WORKSPACE_DIR")
	if ok && v.layer == fromProject {
		// dir need not be darn's current folder: an editor names its own.
		if !filepath.IsAbs(v.text) && !strings.HasPrefix(v.text, "~") {
			v.text = filepath.Join(dir, v.text)
			r.layers[fromProject][v.key] = v.text
		}
		if path, err := absolute(v.text); err != nil || !within(dir, path) {
			r.ignore(v, "it lies outside the folder of that .env; use -w to work there")
		}
	}
	if root := read(r, "WORKSPACE_DIR", "", folder); root != "" {
		return root
	}
	return workspace.FindRoot(dir)
}

func holdsHome(root string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		_, err = os.Stat(home)
	}
	return root == filepath.Dir(root) || err == nil && within(root, home)
}

// within reports whether path is dir or lies below it: by where its links lead
// or, if it does not exist, by its spelling.
func within(dir, path string) bool {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return false
		}
	}
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
