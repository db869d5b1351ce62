package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// GitPaths returns the absolute paths in which git keeps its data for the
// workspace and for the repositories in it: each .git and, where that is a
// file, the folders that it leads to. The workspace's own .git need not exist.
func (w *Workspace) GitPaths(ctx context.Context) ([]string, error) {
	landmarks, err := w.allLandmarks(ctx)
	if err != nil {
		return nil, err
	}
	tops := []string{w.root, FindRoot(w.root)}
	for _, name := range landmarks {
		if dir, base := path.Split(name); base == ".git" && !slices.ContainsFunc(strings.Split(dir, "/"), holdsScratchRepositories) {
			tops = append(tops, w.abs(dir))
		}
	}
	var paths []string
	for _, top := range tops {
		own, common := gitFolders(top)
		paths = append(paths, filepath.Join(top, ".git"), own, common)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" }), nil
}

// holdsScratchRepositories reports whether builds and tests make and remove
// repositories in a folder of this name.
func holdsScratchRepositories(name string) bool {
	return holdsDependencies(name) || slices.Contains([]string{".venv", "venv", "target", "build", "dist", "tmp"}, name)
}

// SetAsideGit moves the workspace's .git into .darn. It is for one that a
// confined command has made: git would later run its hooks, unconfined.
func (w *Workspace) SetAsideGit() (KeptFile, error) {
	if _, err := w.StateDir(keptFolder); err != nil {
		return KeptFile{}, err
	}
	kept := KeptFile{Path: ".git", Why: whyGit, Copy: fmt.Sprintf("%s/%s/git.%d.kept", stateFolder, keptFolder, time.Now().UnixMicro())}
	if err := os.Rename(w.abs(".git"), w.abs(kept.Copy)); err != nil {
		return KeptFile{}, err
	}
	w.setAside.Store(&kept)
	return kept, nil
}
