package tool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"darn/validate"
	"darn/workspace"
)

// open reads the file that the model means, if only one can be meant.
func open(ctx context.Context, env Env, named string) (*workspace.File, error) {
	return openWith(ctx, env, named, env.Workspace().Read)
}

// OpenRaw reads the bytes of the file that the model means, if it has no more than limit.
func OpenRaw(ctx context.Context, env Env, named string, limit int64) (*workspace.File, error) {
	return openWith(ctx, env, named, func(path string) (*workspace.File, error) { return env.Workspace().ReadRaw(path, limit) })
}

func openWith(ctx context.Context, env Env, named string, read func(path string) (*workspace.File, error)) (*workspace.File, error) {
	file, err := read(named)
	if errors.Is(err, workspace.ErrNotText) {
		return nil, fmt.Errorf("%w. path must be the full name of one text file", err)
	}
	if !errors.Is(err, fs.ErrNotExist) && !isInvented(named) {
		return file, err
	}
	all, err := pathsBelow(ctx, env, ".")
	if err != nil {
		return nil, err
	}
	const shown = 5
	switch near := validate.ResolvePath(named, all); len(near) {
	case 0:
		return nil, missingError(named)
	case 1:
		return read(near[0])
	default:
		return nil, fmt.Errorf("there is no %s; it could mean any of %s. Name the file in full", named, strings.Join(near[:min(shown, len(near))], ", "))
	}
}

type missingError string

func (e missingError) Error() string {
	return fmt.Sprintf("there is no file %s; look for it with find_files", string(e))
}

// folder cleans the name of a file or folder; none, or "/", is the whole
// workspace. Of an invented path it takes the longest end that exists.
func folder(env Env, named string) (string, error) {
	ws := env.Workspace()
	if named == "" || named == "/" {
		return ".", nil
	}
	clean, err := ws.Clean(named)
	if err == nil || !isInvented(named) {
		return clean, err
	}
	for rest, more := named, true; more; {
		_, rest, more = strings.Cut(rest, "/")
		if clean, err := ws.Clean(rest); err == nil && exists(filepath.Join(ws.Root(), clean)) {
			return clean, nil
		}
	}
	return "", fmt.Errorf(`there is no %s; give a path from the project's root, which is "."`, named)
}

// isInvented spots a path such as /home/user/app/main.py, which small models make up.
func isInvented(named string) bool { return strings.HasPrefix(named, "/") && !exists(named) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// pathsBelow lists the project's files in a clean folder, in order.
func pathsBelow(ctx context.Context, env Env, dir string) ([]string, error) {
	entries, err := env.Workspace().Walk(ctx)
	var paths []string
	for _, entry := range entries {
		if dir == "." || entry.Path == dir || strings.HasPrefix(entry.Path, dir+"/") {
			paths = append(paths, entry.Path)
		}
	}
	return paths, err
}
