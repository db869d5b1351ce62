package workspace

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"
)

// linkFolder holds, while a run lasts, the originals of hard-linked files.
const linkFolder = "links"

// commit journals entries and then carries them out. When one fails, onError
// decides whether the others go on. The backups must be on disk already.
func (t *Tx) commit(entries []entry, onError func(entry, error) error) error {
	if len(entries) == 0 {
		return nil
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.Path, b.Path) })
	if err := t.journal.announce(entries); err != nil {
		return err
	}
	reached, err := t.carryOut(entries, onError)
	complete, folders := true, map[string]bool{}
	for i, e := range entries {
		complete = complete && reached[i] == e.After
		if e.After = reached[i]; e.After != e.Before {
			t.entries = append(t.entries, e)
			folders[path.Dir(string(e.Path))] = true
		}
	}
	for folder := range folders {
		t.tree.syncFolder(folder)
	}
	if complete {
		t.journal.confirm()
	}
	return err
}

// carryOut returns the state that each entry's path has reached.
func (t *Tx) carryOut(entries []entry, onError func(entry, error) error) (reached []state, err error) {
	reached = make([]state, len(entries))
	for i, e := range entries {
		reached[i] = e.Before
	}
	// A folder is opened before, and emptied or closed after, what it holds.
	phases := []struct {
		deepestFirst bool
		do           func(name string, now, goal state) (state, error)
	}{{false, t.openFolder}, {true, t.clearPath}, {false, t.fillPath}, {true, t.closeFolder}}
	failed := make([]bool, len(entries))
	for _, phase := range phases {
		order := slices.All(entries)
		if phase.deepestFirst {
			order = slices.Backward(entries)
		}
		for i, e := range order {
			if failed[i] {
				continue
			}
			next, err := phase.do(string(e.Path), reached[i], e.After)
			if failed[i] = err != nil; !failed[i] {
				reached[i] = next
			} else if err := onError(e, err); err != nil {
				return reached, err
			}
		}
	}
	return reached, nil
}

func (t *Tx) openFolder(name string, now, _ state) (state, error) {
	if now.Kind != kindFolder || now.Mode&0o700 == 0o700 {
		return now, nil
	}
	return t.chmodFolder(name, now.Mode|0o700)
}

func (t *Tx) closeFolder(name string, now, goal state) (state, error) {
	if now.Kind != kindFolder || goal.Kind != kindFolder || now == goal {
		return now, nil
	}
	return t.chmodFolder(name, goal.Mode)
}

func (t *Tx) chmodFolder(name string, perm fs.FileMode) (state, error) {
	info, err := t.tree.Lstat(name)
	if err != nil || !info.IsDir() || !t.w.isDirect(name) {
		return state{}, changedError(name)
	}
	return state{Kind: kindFolder, Mode: perm}, t.tree.step(func() error { return t.tree.Chmod(name, info.Mode()&^fs.ModePerm|perm) })
}

// clearPath removes what no rename can replace.
func (t *Tx) clearPath(name string, now, goal state) (state, error) {
	if !(entry{Before: now, After: goal}).clearsFirst() {
		return now, nil
	}
	if err := t.expect(name, now); err != nil {
		return now, err
	}
	switch {
	case now.Kind == kindFolder:
		return state{}, t.removeFolder(name)
	case now.unsaved():
		return state{}, t.moveAside(name, now)
	}
	t.remember(name, now)
	return state{}, t.tree.remove(name)
}

// removeFolder spares a folder that holds anything but Python's bytecode.
func (t *Tx) removeFolder(name string) error {
	inside, err := os.ReadDir(t.w.abs(name))
	switch {
	case err != nil:
		return err
	case len(inside) == 1 && inside[0].Name() == "__pycache__":
		_ = t.tree.RemoveAll(name + "/__pycache__")
	case len(inside) > 0:
		return changedError(name)
	}
	return t.tree.remove(name)
}

func (t *Tx) fillPath(name string, now, goal state) (state, error) {
	if goal.absent() || now.Kind == kindFolder {
		return now, nil
	}
	if err := t.expect(name, now); err != nil {
		return now, err
	}
	if !t.w.isRealFolder(path.Dir(name)) {
		return now, changedError(path.Dir(name))
	}
	if goal.Kind == kindFolder {
		if err := t.tree.step(func() error { return t.tree.Mkdir(name, 0o700) }); err != nil {
			return now, err
		}
		t.adopt(name, name)
		return state{Kind: kindFolder, Mode: 0o700}, nil
	}
	content, err := t.backups.load(goal.Hash)
	if err != nil {
		return now, fmt.Errorf("%s: %w", name, err)
	}
	t.remember(name, now)
	return goal, t.tree.replace(name, func(temp string) error {
		if err := t.stage(temp, name, goal, content); err != nil {
			return fmt.Errorf("write %s: %w", name, err)
		}
		// Staging waits for the disk, which is long enough for an editor to save.
		return t.expect(name, now)
	})
}

// stage makes temp into what name is to become.
func (t *Tx) stage(temp, name string, goal state, content []byte) error {
	if goal.Kind == kindLink {
		return t.tree.step(func() error { return t.tree.Symlink(string(content), temp) })
	}
	touch := func() error { return t.tree.Chtimes(temp, time.Time{}, t.stamps.next(name, goal.Size, time.Now())) }
	if t.relink(temp, name, goal, content) {
		return touch()
	}
	return t.tree.create(temp, content, func(file *os.File) error {
		t.adopt(temp, name)
		copyAttributes(file, t.w.abs(name))
		if err := file.Chmod(goal.Mode); err != nil {
			return err
		}
		return touch()
	})
}

// expect fails unless name is reached directly and is in the given state.
func (t *Tx) expect(name string, want state) error {
	now, _, err := t.w.observe(name, want)
	if err == nil && (now != want || !t.w.isDirect(name)) {
		return changedError(name)
	}
	return err
}

func changedError(name string) error { return fmt.Errorf("%s has %w", name, ErrChanged) }

// adopt gives made the owner of the file that it replaces. When root works in
// someone's project, as in a container, new files go to that someone too.
func (t *Tx) adopt(made, name string) {
	if info, err := t.tree.Lstat(name); err == nil && made != name {
		copyOwner(t.tree, made, info)
	} else if info, err := t.tree.Lstat(path.Dir(name)); err == nil && os.Geteuid() == 0 {
		copyOwner(t.tree, made, info)
	}
}

// remember notes what is lost with a file that is about to go: its time, and
// its tie to other names. An edit breaks that tie, because the other names
// may lie outside the workspace; a rollback mends it.
func (t *Tx) remember(name string, now state) {
	info, err := t.tree.Lstat(name)
	if err != nil {
		return
	}
	t.stamps.saw(name, info.Size(), info.ModTime())
	if isHardLinked(info) {
		_ = t.folder.Mkdir(linkFolder, 0o700)
		_ = t.tree.Link(name, t.original(name, now))
	}
}

// relink makes temp a name of the hard-linked original, if that is unchanged.
func (t *Tx) relink(temp, name string, goal state, content []byte) bool {
	original := t.original(name, goal)
	info, err := t.tree.Lstat(original)
	if err != nil || info.Mode() != goal.Mode || info.Size() != goal.Size {
		return false
	}
	held, err := t.tree.ReadFile(original)
	return err == nil && slices.Equal(held, content) && t.tree.Link(original, temp) == nil
}

func (t *Tx) original(name string, s state) string {
	return t.runPath(linkFolder + "/" + shortHash(name+s.Hash))
}
