package workspace

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

type scanOptions struct {
	afterCommand bool
	afterCheck   bool
}

// scanner lists the workspace and finds what differs from the last listing.
type scanner struct {
	scanOptions
	*snapshot
	clock int64
	group errgroup.Group

	mu    sync.Mutex
	next  tree
	stale []staleRecord
	held  int64 // bytes of the files whose copies still stand
}

// staleRecord is a file that must be read, and what was known of it.
type staleRecord struct {
	*record
	old record
}

// scan returns the present tree, which shares the listings that have not changed.
func (s *snapshot) scan(ctx context.Context, options scanOptions) (tree, error) {
	sc := &scanner{scanOptions: options, snapshot: s, clock: s.now(), next: make(tree, len(s.tree))}
	sc.group.SetLimit(parallelReads() - 1)
	sc.visit(ctx, "", rootScope(s.w.root), false, nil)
	_ = sc.group.Wait() // visits return no errors
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// After a command the disk may be full; what cannot be copied is moved aside instead.
	return sc.next, s.copyFiles(ctx, sc.stale, maxSnapshotSize-sc.held, options.afterCommand)
}

func (sc *scanner) visit(ctx context.Context, dir string, scope ignoreScope, ignored bool, siblings []Entry) {
	if ctx.Err() != nil {
		return
	}
	old := sc.tree[dir]
	// A command must not change what is watched, by editing .gitignore for one:
	// a whole folder would seem created or deleted.
	decided := dir == "" || old != nil && (sc.afterCommand || old.Skipped && sc.scanned)
	skip := decided && old != nil && old.Skipped
	untracked := func() bool { return !scope.tracks(strings.TrimSuffix(dir, "/"), true) }
	if !decided {
		skip = isDisposableFolder(path.Base(dir), ignored || sc.afterCheck, siblings) && untracked()
	}
	var entries []Entry
	if !skip {
		var err error
		if entries, err = readFolder(sc.w.root, dir); err != nil && old != nil && sc.afterCommand {
			sc.carryOver(dir)
			return
		}
		isMarker := func(e Entry) bool {
			name := e.Path[len(dir):]
			return marksDependencies(name) || name == venvMarker && holdsBuildOutput(path.Base(dir))
		}
		skip = err != nil || !decided && slices.ContainsFunc(entries, isMarker) && untracked()
	}
	if skip {
		if old == nil || !old.Skipped {
			old = &listing{Skipped: true}
		}
		sc.put(dir, old, nil, 0)
		return
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	scope, ignored = sc.enter(dir, entries, scope, ignored)
	for _, r := range sc.list(dir, entries, old).Records {
		if r.Mode.IsDir() {
			name := r.Path
			visit := func() error {
				sc.visit(ctx, name, scope, ignored || scope.ignores(strings.TrimSuffix(name, "/"), true), entries)
				return nil
			}
			if !sc.group.TryGo(visit) {
				_ = visit()
			}
		}
	}
}

// enter applies the sorted entries of dir that bring ignore rules.
func (sc *scanner) enter(dir string, entries []Entry, scope ignoreScope, ignored bool) (ignoreScope, bool) {
	if dir != "" && slices.ContainsFunc(entries, func(e Entry) bool { return strings.TrimSuffix(e.Path[len(dir):], "/") == ".git" }) {
		if nested, ok := nestedScope(sc.w.root, dir); ok {
			scope, ignored = nested, false
		}
	}
	if i, found := findEntry(entries, dir+".gitignore"); found && !ignored && entries[i].Mode.IsRegular() {
		scope = scope.with(filepath.Join(sc.w.root, dir, ".gitignore"), dir)
	}
	return scope, ignored
}

// list turns sorted entries into a listing, which is old itself if nothing changed.
func (sc *scanner) list(dir string, entries []Entry, old *listing) *listing {
	var known []record
	if old != nil {
		known = old.Records
	}
	same := old != nil && !old.Skipped
	records := make([]record, 0, len(entries))
	var stale []staleRecord
	var held int64
	for _, e := range entries {
		if e.Mode.IsDir() {
			e = Entry{Path: e.Path, Mode: e.Mode, ChangeTime: e.ChangeTime}
		}
		for len(known) > 0 && known[0].Path < e.Path {
			known = known[1:]
		}
		var before record
		if len(known) > 0 && known[0].Path == e.Path {
			before = known[0]
		}
		switch {
		case before.Settled && before.Entry == e, e.Mode.IsDir() && before.Mode == e.Mode:
			if records = append(records, before); before.Hash != "" {
				held += e.Size
			}
		case isWatched(e):
			same = false
			records = append(records, record{Entry: e, Settled: e.ChangeTime < sc.clock})
			if !e.Mode.IsDir() {
				stale = append(stale, staleRecord{&records[len(records)-1], before})
			}
		}
	}
	if !same || len(records) != len(old.Records) {
		old = &listing{Records: records}
	}
	sc.put(dir, old, stale, held)
	return old
}

func (sc *scanner) put(dir string, l *listing, stale []staleRecord, held int64) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.next[dir], sc.stale, sc.held = l, append(sc.stale, stale...), sc.held+held
}

// carryOver takes a folder that has become unreadable to be unchanged.
func (sc *scanner) carryOver(dir string) {
	for below, l := range sc.tree {
		if strings.HasPrefix(below, dir) {
			sc.put(below, l, nil, 0)
		}
	}
}

func findEntry(sorted []Entry, name string) (int, bool) {
	return slices.BinarySearchFunc(sorted, name, func(e Entry, name string) int { return strings.Compare(e.Path, name) })
}
