package workspace

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"slices"
	"time"

	"darn/workspace/secret"
)

// longCheck is how long a check must run for a save during it to be likely.
const longCheck = time.Second

// effect is a path that differs between two scans.
type effect struct {
	path          string
	before, after record // zero where there was nothing
}

// attribute backs up both sides of each effect and decides whose it was.
func (t *Tx) attribute(effects []effect, by cause, laps []lap, ended int64) ([]entry, error) {
	var entries []entry
	var hashes []string
	records := map[string]record{}
	for _, f := range effects {
		e := entry{Path: rawName(f.path), By: by, Before: f.before.state(), After: f.after.state()}
		switch late := f.after.ChangeTime > ended; {
		case late && !e.Before.hasContent(), t.w.isOwnOutput(f.path):
			continue
		case late, t.seemsSaved(f, by, lapOf(f, laps).lasted):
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

// lapOf finds the command during which a file last changed.
func lapOf(f effect, laps []lap) lap {
	for len(laps) > 1 && laps[1].began < f.after.ChangeTime {
		laps = laps[1:]
	}
	return laps[0]
}

// isOwnOutput spots the file of `darn "task" >log`.
func (w *Workspace) isOwnOutput(name string) bool {
	info, err := os.Lstat(w.abs(name))
	return err == nil && slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		own, err := stream.Stat()
		return err == nil && os.SameFile(own, info)
	})
}

// noteOtherWriters remembers the files that changed between commands, and not
// by darn: someone is editing them, or a program keeps a log or a database there.
func (t *Tx) noteOtherWriters(effects []effect) {
	if len(effects) == 0 {
		return
	}
	left := map[rawName]state{}
	for _, e := range t.entries {
		left[e.Path] = e.After
	}
	for _, f := range effects {
		if now := f.after.state(); now.Kind == kindFile && now != left[rawName(f.path)] {
			t.shared[f.path] = true
		}
	}
}

// noteSecretFiles has the values in new and changed secret files masked from now on.
func (t *Tx) noteSecretFiles(effects []effect) {
	for _, f := range effects {
		if f.after.state().hasContent() && secret.IsSource(f.path) {
			t.w.doubt(f.path)
		}
	}
}

// seemsSaved reports whether a change during a command is more likely someone
// else's. Both versions are kept either way; this decides which stays in place.
func (t *Tx) seemsSaved(f effect, by cause, lasted time.Duration) bool {
	shared := t.shared[f.path]
	madeByTool := f.before.state().absent() && IsLockFile(f.path)
	if !shared && (by != byCheck || lasted < longCheck || madeByTool) || f.after.state().Kind != kindFile || f.after.Size == 0 {
		return false
	}
	if f.after.Hash == "" {
		return shared && by == byCheck
	}
	// A damaged copy fails the backup that follows.
	before, _ := t.snapshot.content(f.before)
	after, _ := t.snapshot.content(f.after)
	if by != byCheck { // a step is meant to change files, but not to add to a log
		return len(before) > 0 && len(after) > len(before) && bytes.HasPrefix(after, before)
	}
	before, _ = View(before)
	after, isText := View(after)
	if !isText {
		return shared && before == nil
	}
	return looksTyped(before, after)
}

// looksTyped reports whether a change is like a person's. People seldom empty
// a file, replace nearly all of it, or change nothing but its spacing.
func looksTyped(before, after []byte) bool {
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

// differences compares two trees, and sorts the result by path.
func differences(old, next tree) (effects []effect) {
	byPath := map[string]effect{}
	for dir, l := range old {
		if next[dir] != l {
			for _, r := range old.watched(l) {
				byPath[path.Clean(r.Path)] = effect{before: r}
			}
		}
	}
	for dir, l := range next {
		if old[dir] != l {
			for _, r := range next.watched(l) {
				byPath[path.Clean(r.Path)] = effect{before: byPath[path.Clean(r.Path)].before, after: r}
			}
		}
	}
	for name, f := range byPath {
		sameStat := f.before.Entry == f.after.Entry && (f.before.Hash == "" || f.after.Hash == "")
		if f.path = name; f.before.state() != f.after.state() && !sameStat && isOrdinary(name) {
			effects = append(effects, f)
		}
	}
	slices.SortFunc(effects, func(a, b effect) int { return cmp.Compare(a.path, b.path) })
	return effects
}

// watched returns a listing's records without the folders that are skipped.
func (t tree) watched(l *listing) []record {
	return slices.DeleteFunc(slices.Clone(l.Records), func(r record) bool { return t[r.Path] != nil && t[r.Path].Skipped })
}
