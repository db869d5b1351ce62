package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"sync"
	"time"
)

// commandFile exists from the start of a command until its effects are in the
// journal. It is rewritten at every beat, so that after a kill its time tells
// the command's writes from the user's later ones.
const commandFile = "command.json"

const (
	beatInterval = 25 * time.Millisecond
	beatSlack    = 100 * time.Millisecond
)

type command struct {
	By      cause     `json:"by"`
	Started time.Time `json:"started"`
}

// Track runs a command that is meant to change files, such as a plan's run
// step. What it creates, overwrites or deletes becomes part of the run: it is
// in Diff, and Revert and Rollback take it back. Use TrackCheck for build,
// lint and test commands. run must not call t.
func (t *Tx) Track(ctx context.Context, run func() error) error {
	return t.track(ctx, byStep, run)
}

// TrackCheck runs one or more build, lint or test commands. Their effects can
// be taken back too, but stay out of Diff, and a file that looks as if the
// user saved it meanwhile stays in place. run must not call t.
func (t *Tx) TrackCheck(ctx context.Context, run func() error) error {
	return t.track(ctx, byCheck, run)
}

// Together lets the TrackCheck calls that run makes share one look at the files
// before them and one after, since each look visits every file. Mark and Diff do
// not see what such checks did until Together returns.
func (t *Tx) Together(run func() error) error {
	t.mu.Lock()
	t.together = true
	t.mu.Unlock()
	runErr := run()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.together = false
	return t.endCommand(runErr)
}

// underway is a command, or several checks, whose effects are still to be recorded.
type underway struct {
	stopBeat func()
	laps     []lap
}

// lap is one of them: when it began by the file system's clock, and how long it took.
type lap struct {
	began  int64
	lasted time.Duration
}

func (t *Tx) track(ctx context.Context, by cause, run func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lock == nil {
		return errFinished
	}
	if by != byCheck {
		if err := t.endCommand(nil); err != nil {
			return err
		}
	}
	if t.underway == nil {
		stop, err := t.beforeCommand(ctx, by)
		if err != nil {
			return fmt.Errorf("back up the workspace before a command: %w", advise(err))
		}
		t.underway = &underway{stopBeat: stop}
	} else {
		t.w.RefreshSecrets() // the check before may have written some
	}
	began, started := t.snapshot.now(), time.Now()
	runErr := run()
	t.underway.laps = append(t.underway.laps, lap{began, time.Since(started)})
	if kept := t.w.setAside.Swap(nil); kept != nil {
		t.note(*kept)
	}
	if t.together && by == byCheck {
		return runErr
	}
	return t.endCommand(runErr)
}

// endCommand records the effects of what is under way, and adds any fault to runErr.
func (t *Tx) endCommand(runErr error) error {
	ended := t.underway
	if ended == nil {
		return runErr
	}
	t.underway = nil
	ended.stopBeat()
	if err := t.settleCommand(ended.laps); err != nil {
		return errors.Join(runErr, fmt.Errorf("record what a command changed: %w", advise(err)))
	}
	return runErr
}

func (t *Tx) beforeCommand(ctx context.Context, by cause) (stop func(), err error) {
	if err := errors.Join(t.settle(), t.reserve.hold()); err != nil {
		return nil, err
	}
	if _, err := t.w.allLandmarks(ctx); err != nil { // the command may print any secret file
		return nil, err
	}
	if t.snapshot == nil {
		if t.snapshot, err = t.w.openSnapshot(); err != nil {
			return nil, err
		}
		if err := t.snapshot.shedWaste(); err != nil {
			return nil, err
		}
	}
	if err := t.refreshSnapshot(ctx); err != nil {
		return nil, err
	}
	return t.startBeat(command{By: by, Started: time.Now()})
}

// refreshSnapshot brings the snapshot up to date, on disk too.
func (t *Tx) refreshSnapshot(ctx context.Context) error {
	s := t.snapshot
	next, err := s.scan(ctx, scanOptions{})
	if err != nil {
		return err
	}
	if s.scanned {
		effects := differences(s.tree, next)
		t.noteOtherWriters(effects)
		t.noteSecretFiles(effects)
	}
	s.tree, s.scanned = next, true
	return s.save()
}

func (t *Tx) startBeat(c command) (stop func(), err error) {
	data, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	file, err := t.folder.OpenFile(commandFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	beat := func() error {
		_, err := file.WriteAt(data, 0)
		return err
	}
	if err := t.folder.step(beat); err != nil {
		return nil, errors.Join(err, file.Close(), t.folder.Remove(commandFile))
	}
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		defer file.Close()
		for ticks, ended := time.Tick(beatInterval), false; !ended; _ = beat() {
			select {
			case <-ticks:
			case <-done:
				ended = true
			}
		}
	})
	return func() { close(done); beating.Wait() }, nil
}

// settle journals the effects that are unrecorded: of checks that run together,
// or of a command that a kill or an error cut short.
func (t *Tx) settle() error {
	if t.underway != nil {
		return t.endCommand(nil)
	}
	return t.settleCommand(nil)
}

// settleCommand gets laps only for a command that has just ended.
func (t *Tx) settleCommand(laps []lap) error {
	info, err := t.folder.Stat(commandFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := t.folder.ReadFile(commandFile)
	if err != nil {
		return err
	}
	var c command
	if json.Unmarshal(data, &c) != nil { // killed before the command began
		return t.folder.remove(commandFile)
	}
	ended := int64(math.MaxInt64)
	if laps == nil {
		ended, laps = info.ModTime().Add(beatSlack).UnixNano(), []lap{{lasted: info.ModTime().Sub(c.Started)}}
	}
	if t.snapshot == nil {
		if t.snapshot, err = t.w.openSnapshot(); err != nil {
			return err
		}
	}
	if t.snapshot.tree[""] == nil { // the cache was removed, and nothing can be known
		return t.folder.remove(commandFile)
	}
	next, err := t.snapshot.scan(context.Background(), scanOptions{afterCommand: true, afterCheck: c.By == byCheck})
	if err != nil {
		return err
	}
	effects := differences(t.snapshot.tree, next)
	t.noteSecretFiles(effects)
	entries, err := t.attribute(effects, c.By, laps, ended)
	if err == nil && len(entries) > 0 {
		err = t.journal.announce(entries)
	}
	if err == nil {
		err = t.folder.remove(commandFile)
	}
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		t.journal.confirm()
	}
	// Only now may the snapshot move on: until here it is the record of what was.
	t.entries, t.snapshot.tree = append(t.entries, entries...), next
	return nil
}
