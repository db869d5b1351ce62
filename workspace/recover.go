package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	// activeFile names the run that is under way, or was when darn was killed.
	activeFile = runsPath + "/active"
	lockFile   = runsPath + "/lock"
)

// ErrBusy marks a workspace in which another run is under way.
var ErrBusy = errors.New("another darn run is using this workspace")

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

// lockForRun locks a workspace in which no killed run is left.
func (w *Workspace) lockForRun() (*flock.Flock, error) {
	for range 2 {
		// The wait covers a darn that holds the lock only to look.
		lock, err := w.takeLock(100 * time.Millisecond)
		if err != nil || !exists(w.abs(activeFile)) {
			return lock, err
		}
		if _, err := w.recover(lock); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s cannot be cleared; remove it", w.abs(activeFile))
}

// takeLock uses a lock that the system drops when its holder dies.
func (w *Workspace) takeLock(wait time.Duration) (*flock.Flock, error) {
	if _, err := w.StateDir(runsFolder); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(w.abs(lockFile)); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file; remove it", w.abs(lockFile))
	}
	lock := flock.New(w.abs(lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	locked, err := lock.TryLock()
	if !locked && err == nil && wait > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		locked, _ = lock.TryLockContext(ctx, wait/10)
	}
	if err != nil {
		return nil, fmt.Errorf("lock the workspace: %w", err)
	}
	if locked {
		return lock, nil
	}
	if run, err := w.activeRun(); err == nil {
		return nil, fmt.Errorf("%w: run %s, %.60q, since %s; wait for it or stop it", ErrBusy, run.ID, run.Task, run.Started.Local().Format(time.TimeOnly))
	}
	return nil, fmt.Errorf("%w; wait for it or stop it", ErrBusy)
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

// stuckError says that files could not be put back for now.
type stuckError struct{ cause error }

func (e stuckError) Error() string {
	return fmt.Sprintf("put the files back: %v; the next darn command will try again", advise(e.cause))
}

func (e stuckError) Unwrap() error { return e.cause }

// isRealFolder reports whether no part of a folder's path is a link.
func (w *Workspace) isRealFolder(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if info, err := os.Lstat(w.abs(name)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}
