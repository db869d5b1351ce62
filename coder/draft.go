package coder

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"darn/workspace"
)

// Files is all that a draft needs from the workspace.
type Files interface {
	Read(path string) (*workspace.File, error)
	Clean(path string) (string, error)
}

// Draft is the workspace with changes that are not on disk yet, so that
// several steps can land together. Each file is read once: if it changes
// afterwards, the workspace refuses the draft's change to it.
type Draft struct {
	files   Files
	paths   []string
	entries map[string]entry
}

type entry struct {
	base    *workspace.File // nil when the file is not on disk
	text    string
	present bool
}

// NewDraft starts from the files as they are; paths lists them all.
func NewDraft(files Files, paths []string) *Draft {
	return &Draft{files: files, paths: paths, entries: map[string]entry{}}
}

// Text is the file as drafted, or "" if there is no such file.
func (d *Draft) Text(path string) (string, error) {
	e, err := d.load(path)
	return e.text, err
}

// Copy returns a draft that can change without changing this one.
func (d *Draft) Copy() *Draft {
	return &Draft{files: d.files, paths: d.paths, entries: maps.Clone(d.entries)}
}

// WithLine returns the draft with one line of a file replaced.
func (d *Draft) WithLine(path string, number int, line string) (*Draft, error) {
	e, err := d.load(path)
	lines := strings.Split(e.text, "\n")
	if err != nil || number > len(lines) || lines[number-1] == line {
		return nil, cmp.Or[error](err, ErrUnchanged)
	}
	lines[number-1] = line
	e.text = strings.Join(lines, "\n")
	changed := d.Copy()
	changed.entries[path] = e
	return changed, nil
}

// Parts returns the draft once for each of its hunks, without that hunk.
func (d *Draft) Parts() []*Draft {
	var parts []*Draft
	for _, change := range d.Changes() {
		old, fresh := strings.SplitAfter(change.Before(), "\n"), strings.SplitAfter(change.Text, "\n")
		for _, hunk := range workspace.DiffLines(change.Before(), change.Text) {
			part := d.Copy()
			text := strings.Join(slices.Concat(fresh[:hunk.New.From()], hunk.Old.Of(old), fresh[hunk.New.To():]), "")
			part.entries[change.Path] = entry{base: change.Base, text: text, present: true}
			parts = append(parts, part)
		}
	}
	return parts
}

// Changes lists how the draft differs from the files, by path.
func (d *Draft) Changes() []workspace.Change {
	var changes []workspace.Change
	for _, path := range slices.Sorted(maps.Keys(d.entries)) {
		switch e := d.entries[path]; {
		case e.present && (e.base == nil || e.text != e.base.Text):
			changes = append(changes, workspace.Change{Op: workspace.Write, Path: path, Text: e.text, Base: e.base})
		case !e.present && e.base != nil:
			changes = append(changes, workspace.Change{Op: workspace.Delete, Path: path, Base: e.base})
		}
	}
	return changes
}

func (d *Draft) load(path string) (entry, error) {
	if e, ok := d.entries[path]; ok {
		return e, nil
	}
	var e entry
	switch file, err := d.files.Read(path); {
	case err == nil:
		e = entry{base: file, text: file.Text, present: true}
	case !errors.Is(err, fs.ErrNotExist):
		return e, refuse("%v", err)
	}
	d.entries[path] = e
	return e, nil
}
