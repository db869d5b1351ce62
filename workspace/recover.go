package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/gofrs/flock"
)

// activeFile names the run that is under way, or was when darn was killed.
const activeFile = runsPath + "/active"

// Recover rolls back a run that was killed, and returns it. When there is none
// it costs one system call. It leaves a live run and a read-only workspace alone.
func (w *Workspace) Recover() ([]Run, error) {
	if !exists(w.abs(activeFile)) || !w.isRealFolder(runsPath) {
		return nil, nil
	}
	lock, err := w.takeLock(0)
	if errors.Is(err, ErrBusy) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return w.recover(lock)
}

func (w *Workspace) activeRun() (Run, error) {
	runs, err := w.openDisk(w.abs(runsPath))
	if err != nil {
		return Run{}, err
	}
	defer runs.Close()
	id, err := runs.ReadFile(path.Base(activeFile))
	if err != nil {
		return Run{}, err
	}
	return w.readRun(string(id))
}

// recover takes over the lock.
func (w *Workspace) recover(lock *flock.Flock) ([]Run, error) {
	defer func() { _ = lock.Unlock() }()
	run, err := w.activeRun()
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("read the unfinished run: %w", err)
	}
	if err := run.checkFormat(); err != nil {
		return nil, err
	}
	if err != nil || run.Status != StatusRunning { // nothing is left to take back
		return nil, os.RemoveAll(w.abs(activeFile))
	}
	t, err := w.openTx(lock, run)
	if err == nil {
		defer t.close()
		if err = t.rollback(); err == nil {
			err = t.store(StatusRecovered)
		}
		run = t.run
	}
	if errors.Is(err, errDamaged) {
		return nil, w.abandon(run, err)
	} else if err != nil {
		return nil, fmt.Errorf("roll back run %s, which did not finish: %w; to leave the files as they are instead, remove %s", run.ID, err, activeFile)
	}
	return []Run{run}, nil
}

// abandon gives up on a run once, so that it does not block darn for good.
func (w *Workspace) abandon(run Run, cause error) error {
	folder, err := w.openRun(run.ID)
	if err == nil {
		defer folder.Close()
		run.Status = StatusDamaged
		err = errors.Join(saveRun(folder, &run), os.Remove(w.abs(activeFile)))
	}
	if stuck := (stuckError{}); errors.As(cause, &stuck) {
		cause = stuck.cause
	}
	return errors.Join(fmt.Errorf("run %s was killed and cannot be fully rolled back: %w; check your files, then run the command again", run.ID, cause), err)
}
