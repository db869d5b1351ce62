package agent

import (
	"fmt"
	"maps"
	"path/filepath"

	"darn/internal/config"
	"darn/workspace"
)

// Options adjusts Open.
type Options struct {
	Hooks
	// Settings override the environment, dir's .env and the user's config file,
	// as flags do. The keys are those of docs/settings.md, and MODEL and BASE_URL.
	Settings map[string]string
}

// Open starts a session on the project in dir, after rolling back any run that
// was killed there. The caller closes it.
func Open(dir string, options Options) (*Session, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	given := map[string]string{"WORKSPACE_DIR": dir}
	maps.Copy(given, options.Settings)
	settings, err := config.LoadIn(dir, given)
	if err != nil {
		return nil, err
	}
	ws, err := settings.OpenWorkspace()
	if err != nil {
		return nil, err
	}
	recovered, err := ws.Recover()
	if err != nil {
		return nil, err
	}
	s := New(ws, settings, options.Hooks)
	s.note(settings.Warnings...)
	for _, run := range recovered {
		s.note(fmt.Sprintf("run %s was cut short, and has been rolled back", run.ID))
		for _, file := range run.Kept {
			s.note(file.String())
		}
	}
	return s, nil
}

// Workspace is the session's files, and the way to list, show and undo its runs.
func (s *Session) Workspace() *workspace.Workspace { return s.ws }
