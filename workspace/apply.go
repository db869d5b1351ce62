package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"darn/workspace/secret"
)

// Apply makes all of the changes, in order, or none. The error is ErrChanged
// if a Base is stale or a new file's path is taken.
func (t *Tx) Apply(changes ...Change) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lock == nil {
		return errFinished
	}
	if err := t.settle(); err != nil {
		return advise(err)
	}
	d := draft{w: t.w, newMode: t.newMode, byPath: map[string]*entry{}, contents: map[string][]byte{}}
	for _, change := range changes {
		if err := d.add(change); err != nil {
			return UnfitError{err}
		}
	}
	var entries []entry
	var hashes []string
	for name, e := range d.byPath {
		if e.Before == e.After {
			continue
		}
		entries, hashes = append(entries, *e), append(hashes, e.Before.Hash, e.After.Hash)
		if _, touched := t.stamps[name]; !touched {
			t.reserve.wanted += e.Before.Size + 4096
		}
	}
	mark := len(t.entries)
	err := t.reserve.hold()
	if err == nil {
		err = t.backups.save(hashes, func(hash string) ([]byte, error) { return d.contents[hash], nil })
	}
	if err == nil {
		err = t.commit(entries, func(_ entry, err error) error { return err })
	}
	if err != nil {
		return errors.Join(fmt.Errorf("apply the change: %w", advise(err)), t.revert(mark, false))
	}
	return nil
}

// UnfitError is a fault in a change itself, such as a letter that the file's
// encoding lacks. Nothing has been written, and another change may succeed.
type UnfitError struct{ error }

func (e UnfitError) Unwrap() error { return e.error }

// draft works out a list of changes in memory, before anything is written.
type draft struct {
	w        *Workspace
	newMode  fs.FileMode // 0777 less the umask
	byPath   map[string]*entry
	contents map[string][]byte // by hash
}

func (d *draft) add(change Change) error {
	name, target, err := d.locate(change.Path)
	if err != nil {
		return err
	}
	if change.Base != nil {
		e, err := d.at(target)
		if err != nil {
			return err
		}
		if e.After.Kind != kindFile || !bytes.Equal(d.contents[e.After.Hash], change.Base.raw) {
			return fmt.Errorf("%s has %w; read it again", change.Path, ErrChanged)
		}
	}
	switch change.Op {
	case Write:
		return d.write(target, change)
	case Delete:
		_, err := d.take(name)
		return err
	case Rename:
		return d.rename(name, change.To)
	}
	return fmt.Errorf("%s: unknown kind of change %d", change.Path, change.Op)
}

// locate returns the direct path of what written names, and of what that
// points to if it is a link. An edit goes to the second; a rename moves the first.
func (d *draft) locate(written string) (name, target string, err error) {
	clean, err := d.w.Clean(written)
	if err != nil {
		return "", "", err
	}
	parent, err := d.w.resolve(path.Dir(clean))
	if err != nil {
		return "", "", err
	}
	name = path.Join(parent, path.Base(clean))
	if target, err = d.w.resolve(name); err == nil && slices.ContainsFunc([]string{clean, name, target}, secret.IsFile) {
		err = fmt.Errorf("%s %w", clean, ErrSecret)
	}
	return name, target, err
}

// at returns the entry for a path, whose After is its state in the draft.
func (d *draft) at(name string) (*entry, error) {
	if e := d.byPath[name]; e != nil {
		return e, nil
	}
	now, content, err := d.w.observe(name, state{})
	if err != nil {
		return nil, err
	}
	if now.unsaved() {
		return nil, fmt.Errorf("%s is unreadable or over %d MiB, so darn could not bring it back; change it yourself", name, maxSavedSize>>20)
	}
	d.contents[now.Hash] = content
	d.byPath[name] = &entry{Path: rawName(name), By: byEdit, Before: now, After: now}
	return d.byPath[name], nil
}

func (d *draft) write(name string, change Change) error {
	content, err := change.content(d.w.Secrets())
	if err != nil {
		return fmt.Errorf("%s: %w", change.Path, err)
	}
	next := state{Kind: kindFile, Mode: d.newMode &^ 0o111}.holding(content)
	d.contents[next.Hash] = content
	if change.Base == nil {
		return d.place(name, next)
	}
	e := d.byPath[name]
	next.Mode = e.After.Mode
	e.After = next
	return nil
}

func (c Change) content(masker *secret.Masker) ([]byte, error) {
	switch {
	case len(c.Raw) > MaxRawSize:
		return nil, fmt.Errorf("it would be over the limit of %d MiB", MaxRawSize>>20)
	case c.Raw != nil:
		return c.Raw, nil
	case c.Base == nil:
		return (&File{Path: c.Path}).encode(c.Text, masker)
	}
	return c.Base.encode(c.Text, masker)
}

func (d *draft) rename(name, written string) error {
	to, _, err := d.locate(written)
	if err != nil {
		return err
	}
	moved, err := d.take(name)
	if err != nil {
		return err
	}
	if err := d.place(to, moved); err != nil {
		return err
	}
	d.byPath[to].Origin = rawName(name)
	return nil
}

// take removes a file or a link and returns it.
func (d *draft) take(name string) (state, error) {
	e, err := d.at(name)
	if err != nil {
		return state{}, err
	}
	taken := e.After
	if taken.absent() {
		return state{}, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	if !taken.hasContent() {
		return state{}, fmt.Errorf("%s is a folder or a special file; name each file to delete or rename", name)
	}
	e.After = state{}
	return taken, nil
}

// place puts something at a free path, and makes the folders that lead there.
func (d *draft) place(name string, s state) error {
	e, err := d.at(name)
	if err != nil {
		return err
	}
	if !e.After.absent() {
		return fmt.Errorf("%s already exists, or has %w; edit it instead of creating it", name, ErrChanged)
	}
	e.After = s
	if path.Dir(name) == "." {
		return nil
	}
	parent, err := d.at(path.Dir(name))
	switch {
	case err != nil || parent.After.Kind == kindFolder:
		return err
	case parent.After.absent():
		return d.place(path.Dir(name), state{Kind: kindFolder, Mode: d.newMode})
	}
	return fmt.Errorf("%s cannot be created, because %s is a file; choose another path", name, parent.Path)
}
