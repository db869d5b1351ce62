package workspace

import (
	"errors"
	"fmt"
	"strings"
)

// Undo takes a finished run back, as a run of its own that can be undone in
// turn. Without an id it takes the newest task whose changes still stand, so
// repeated calls go further back. If a file that the run edited has changed
// since, the error is ErrChanged and nothing is touched.
func (w *Workspace) Undo(id string) (Run, error) {
	// Looking first leaves no .darn behind where there is nothing to undo.
	if _, err := w.findUndoable(id); err != nil && !exists(w.abs(activeFile)) {
		return Run{}, err
	}
	lock, err := w.lockForRun()
	if err != nil {
		return Run{}, err
	}
	target, err := w.findUndoable(id)
	if err != nil {
		return Run{}, errors.Join(err, lock.Unlock())
	}
	t, err := w.begin(lock, Run{Task: "undo run " + target.ID, Undoes: target.ID})
	if err != nil {
		return Run{}, err
	}
	list, err := t.prepareUndo(target.ID)
	if err != nil {
		t.discard()
		return Run{}, fmt.Errorf("undo run %s: %w", target.ID, advise(err))
	}
	defer t.close()
	if err = t.restore(list, true); err == nil {
		t.reserve.release()
		err = t.store(StatusUndo)
	}
	if err != nil {
		err = fmt.Errorf("undo run %s: %w", target.ID, advise(err))
		if stuck := t.rollback(); stuck != nil {
			return Run{}, errors.Join(err, stuck)
		}
		return Run{}, errors.Join(err, t.store("failed"))
	}
	return t.run, nil
}

func (w *Workspace) findUndoable(id string) (Run, error) {
	changedFiles := func(run Run) bool { return len(run.Files)+len(run.Touched) > 0 }
	run, err := w.findRun(id, func(run Run) bool { return len(run.Files) > 0 && run.Undoes == "" && run.UndoneBy == "" })
	if id == "" && errors.Is(err, ErrNoRun) {
		if last, err := w.findRun("", func(run Run) bool { return run.UndoneBy != "" }); err == nil {
			return run, fmt.Errorf("nothing is left to undo; to bring back run %s, use `darn undo %s`", last.ID, last.UndoneBy)
		}
		return run, errors.New("nothing to undo: no run has left a change here")
	}
	switch {
	case err != nil:
		return run, err
	case run.UndoneBy != "":
		return run, fmt.Errorf("run %s is already undone; to bring it back, use `darn undo %s`", run.ID, run.UndoneBy)
	case !changedFiles(run):
		return run, fmt.Errorf("nothing to undo: run %s left no change", run.ID)
	}
	return run, nil
}

// prepareUndo returns the paths to take back, once it is sure that all of them
// can be. It changes nothing in the workspace.
func (t *Tx) prepareUndo(id string) ([]*history, error) {
	folder, err := t.w.openRun(id)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, _, err := readJournal(folder)
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	var list []*history
	var conflicts, earlier, present []string
	current := map[string]*history{} // by the hash of what is in place
	for _, h := range histories(entries) {
		if !h.changed() {
			continue
		}
		now, _, err := t.w.observe(h.path, h.end)
		if err != nil {
			return nil, err
		}
		untouched := h.explains(now)
		overtaken := h.saved && h.start == h.end // by a save during the run's last checks
		switch {
		case h.shown() && now != h.base && (!untouched || overtaken):
			conflicts = append(conflicts, h.path)
		case untouched:
			h.end, h.possible = now, nil
			list, earlier, present = append(list, h), append(earlier, h.backups()...), append(present, now.Hash)
			current[now.Hash] = h
			t.reserve.wanted += now.Size
		}
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("its journal is %w; nothing was changed", errDamaged)
	}
	if len(conflicts) > 0 {
		return nil, undoConflict{id, conflicts}
	}
	theirs := backups{disk: folder}
	if err := errors.Join(t.backups.save(earlier, theirs.load), t.reserve.hold()); err != nil {
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	return list, t.backups.save(present, func(hash string) ([]byte, error) {
		h := current[hash]
		content, err := t.w.readContent(h.path, h.end)
		if err == nil && hashOf(content) != hash {
			err = changedError(h.path)
		}
		return content, err
	})
}

type undoConflict struct {
	id    string
	paths []string
}

func (c undoConflict) Error() string {
	return fmt.Sprintf("%s changed since the run, so nothing was undone; undo any later run first, or take the change back by hand from `darn diff %s`",
		strings.Join(c.paths, ", "), c.id)
}

func (undoConflict) Unwrap() error { return ErrChanged }
