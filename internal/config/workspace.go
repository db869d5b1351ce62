package config

import (
	"fmt"
	"os"
	"path/filepath"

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

func holdsHome(root string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		return root == filepath.Dir(root)
	}
	below, err := filepath.Rel(root, home)
	return err == nil && filepath.IsLocal(below)
}
