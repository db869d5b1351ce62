package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const lockFile = runsPath + "/lock"

// ErrBusy marks a workspace in which another run is under way.
var ErrBusy = errors.New("another darn run is using this workspace")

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
