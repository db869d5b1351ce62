package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"time"
)

// runFormat is the version of a stored run's files.
const runFormat = 1

const (
	runsFolder = "runs"
	runsPath   = stateFolder + "/" + runsFolder
	runFile    = "run.json"
	reportFile = "report.md"
	diffFile   = "diff.patch"
)

// A run is removed once it is past both limits.
const (
	keptRuns = 50
	keptDays = 30
)

// The statuses that workspace gives. Any other comes from the caller of Finish.
const (
	StatusRunning   = "running"
	StatusRecovered = "recovered" // killed, then rolled back by a later start
	StatusUndo      = "undo"
	StatusDamaged   = "damaged" // killed, and its journal or a backup is unusable
)

// The errors for a request of something that is not stored.
var (
	ErrNoRun    = errors.New("no such run")
	ErrNoReport = errors.New("no report")
)

// Run is the stored record of a run.
type Run struct {
	Format   int        `json:"format"`
	ID       string     `json:"id"`
	Task     string     `json:"task"`
	Status   string     `json:"status"`
	Started  time.Time  `json:"started"`
	Finished time.Time  `json:"finished,omitzero"`
	Files    []string   `json:"files"`             // what it left changed
	Touched  []string   `json:"touched,omitempty"` // what changed while its checks ran
	Report   string     `json:"report,omitempty"`  // workspace-relative
	Kept     []KeptFile `json:"kept,omitempty"`
	Undoes   string     `json:"undoes,omitempty"`    // the run that this one took back
	UndoneBy string     `json:"undone_by,omitempty"` // worked out by Runs, not stored
}

// Runs returns the stored runs, newest first.
func (w *Workspace) Runs() ([]Run, error) {
	ids, err := w.runIDs()
	if err != nil {
		return nil, fmt.Errorf("list the runs: %w", err)
	}
	runs := make([]Run, 0, len(ids))
	undoneBy := map[string]string{}
	for _, id := range slices.Backward(ids) {
		run, err := w.readRun(strconv.Itoa(id))
		if err != nil { // killed before it began, or not darn's
			continue
		}
		if run.UndoneBy = undoneBy[run.ID]; run.Status == StatusUndo && run.UndoneBy == "" {
			undoneBy[run.Undoes] = run.ID
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// RunDiff returns the diff that a run left. Without an id it takes the newest
// run that changed a file.
func (w *Workspace) RunDiff(id string) (Run, Diff, error) {
	run, err := w.findRun(id, func(run Run) bool { return len(run.Files) > 0 })
	if err != nil {
		return run, Diff{}, err
	}
	diff := Diff{Files: run.Files, Touched: run.Touched}
	if len(run.Files) == 0 {
		return run, diff, nil
	}
	text, err := w.readRunFile(run.ID, diffFile)
	if err != nil {
		return run, diff, fmt.Errorf("read the diff of run %s: %w", run.ID, err)
	}
	diff.Text = string(text)
	return run, diff, nil
}

// RunReport returns a run's report, or ErrNoReport. The path in the
// run's record is not followed: a clone can bring a .darn of its own.
func (w *Workspace) RunReport(id string) ([]byte, error) {
	run, err := w.findRun(id, func(run Run) bool { return run.Report != "" })
	if err != nil {
		return nil, err
	}
	report, err := w.readRunFile(run.ID, reportFile)
	if err != nil {
		return nil, fmt.Errorf("run %s has %w; a task gets one when it ends", run.ID, ErrNoReport)
	}
	return report, nil
}

// findRun returns the run with the given id or, for "", the newest that suits.
func (w *Workspace) findRun(id string, suits func(Run) bool) (Run, error) {
	runs, err := w.Runs()
	if err != nil {
		return Run{}, err
	}
	for _, run := range runs {
		if run.ID == id || id == "" && (run.Format > runFormat || suits(run)) {
			return run, run.checkFormat()
		}
	}
	if id == "" {
		return Run{}, fmt.Errorf("%w: none has left a change here", ErrNoRun)
	}
	return Run{}, fmt.Errorf("%w: %q; `darn runs` lists them", ErrNoRun, id)
}

func (r Run) checkFormat() error {
	if r.Format > runFormat {
		return fmt.Errorf("run %s is stored in format %d, and this darn knows format %d; use the newer darn that made it", r.ID, r.Format, runFormat)
	}
	return nil
}

// runIDs returns the numbers of the run folders, oldest first.
func (w *Workspace) runIDs() (ids []int, err error) {
	if !w.isRealFolder(runsPath) {
		return nil, nil
	}
	folders, err := os.ReadDir(w.abs(runsPath))
	for _, folder := range folders {
		if id, ok := parseRunID(folder.Name()); ok {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

func parseRunID(name string) (int, bool) {
	id, err := strconv.ParseUint(name, 10, 30)
	return int(id), err == nil && strconv.FormatUint(id, 10) == name
}

func (w *Workspace) nextRunID() string {
	ids, _ := w.runIDs() // if they cannot be listed, making the folder fails too
	return strconv.Itoa(slices.Max(append(ids, 0)) + 1)
}

// openRun opens a stored run's folder without making anything.
func (w *Workspace) openRun(id string) (disk, error) {
	if _, ok := parseRunID(id); !ok || !w.isRealFolder(runsPath+"/"+id) {
		return disk{}, fs.ErrNotExist
	}
	return w.openDisk(w.abs(runsPath + "/" + id))
}

func (w *Workspace) readRunFile(id, name string) ([]byte, error) {
	folder, err := w.openRun(id)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.ReadFile(name)
}

func (w *Workspace) readRun(id string) (Run, error) {
	data, err := w.readRunFile(id, runFile)
	if err != nil {
		return Run{}, err
	}
	run := Run{Files: []string{}}
	// A newer format may give a field another type, and is still to be listed.
	if err := json.Unmarshal(data, &run); run.Format < 1 || err != nil && run.Format <= runFormat {
		return Run{}, fmt.Errorf("its record is %w", errDamaged)
	}
	run.ID = id
	return run, nil
}

func (t *Tx) saveRun() error { return saveRun(t.folder, &t.run) }

func saveRun(folder disk, run *Run) error {
	if run.Files == nil {
		run.Files = []string{}
	}
	data, err := json.MarshalIndent(run, "", "  ")
	if err == nil {
		err = folder.put(runFile, append(data, '\n'))
	}
	folder.syncFolder(".")
	return err
}

// prune goes oldest first, so that no run outlives the record of its undo.
func (w *Workspace) prune(now time.Time) {
	ids, _ := w.runIDs() // pruning only saves space, and the next run tries again
	for _, number := range ids[:max(0, len(ids)-keptRuns)] {
		id := strconv.Itoa(number)
		if run, err := w.readRun(id); err == nil && (run.Format > runFormat || run.Started.After(now.AddDate(0, 0, -keptDays))) {
			return
		}
		_ = os.RemoveAll(w.abs(runsPath + "/" + id))
	}
}
