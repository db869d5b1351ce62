package workspace

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"darn/workspace/secret"
)

// Diff is what a run, or part of one, changed.
type Diff struct {
	// Text is a patch for `git apply`. Secrets are masked, and a secret or
	// large binary file is only named.
	Text string
	// Files are the paths that edits and steps changed, sorted.
	Files []string
	// Touched are the other files that changed while checks ran.
	Touched []string
}

// Diff returns what the run has changed and not taken back.
func (t *Tx) Diff() (Diff, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lock == nil {
		return Diff{}, errFinished
	}
	return t.diff(histories(t.entries[t.floor:]))
}

// Preview returns the diff that a Write would make, with secrets masked.
func (w *Workspace) Preview(change Change) string {
	from := "/dev/null"
	if change.Base != nil {
		from = quoteName("a/" + change.Path)
	}
	header := []string{"--- " + from, "+++ " + quoteName("b/"+change.Path), ""}
	return strings.Join(header, "\n") + w.unified([]byte(change.Before()), []byte(change.Text))
}

func (t *Tx) diff(list []*history) (Diff, error) {
	diff := Diff{Files: []string{}}
	var shown []*history
	for _, h := range list {
		if h.shown() {
			diff.Files, shown = append(diff.Files, h.path), append(shown, h)
		} else if h.changed() && (h.start.hasContent() || h.end.hasContent()) {
			diff.Touched = append(diff.Touched, h.path)
		}
	}
	sources, moved := findRenames(shown)
	var patch strings.Builder
	for _, h := range shown {
		if moved[h] {
			continue
		}
		source := h
		if sources[h] != nil {
			source = sources[h]
		}
		before, err := t.side(source.path, source.base)
		if err != nil {
			return Diff{}, err
		}
		after, err := t.side(h.path, h.end)
		if err != nil {
			return Diff{}, err
		}
		t.w.writePatch(&patch, before, after)
	}
	diff.Text = patch.String()
	return diff, nil
}

// findRenames pairs each new file with the deleted one that it came from.
func findRenames(list []*history) (sources map[*history]*history, moved map[*history]bool) {
	gone := map[string]*history{} // by path, and by hash for what a command moved
	for _, h := range list {
		if h.base.Kind == kindFile && !h.end.hasContent() && !secret.IsFile(h.path) {
			gone["/"+h.path] = h
			if h.base.Size > 0 && h.base.Hash != "" {
				gone[h.base.Hash] = h
			}
		}
	}
	sources, moved = map[*history]*history{}, map[*history]bool{}
	for _, h := range list {
		for _, source := range []*history{gone["/"+h.origin], gone[h.end.Hash]} {
			if source != nil && !moved[source] && sources[h] == nil && h.end.Kind == kindFile && !h.base.hasContent() {
				sources[h], moved[source] = source, true
			}
		}
	}
	return sources, moved
}

// side is one version of a file in a patch. Its state is absent for a folder too.
type side struct {
	state
	path    string
	content []byte
}

func (t *Tx) side(name string, s state) (side, error) {
	if !s.hasContent() {
		return side{path: name}, nil
	}
	content, err := t.backups.load(s.Hash)
	if err != nil {
		return side{}, fmt.Errorf("show the change to %s: %w", name, err)
	}
	return side{s, name, content}, nil
}

func (s side) binary() bool { return bytes.IndexByte(s.content, 0) >= 0 }

// writePatch writes one file's change. Lines that start with # are remarks,
// which git passes over.
func (w *Workspace) writePatch(out *strings.Builder, before, after side) {
	both := []side{before, after}
	binary := before.binary() || after.binary()
	limit := int64(MaxReadSize)
	if binary {
		limit = maxBinaryPatch
	}
	isSecret := func(s side) bool { return secret.IsFile(s.path) || binary && w.holdsSecret(s.path, s.content) }
	isLarge := func(s side) bool { return s.unsaved() || s.Size > limit && before.Hash != after.Hash }
	if binary && !secret.IsFile(before.path) && !secret.IsFile(after.path) {
		w.writeWideText(out, before, after)
	}
	switch {
	case slices.ContainsFunc(both, isSecret):
		fmt.Fprintf(out, "# %s changed; it holds secrets, so the change is not shown\n", quoteName(after.path))
	case slices.ContainsFunc(both, isLarge):
		fmt.Fprintf(out, "# %s changed; it is too large to show\n", quoteName(after.path))
	case !before.absent() && !after.absent() && before.Kind != after.Kind:
		w.writePatch(out, before, side{path: before.path})
		w.writePatch(out, side{path: after.path}, after)
	case before.path == after.path && before.Hash == after.Hash && before.gitMode() == after.gitMode():
		fmt.Fprintf(out, "# %s changed its mode from %04o to %04o\n", quoteName(after.path), before.Mode.Perm(), after.Mode.Perm())
	case binary:
		writeHeader(out, before, after)
		writeBinary(out, before, after)
	default:
		writeHeader(out, before, after)
		if hunks := w.unified(before.content, after.content); hunks != "" {
			fmt.Fprintf(out, "--- %s\n+++ %s\n%s", before.label("a/"), after.label("b/"), hunks)
		}
	}
}

// writeWideText shows a change to UTF-16 text, which git takes for binary, as remarks.
func (w *Workspace) writeWideText(out *strings.Builder, before, after side) {
	a, isTextA := View(before.content)
	b, isTextB := View(after.content)
	if !isTextA || !isTextB || bytes.Equal(a, b) || max(before.Size, after.Size) > MaxReadSize {
		return
	}
	fmt.Fprintf(out, "# %s is UTF-16; as text, the change is:\n", quoteName(after.path))
	for line := range strings.Lines(w.unified(a, b)) {
		out.WriteString("# " + line)
	}
}
