package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"darn/workspace"
	"darn/workspace/secret"
)

const onMac = runtime.GOOS == "darwin"

// view is what a session's commands may do with the host's files. What it
// opens up is resolved once, so that no command can redirect it by a symlink.
type view struct {
	root    string
	scratch string   // darn's own files for the session
	allowed []string // by --allow-write
	places  map[string][]string
	git     []string          // where the repositories in and around the workspace keep their data
	copies  map[string]string // a file that holds secrets -> its copy without them
}

func newView(ctx context.Context, ws *workspace.Workspace, p Policy, scratch string) (*view, error) {
	git, err := ws.GitPaths(ctx)
	if err != nil {
		return nil, err
	}
	root := ws.Root()
	v := &view{root: root, scratch: scratch, places: map[string][]string{}, git: git}
	for _, dir := range p.Writable {
		if !exists(dir) {
			err = os.MkdirAll(dir, 0o755)
		}
		if err == nil {
			dir, err = realPath(dir)
		}
		if err != nil {
			return nil, fmt.Errorf("--allow-write: %w; name a folder that you can write to", err)
		}
		v.allowed = append(v.allowed, dir)
	}
	for _, known := range knownPlaces() {
		if known.marker != "" && !within(known.path, root) && exists(filepath.Join(root, known.marker)) {
			_ = os.MkdirAll(known.path, 0o755) // if it cannot be made, the tool that needs it will say so
		}
		v.places[known.kind] = append(v.places[known.kind], known.path)
	}
	for _, kind := range []string{"cache", "temp", "overlay", "private", "socket"} {
		v.places[kind] = resolved(v.places[kind]...)
	}
	return v, v.copyScrubbed()
}

func (v *view) temp() string { return filepath.Join(v.scratch, tempName) }

// writable lists the places where writes reach the host.
func (v *view) writable() []string {
	return slices.Concat([]string{v.root, v.temp()}, v.allowed, v.places["cache"])
}

// hidden lists the credentials, less those that the user has opened by name.
func (v *view) hidden() []string {
	return slices.DeleteFunc(resolved(v.places["hide"]...), func(path string) bool {
		return path == v.root || slices.Contains(v.allowed, path) || within(path, "/dev") // KUBECONFIG=/dev/null
	})
}

// protected lists what stays read-only inside the writable places. A symlink
// is listed along with its target, or it could be swapped.
func (v *view) protected() []string {
	paths := slices.Concat(v.places["protect"], v.git)
	paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(v.allowed, path) })
	paths = append(paths, filepath.Join(v.root, ".darn"))
	targets := resolved(paths...)
	for _, path := range paths {
		if _, err := os.Readlink(path); err == nil {
			targets = append(targets, filepath.Join(append(resolved(filepath.Dir(path)), filepath.Base(path))...))
		}
	}
	writable, hidden := v.writable(), v.hidden()
	return slices.DeleteFunc(targets, func(path string) bool {
		// A workspace may itself lie in a hidden folder.
		return !withinAny(path, writable) || withinAny(path, hidden) && !within(path, v.root)
	})
}

// copyScrubbed makes a copy without secrets of each settings file that has any.
func (v *view) copyScrubbed() error {
	files := slices.Clone(v.places["scrub"])
	for _, gitDir := range v.git {
		files = append(files, filepath.Join(gitDir, "config"))
	}
	v.copies = map[string]string{}
	for i, file := range resolved(files...) {
		text := readSmall(file)
		if clean := secret.Scrub(text); clean != text {
			v.copies[file] = filepath.Join(v.scratch, "scrubbed"+strconv.Itoa(i))
			if err := os.WriteFile(v.copies[file], []byte(clean), 0o600); err != nil {
				return fmt.Errorf("copy %s without its secrets: %w", file, err)
			}
		}
	}
	return nil
}
