package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// Entry is a regular file or a symbolic link, as lstat saw it.
type Entry struct {
	Path       string
	Size       int64
	Mode       fs.FileMode
	ModTime    int64 // Unix nanoseconds
	ChangeTime int64 // Unix nanoseconds; unlike ModTime, no program can set it back
	Inode      uint64
}

// Walk lists the project's files, sorted by path: those that git tracks or
// would offer to add, in nested repositories too, less untracked dependency
// folders. It needs no git, follows no link and passes over unreadable folders.
func (w *Workspace) Walk(ctx context.Context) ([]Entry, error) {
	began := time.Now()
	top, err := walk(ctx, w.root)
	if err != nil {
		return nil, err
	}
	var landmarks, skipped []string
	count := 0
	top.visit(func(f *folder) {
		count += len(f.entries) - len(f.children)
		landmarks, skipped = append(landmarks, f.landmarks...), append(skipped, f.skipped...)
	})
	w.learn(append(landmarks, searchLandmarks(w.root, skipped...)...), began)
	return top.flatten(make([]Entry, 0, count)), nil
}

func walk(ctx context.Context, root string) (*folder, error) {
	w := &walker{root: root}
	w.changed.L = &w.mu
	entries, err := readFolder(root, "")
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", root, err)
	}
	top := &folder{scope: rootScope(root)}
	w.sift(top, entries)
	w.waiting = slices.Clone(top.children)
	var workers sync.WaitGroup
	for range parallelReads() - 1 {
		workers.Go(func() { w.work(ctx) })
	}
	w.work(ctx)
	workers.Wait()
	return top, ctx.Err()
}

func parallelReads() int { return min(runtime.GOMAXPROCS(0), 8) }

type walker struct {
	root string

	mu      sync.Mutex
	changed sync.Cond
	waiting []*folder
	busy    int // workers that may yet add to waiting
}

// folder is one node of the walk. Each is sorted by itself, so that the whole
// list needs no sort.
type folder struct {
	path        string // with a final slash; "" for the root
	scope       ignoreScope
	trackedOnly bool // nothing below is wanted unless git tracks it
	virtualEnv  bool // some of its entries belong to a Python environment
	entries     []Entry
	children    []*folder // one for each folder in entries
	landmarks   []string  // wanted or not
	skipped     []string  // the folders that are not wanted
}

// work reads folders until none is left.
func (w *walker) work(ctx context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ctx.Err() == nil && len(w.waiting)+w.busy > 0 {
		if len(w.waiting) == 0 {
			w.changed.Wait()
			continue
		}
		f := w.waiting[len(w.waiting)-1]
		w.waiting = w.waiting[:len(w.waiting)-1]
		w.busy++
		w.mu.Unlock()
		if entries, err := readFolder(w.root, f.path); err == nil {
			w.sift(f, entries)
		}
		w.mu.Lock()
		w.busy--
		w.waiting = append(w.waiting, f.children...)
		w.changed.Broadcast()
	}
}

// sift keeps the wanted entries of f.
func (w *walker) sift(f *folder, entries []Entry) {
	w.readMarkers(f, entries)
	f.entries = entries[:0]
	for _, e := range entries {
		if isLandmark(e.Path) {
			f.landmarks = append(f.landmarks, strings.TrimSuffix(e.Path, "/"))
		}
		if f.wants(e) {
			f.entries = append(f.entries, e)
		} else if e.Mode.IsDir() {
			f.skipped = append(f.skipped, e.Path)
		}
	}
	slices.SortFunc(f.entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(f.children, func(a, b *folder) int { return strings.Compare(a.path, b.path) })
}

// readMarkers applies the entries that change how their folder is treated.
func (w *walker) readMarkers(f *folder, entries []Entry) {
	hasRules := false
	for _, e := range entries {
		switch name := e.Path[len(f.path):]; {
		case name == ".gitignore":
			hasRules = e.Mode.IsRegular()
		case f.path == "":
		case name == ".git" || name == ".git/":
			if scope, ok := nestedScope(w.root, f.path); ok {
				f.scope, f.trackedOnly = scope, false
			}
		case name == venvMarker:
			f.virtualEnv = true
		case marksDependencies(name):
			f.trackedOnly = true
		}
	}
	if hasRules && !f.trackedOnly {
		f.scope = f.scope.with(filepath.Join(w.root, f.path, ".gitignore"), f.path)
	}
}

// wants reports whether e belongs in the list, and adds a child for a folder.
func (f *folder) wants(e Entry) bool {
	path := strings.TrimSuffix(e.Path, "/")
	name := path[len(f.path):]
	if name == ".git" || name == stateFolder || e.Mode&fs.ModeType&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return false
	}
	isDir := e.Mode.IsDir()
	trackedOnly := f.trackedOnly || isDir && holdsDependencies(name) || f.virtualEnv && belongsToVirtualEnv(name) ||
		f.scope.ignores(path, isDir)
	if trackedOnly && !f.scope.tracks(path, isDir) {
		return false
	}
	if isDir {
		f.children = append(f.children, &folder{path: e.Path, scope: f.scope, trackedOnly: trackedOnly})
	}
	return true
}

func (f *folder) visit(see func(*folder)) {
	see(f)
	for _, child := range f.children {
		child.visit(see)
	}
}

func (f *folder) flatten(list []Entry) []Entry {
	children := f.children
	for _, e := range f.entries {
		if e.Mode.IsDir() {
			list, children = children[0].flatten(list), children[1:]
		} else {
			list = append(list, e)
		}
	}
	return list
}
