package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"darn/workspace/secret"
)

// MaxReadSize is the size in bytes of the largest file that darn reads or edits as text.
const MaxReadSize = 8 << 20

// The reasons for which Read refuses a file that exists.
var (
	ErrSecret  = errors.New("holds secrets, so darn neither reads nor edits it")
	ErrNotText = errors.New("cannot be read as text")
)

// File is a text file as it was when it was read.
type File struct {
	Path string
	// Text is the view that prompts and edits work on: valid UTF-8, LF line
	// ends, no byte-order mark, secrets masked, lines numbered as on disk.
	Text string
	Mode fs.FileMode

	raw   []byte
	view  string // Text, safe from a caller's changes
	masks secret.Masks
}

// Op is what a Change does.
type Op int

// The kinds of change.
const (
	Write Op = iota
	Delete
	Rename
)

// Change is one edit to one file.
type Change struct {
	Op   Op
	Path string
	To   string // Rename: the new path
	Text string // Write: the whole new view
	Base *File  // what the change was made from; nil for a new file, optional for Delete and Rename
}

// Read returns a text file's view. It follows links that stay in the
// workspace, and refuses secret, binary, huge and special files.
func (w *Workspace) Read(path string) (*File, error) {
	path, err := w.Clean(path)
	if err != nil {
		return nil, err
	}
	target, err := w.resolve(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(w.abs(target))
	switch {
	case isMissing(err):
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s %w: it is a folder", path, ErrNotText)
	case secret.IsFile(path) || secret.IsFile(target):
		return nil, fmt.Errorf("%s %w", path, ErrSecret)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s %w: it is not a regular file", path, ErrNotText)
	case info.Size() > MaxReadSize:
		return nil, fmt.Errorf("%s %w: it is over the limit of %d MiB", path, ErrNotText, MaxReadSize>>20)
	}
	raw, err := os.ReadFile(w.abs(target))
	if err != nil {
		return nil, err
	}
	text, ok := View(raw)
	if !ok {
		return nil, fmt.Errorf("%s %w: it is binary", path, ErrNotText)
	}
	view, masks := w.Secrets().MaskReversibly(string(text))
	return &File{Path: path, Text: view, Mode: info.Mode().Perm(), raw: raw, view: view, masks: masks}, nil
}
