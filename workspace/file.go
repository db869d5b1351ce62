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

// MaxRawSize is the size in bytes of the largest Change.Raw, which is the most that can be undone.
const MaxRawSize = maxSavedSize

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
	Raw  []byte // Write: if not nil, the file's exact bytes, in place of Text
	Base *File  // what the change was made from; nil for a new file, optional for Delete and Rename
}

// Read returns a text file's view. It follows links that stay in the
// workspace, and refuses secret, binary, huge and special files.
func (w *Workspace) Read(path string) (*File, error) {
	file, err := w.ReadRaw(path, MaxReadSize)
	if err != nil {
		return nil, err
	}
	text, ok := View(file.raw)
	if !ok {
		return nil, fmt.Errorf("%s %w: it is binary", file.Path, ErrNotText)
	}
	file.view, file.masks = w.Secrets().MaskReversibly(string(text))
	file.Text = file.view
	return file, nil
}

// Bytes returns the file as it was on disk, with no secret masked.
func (f *File) Bytes() []byte { return f.raw }

// ReadRaw is Read for data of up to limit bytes, which may be binary. The file
// has Bytes but no Text, and can be the Base only of a Change with Raw.
func (w *Workspace) ReadRaw(path string, limit int64) (*File, error) {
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
	case info.Size() > limit:
		return nil, fmt.Errorf("%s %w: it is over the limit of %d MiB", path, ErrNotText, limit>>20)
	}
	raw, err := os.ReadFile(w.abs(target))
	if err != nil {
		return nil, err
	}
	return &File{Path: path, Mode: info.Mode().Perm(), raw: raw}, nil
}

// Before is the text that the change starts from; "" for a new file.
func (c Change) Before() string {
	if c.Base == nil {
		return ""
	}
	return c.Base.Text
}
