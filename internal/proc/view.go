package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const onMac = runtime.GOOS == "darwin"

// view is what a session's commands may do with the host's files. What it
// opens up is resolved once, so that no command can redirect it by a symlink.
type view struct {
	root    string
	scratch string   // darn's own files for the session
	allowed []string // by --allow-write
	places  map[string][]string
	repos   []string          // the workspace and the repositories nested in it
	copies  map[string]string // a file that holds secrets -> its copy without them
}

func newView(p Policy, scratch string) (*view, error) {
	root, err := realPath(p.Root)
	if err != nil {
		return nil, fmt.Errorf("find the workspace: %w", err)
	}
	v := &view{root: root, scratch: scratch, places: map[string][]string{}, repos: findRepos(root)}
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
	paths := slices.Concat(v.places["protect"], v.gitPaths())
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

// gitPaths lists each repository's .git and, where that is a file, the folders
// that it leads to.
func (v *view) gitPaths() []string {
	var paths []string
	for _, repo := range v.repos {
		dotGit := filepath.Join(repo, ".git")
		paths = append(paths, dotGit)
		if gitDir := pointedAt(dotGit); gitDir != "" {
			paths = append(paths, gitDir)
			if common := pointedAt(filepath.Join(gitDir, "commondir")); common != "" {
				paths = append(paths, common)
			}
		}
	}
	return paths
}

// copyScrubbed makes a copy without secrets of each settings file that has any.
func (v *view) copyScrubbed() error {
	files := slices.Clone(v.places["scrub"])
	for _, gitDir := range v.gitPaths() {
		files = append(files, filepath.Join(gitDir, "config"))
	}
	v.copies = map[string]string{}
	for i, file := range resolved(files...) {
		text := readSmall(file)
		if clean := scrub(text); clean != text {
			v.copies[file] = filepath.Join(v.scratch, "scrubbed"+strconv.Itoa(i))
			if err := os.WriteFile(v.copies[file], []byte(clean), 0o600); err != nil {
				return fmt.Errorf("copy %s without its secrets: %w", file, err)
			}
		}
	}
	return nil
}

// findRepos returns root and the repositories below it, looking breadth first
// through a bounded number of folders.
func findRepos(root string) []string {
	const maxFolders = 1000
	generated := []string{".git", ".darn", ".venv", "venv", ".tox", "node_modules", "target", "build", "dist", "tmp", "__pycache__"}
	repos, queue := []string{root}, []string{root}
	for i := 0; i < len(queue) && i < maxFolders; i++ {
		entries, _ := os.ReadDir(queue[i])
		for _, entry := range entries {
			if entry.Name() == ".git" && i > 0 {
				repos = append(repos, queue[i])
			} else if entry.IsDir() && !slices.Contains(generated, entry.Name()) {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	return repos
}

// pointedAt reads one of git's files that name a folder.
func pointedAt(file string) string {
	target := strings.TrimSpace(strings.TrimPrefix(readSmall(file), "gitdir:"))
	if target == "" {
		return ""
	}
	return absolute(target, filepath.Dir(file))
}

// readSmall returns the text of a regular file of up to 1 MiB, else nothing.
func readSmall(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	text, _ := os.ReadFile(file)
	return string(text)
}

func absolute(path, base string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
