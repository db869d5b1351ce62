package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"darn/workspace/secret"
)

// Landmarks are the paths that matter wherever they lie, ignored or not: each
// .git, and the secret files whose values are to be masked. A walk notes those
// that it passes. Where no walk goes, a search with these bounds looks instead:
// through two levels of folders, as in apps/web/.env, and deeper while there are few.
const (
	nearDepth, nearFolders = 2, 2000
	farDepth, farFolders   = 6, 200
)

// survey is what the workspace knows of its landmarks.
type survey struct {
	mu        sync.Mutex
	landmarks []string
	walked    time.Time // when the walk that found them began
	doubted   time.Time // when RefreshSecrets was last called
	masker    *secret.Masker
}

// Secrets returns the masker for this workspace's secret values. It needs no
// Walk, but only after one does it know those deep in a large project.
func (w *Workspace) Secrets() *secret.Masker {
	s := &w.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.masker == nil {
		landmarks := s.landmarks
		if !s.walked.After(s.doubted) {
			landmarks = slices.Concat(landmarks, searchLandmarks(w.root, ""))
		}
		files := slices.DeleteFunc(slices.Clone(landmarks), func(name string) bool { return !secret.IsSource(name) })
		s.masker = secret.Load(w.root, files, os.Environ())
	}
	return s.masker
}

// RefreshSecrets has them collected anew, since .env may have changed.
func (w *Workspace) RefreshSecrets() { w.doubt() }

// doubt is RefreshSecrets, and adds landmarks that were just seen.
func (w *Workspace) doubt(landmarks ...string) {
	s := &w.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	s.landmarks, s.doubted, s.masker = slices.Concat(s.landmarks, landmarks), time.Now(), nil
}

// learn takes the landmarks from a walk that began at the given time.
func (w *Workspace) learn(landmarks []string, began time.Time) {
	s := &w.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	s.landmarks, s.walked, s.masker = landmarks, began, nil
}

// allLandmarks walks only if nothing has done so yet.
func (w *Workspace) allLandmarks(ctx context.Context) ([]string, error) {
	s := &w.survey
	s.mu.Lock()
	landmarks, walked := s.landmarks, !s.walked.IsZero()
	s.mu.Unlock()
	if walked {
		return landmarks, nil
	}
	if _, err := w.Walk(ctx); err != nil {
		return nil, err
	}
	return w.allLandmarks(ctx)
}

// isLandmark takes a folder's path with its final slash.
func isLandmark(name string) bool {
	return strings.HasSuffix(name, "/.git") || strings.HasSuffix(name, "/.git/") || secret.IsSource(name)
}

// searchLandmarks looks below folders, whose paths end in a slash, level by
// level. What it finds from the root, a walk followed by a search of the skipped
// folders finds too, so the index sees the same secrets from every command.
func searchLandmarks(root string, folders ...string) (landmarks []string) {
	var levels [farDepth + 1][]string
	enqueue := func(dir string) {
		if depth := strings.Count(dir, "/"); depth <= farDepth && !holdsNoLandmarks(path.Base(dir)) {
			levels[depth] = append(levels[depth], dir)
		}
	}
	for _, dir := range folders {
		enqueue(dir)
	}
	visited := 0
	for depth := range levels {
		slices.Sort(levels[depth])
		for _, dir := range levels[depth] {
			if visited++; visited > nearFolders || depth > nearDepth && visited > farFolders {
				return landmarks
			}
			entries, _ := os.ReadDir(filepath.Join(root, dir)) // what darn cannot read it cannot leak
			for _, e := range entries {
				name := dir + e.Name()
				if isLandmark(name) {
					landmarks = append(landmarks, name)
				}
				if e.IsDir() {
					enqueue(name + "/")
				}
			}
		}
	}
	return landmarks
}

func holdsNoLandmarks(folder string) bool {
	return holdsDependencies(folder) || slices.Contains([]string{".git", stateFolder, ".venv", "venv", ".cache", "target", "vendor"}, folder)
}
