package workspace

import (
	"bytes"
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
	// longCheck is how long a check must run for a save during it to be likely.
	longCheck = time.Second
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

func (t *Tx) track(ctx context.Context, by cause, run func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lock == nil {
		return errFinished
	}
	stop, err := t.beforeCommand(ctx, by)
	if err != nil {
		return fmt.Errorf("back up the workspace before a command: %w", advise(err))
	}
	runErr := func() error { defer stop(); return run() }()
	if err := t.settleCommand(true); err != nil {
		return errors.Join(runErr, fmt.Errorf("record what a command changed: %w", advise(err)))
	}
	return runErr
}

func (t *Tx) beforeCommand(ctx context.Context, by cause) (stop func(), err error) {
	if err := errors.Join(t.settle(), t.reserve.hold()); err != nil {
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
	if err := t.snapshot.refresh(ctx); err != nil {
		return nil, err
	}
	return t.startBeat(command{By: by, Started: time.Now()})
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

// settle journals the effects of a command that a kill or an error left unrecorded.
func (t *Tx) settle() error { return t.settleCommand(false) }

func (t *Tx) settleCommand(justEnded bool) error {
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
	ended := info.ModTime().Add(beatSlack).UnixNano()
	if justEnded {
		ended = math.MaxInt64
	}
	if t.snapshot == nil {
		if t.snapshot, err = t.w.openSnapshot(); err != nil {
			return err
		}
	}
	effects, accept, err := t.snapshot.compare(c.By == byCheck)
	if err != nil {
		return err
	}
	entries, err := t.attribute(effects, c.By, info.ModTime().Sub(c.Started), ended)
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
	t.entries = append(t.entries, entries...)
	accept()
	return nil
}

// attribute backs up both sides of each effect and decides whose it was.
func (t *Tx) attribute(effects []effect, by cause, lasted time.Duration, ended int64) ([]entry, error) {
	var entries []entry
	var hashes []string
	records := map[string]record{}
	for _, f := range effects {
		e := entry{Path: rawName(f.path), By: by, Before: f.before.state(), After: f.after.state()}
		switch late := f.after.ChangeTime > ended; {
		case late && !e.Before.hasContent():
			continue
		case late, by == byCheck && lasted >= longCheck && t.snapshot.looksSaved(f):
			e.By = bySave
		}
		for _, r := range []record{f.before, f.after} {
			if r.state().Kind == kindFile {
				t.stamps.saw(f.path, r.Size, time.Unix(0, r.ModTime))
			}
			records[r.Hash], hashes = r, append(hashes, r.Hash)
		}
		entries = append(entries, e)
	}
	return entries, t.backups.save(hashes, func(hash string) ([]byte, error) { return t.snapshot.content(records[hash]) })
}

// looksSaved reports whether an effect is more like a person's save than a
// program's write. People write text; they seldom empty a file, replace
// nearly all of it, or change nothing but its spacing.
func (s *snapshot) looksSaved(f effect) bool {
	text := func(r record) []byte {
		if r.state().Kind != kindFile || r.Hash == "" || r.Size > MaxReadSize {
			return nil
		}
		content, _ := s.content(r) // a damaged copy fails the backup that follows
		view, _ := View(content)
		return view
	}
	before, after := text(f.before), text(f.after)
	squeeze := func(text []byte) []byte { return bytes.Join(bytes.Fields(text), nil) }
	if len(squeeze(after)) == 0 || bytes.Equal(squeeze(before), squeeze(after)) {
		return false
	}
	remaining := map[string]bool{}
	for line := range bytes.Lines(after) {
		remaining[string(bytes.TrimSpace(line))] = true
	}
	lines, left := 0, 0
	for line := range bytes.Lines(before) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			if lines++; remaining[string(line)] {
				left++
			}
		}
	}
	return lines < 4 || left*4 >= lines
}
