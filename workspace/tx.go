package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// ErrChanged marks a file that is not as darn last saw it.
var ErrChanged = errors.New("changed since darn read it")

var errFinished = errors.New("the run is already finished")

// Tx is one run's changes to the workspace. Until Finish, all of them can be
// taken back, by this process or, after a kill, by the next. Its methods are
// safe for concurrent use and run one at a time.
type Tx struct {
	mu   sync.Mutex
	w    *Workspace
	lock *flock.Flock // nil once finished
	run  Run

	tree    disk // the workspace
	folder  disk // the run's own
	journal *journal
	backups backups
	reserve reserve
	stamps  stamps
	noted   map[KeptFile]bool // the set of run.Kept

	entries  []entry
	floor    int       // entries before it have been rolled back
	stuck    error     // why the last attempt to put files back failed
	snapshot *snapshot // loaded by the first command
	together bool      // checks share their scans
	underway *underway
	shared   map[string]bool // files that someone else writes too
	newMode  fs.FileMode     // 0777 less the umask
}

// Mark is a state of the run that Revert can return to.
type Mark int

// Begin starts a run. It fails at once, with ErrBusy, if another is under way.
func (w *Workspace) Begin(task string) (*Tx, error) {
	lock, err := w.lockForRun()
	if err != nil {
		return nil, err
	}
	w.RefreshSecrets()
	return w.begin(lock, Run{Task: w.Secrets().Mask(task)})
}

// begin takes over the lock.
func (w *Workspace) begin(lock *flock.Flock, run Run) (*Tx, error) {
	run.Format, run.ID, run.Status, run.Started = runFormat, w.nextRunID(), StatusRunning, time.Now()
	t, err := w.openTx(lock, run)
	if err == nil {
		if err = t.start(); err != nil {
			t.discard()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("start a run: %w", advise(err))
	}
	return t, nil
}

// openTx opens a new run or a killed one. It takes over the lock.
func (w *Workspace) openTx(lock *flock.Flock, run Run) (t *Tx, err error) {
	t = &Tx{w: w, lock: lock, run: run, stamps: stamps{}, noted: map[KeptFile]bool{}, shared: map[string]bool{}}
	for _, kept := range run.Kept {
		t.noted[kept] = true
	}
	if t.tree, err = w.openDisk(w.root); err == nil {
		t.folder, err = w.stateDisk(runsFolder + "/" + run.ID)
	}
	if err == nil {
		t.journal, t.entries, err = openJournal(t.folder)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	t.backups = backups{disk: t.folder, stored: map[string]bool{}}
	t.reserve = reserve{disk: t.folder, wanted: baseReserve}
	return t, nil
}

func (t *Tx) start() error {
	// The mode that this folder gets shows the umask, which Go cannot read safely.
	if err := t.folder.Mkdir(backupFolder, fs.ModePerm); err != nil {
		return err
	}
	info, err := t.folder.Stat(backupFolder)
	if err != nil {
		return err
	}
	t.newMode = info.Mode().Perm()
	if err := t.saveRun(); err != nil {
		return err
	}
	if err := t.tree.put(activeFile, []byte(t.run.ID)); err != nil {
		return err
	}
	for _, name := range []string{runsPath, stateFolder, "."} {
		t.tree.syncFolder(name)
	}
	return nil
}

// ID returns the run's name, as `darn runs` lists it.
func (t *Tx) ID() string { return t.run.ID }

// Mark returns the present state, for Revert.
func (t *Tx) Mark() Mark {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Mark(len(t.entries))
}

// Revert returns the files to their state at mark. Every mark stays valid, so
// a run can go back to its start and then on to its best state. A file that
// the user has changed is left as it is and listed by Kept.
func (t *Tx) Revert(mark Mark) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lock == nil {
		return errFinished
	}
	return t.revert(int(mark), false)
}

// Rollback takes back the whole run. See Kept for what it could not put back.
func (t *Tx) Rollback() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lock == nil {
		return errFinished
	}
	return t.rollback()
}

func (t *Tx) rollback() error {
	t.reserve.release()
	if err := t.revert(t.floor, true); err != nil {
		return err
	}
	if err := t.journal.clear(); err != nil {
		return fmt.Errorf("close the journal of run %s: %w", t.run.ID, err)
	}
	t.floor = len(t.entries)
	return nil
}

func (t *Tx) revert(mark int, final bool) error {
	attempt := func() error {
		if err := t.settle(); err != nil {
			return err
		}
		return t.restore(histories(t.entries[mark:]), final)
	}
	err := attempt()
	if err != nil {
		t.reserve.release()
		err = attempt()
	}
	if err != nil {
		t.stuck = stuckError{err}
		return t.stuck
	}
	if final {
		t.stuck = nil
	}
	return nil
}

// Finish stores the run with its report, makes what was not rolled back
// permanent and releases the lock. It returns the report's workspace-relative
// path, or "" for an empty report. If it fails, the next start rolls the run back.
func (t *Tx) Finish(status string, report []byte) (reportPath string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lock == nil {
		return "", errFinished
	}
	defer t.close()
	t.reserve.release()
	if len(report) > 0 {
		if err = t.folder.put(reportFile, t.w.Secrets().MaskBytes(report)); err == nil {
			t.run.Report = t.runPath(reportFile)
		}
	}
	if t.stuck != nil {
		return t.run.Report, t.stuck
	}
	if err == nil {
		err = t.store(status)
	}
	if err != nil {
		return t.run.Report, fmt.Errorf("store run %s: %w; the next darn command will roll it back", t.run.ID, advise(err))
	}
	return t.run.Report, nil
}

// store ends the run. Saving its status is the one step that makes it final.
func (t *Tx) store(status string) error {
	if err := t.settle(); err != nil {
		return err
	}
	changed := slices.DeleteFunc(histories(t.entries[t.floor:]), func(h *history) bool { return !h.changed() })
	diff, err := t.diff(changed)
	if err == nil && diff.Text != "" {
		err = t.folder.put(diffFile, []byte(diff.Text))
	}
	if err != nil {
		return err
	}
	t.run.Status, t.run.Finished, t.run.Files, t.run.Touched = status, time.Now(), diff.Files, diff.Touched
	if err := t.saveRun(); err != nil {
		return err
	}
	var needed []string
	for _, h := range changed {
		needed = append(needed, h.backups()...)
	}
	t.backups.dropAllBut(needed)
	_ = t.folder.RemoveAll(linkFolder)
	_ = t.tree.remove(activeFile) // else the next start finds the run finished, and removes it
	t.w.prune(time.Now())
	return nil
}

// discard forgets a run that has changed nothing.
func (t *Tx) discard() {
	_ = t.tree.Remove(activeFile)
	_ = os.RemoveAll(t.folder.Name())
	t.close()
}

func (t *Tx) close() {
	if t.journal != nil {
		_ = t.journal.file.Close()
	}
	if t.snapshot != nil {
		t.snapshot.close()
	}
	for _, d := range []disk{t.tree, t.folder} {
		if d.Root != nil {
			_ = d.Close()
		}
	}
	_ = t.lock.Unlock() // closing the file releases it in any case
	t.lock = nil
}

// runPath returns the workspace-relative path of a file in the run's folder.
func (t *Tx) runPath(name string) string { return runsPath + "/" + t.run.ID + "/" + name }

// stuckError says that files could not be put back for now.
type stuckError struct{ cause error }

func (e stuckError) Error() string {
	return fmt.Sprintf("put the files back: %v; the next darn command will try again", advise(e.cause))
}

func (e stuckError) Unwrap() error { return e.cause }
