package workspace

import (
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"darn/workspace/secret"
)

const keptFolder = "kept"

// KeptFile is a file that darn could not simply put back.
type KeptFile struct {
	Path string `json:"path"`
	// Copy is the workspace-relative path of the version that is not in place,
	// or "" if there is none.
	Copy string `json:"copy,omitempty"`
	// Why says which version is where, in words that follow the path.
	Why string `json:"why"`
}

// String returns a sentence for the user.
func (k KeptFile) String() string {
	if k.Copy == "" {
		return k.Path + " " + k.Why
	}
	return k.Path + " " + k.Why + ": " + k.Copy
}

const (
	whySetAside = "changed while a command ran, so it was put back; in case that change was yours, it is kept"
	whyLeft     = "seems to hold a change of yours, so it was left as it is; the earlier version is kept"
	whyLeftNew  = "did not exist before the run, but seems to hold work of yours, so it was left as it is"
	whyGit      = "appeared while a sandboxed command ran, and its hooks would run outside the sandbox; in case it is yours, it is kept"
	whyLost     = "changed while a command ran and could not be put back: it was too large, or unreadable, to back up"
)

// Kept lists the files that Revert and Rollback could not simply put back.
func (t *Tx) Kept() []KeptFile {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.run.Kept)
}

// restore takes each path back as far as its history allows. Any version that
// this removes, and that darn did not write itself, is copied out first.
func (t *Tx) restore(list []*history, final bool) error {
	var entries []entry
	var failures []error
	known := len(t.run.Kept)
	returning := map[string]bool{}
	for _, h := range list {
		if h.start.Size > 0 && h.end.absent() && !exists(t.w.abs(h.path)) {
			returning[h.start.Hash] = true
		}
	}
	for _, h := range list {
		if !h.changed() && len(h.possible) == 0 {
			continue
		}
		if h.start.absent() { // a file that was only moved needs no copy
			h.doubtful = slices.DeleteFunc(h.doubtful, func(s state) bool { return returning[s.Hash] })
		}
		if err := t.prepareRestore(h, final); err != nil {
			failures = append(failures, err)
		} else if h.end != h.start && !h.start.unsaved() {
			by := byRestore
			if h.own {
				by = byEdit
			}
			entries = append(entries, entry{Path: rawName(h.path), By: by, Before: h.end, After: h.start})
		}
	}
	// One file that cannot go back must not hold up the others.
	err := t.commit(t.withFolders(entries), func(e entry, err error) error {
		if errors.Is(err, ErrChanged) {
			err = t.keep(string(e.Path), e.After, whyLeft)
		}
		failures = append(failures, err)
		return nil
	})
	if len(t.run.Kept) > known {
		t.folder.syncFolder(keptFolder)
		failures = append(failures, t.saveRun())
	}
	for _, failure := range failures {
		if err == nil {
			err = failure
		}
	}
	return err
}

// withFolders adds the folders that are gone from above a file that is to come back.
func (t *Tx) withFolders(entries []entry) []entry {
	planned := map[string]bool{".": true}
	for _, e := range entries {
		planned[string(e.Path)] = true
	}
	for _, e := range entries {
		for dir := path.Dir(string(e.Path)); !e.After.absent() && !planned[dir]; dir = path.Dir(dir) {
			if planned[dir] = true; !exists(t.w.abs(dir)) {
				entries = append(entries, entry{Path: rawName(dir), By: byRestore, After: state{Kind: kindFolder, Mode: 0o755}})
			}
		}
	}
	return entries
}

// prepareRestore brings h up to the present and keeps the versions that will not be in place.
func (t *Tx) prepareRestore(h *history, final bool) error {
	if len(h.possible) > 0 && t.w.isDirect(h.path) {
		_ = t.tree.Remove(tempName(h.path))
	}
	now, _, err := t.w.observe(h.path, h.end)
	if err != nil {
		return err
	}
	h.see(now)
	if h.start.unsaved() && h.start != now {
		t.note(KeptFile{Path: h.path, Why: whyLost})
	}
	for _, s := range h.doubtful {
		if s != h.start && !s.unsaved() && (s.Hash != h.start.Hash || s.Kind != h.start.Kind) {
			err = errors.Join(err, t.keep(h.path, s, whySetAside))
		}
	}
	// What a check rewrites time after time is reported once, at the end.
	for _, s := range h.buried {
		switch {
		case s == h.start || !final && !h.own:
		case s.absent() && h.start.hasContent():
			t.note(KeptFile{Path: h.path, Why: whyLeftNew})
		case !s.unsaved():
			err = errors.Join(err, t.keep(h.path, s, whyLeft))
		}
	}
	return err
}

// keep copies one version of a file to where the user can open it.
func (t *Tx) keep(name string, s state, why string) error {
	if !s.hasContent() {
		return nil
	}
	content, err := t.backups.load(s.Hash)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	copyName := keptName(name, s)
	if t.w.holdsSecret(name, content) {
		copyName += ".base64"
		content = append(base64.StdEncoding.AppendEncode(nil, content), '\n')
	}
	kept := KeptFile{Path: name, Copy: t.runPath(copyName), Why: why}
	if t.noted[kept] {
		return nil
	}
	if err = t.folder.MkdirAll(keptFolder, 0o700); err == nil {
		err = t.folder.put(copyName, content)
	}
	if err != nil {
		return fmt.Errorf("keep a copy of %s: %w", name, err)
	}
	t.note(kept)
	return nil
}

// moveAside keeps a file of which there is no backup, by renaming it.
func (t *Tx) moveAside(name string, s state) error {
	if _, err := t.w.StateDir(runsFolder + "/" + t.run.ID + "/" + keptFolder); err != nil {
		return err
	}
	to := t.runPath(keptName(name, s))
	if err := t.tree.step(func() error { return t.tree.Rename(name, to) }); err != nil {
		return err
	}
	t.note(KeptFile{Path: name, Copy: to, Why: whySetAside})
	return nil
}

// keptName ends in .kept, so that no test runner or compiler picks the copy up.
func keptName(name string, s state) string {
	base := strings.ToValidUTF8(path.Base(name), "_")
	return fmt.Sprintf("%s/%.40s.%s.kept", keptFolder, base, shortHash(name+s.Hash+s.Stamp))
}

func (t *Tx) note(kept KeptFile) {
	if !t.noted[kept] {
		t.run.Kept, t.noted[kept] = append(t.run.Kept, kept), true
	}
}

func (w *Workspace) holdsSecret(name string, content []byte) bool {
	if text, ok := View(content); ok {
		content = text
	}
	return secret.IsFile(name) || !slices.Equal(w.Secrets().MaskBytes(content), content)
}
