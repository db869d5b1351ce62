package workspace

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// maxSavedSize is the size in bytes of the largest file that darn can bring back.
const maxSavedSize = 64 << 20

var errTooLarge = errors.New("a file is too large to back up")

const fileModeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

type kind string

const (
	kindAbsent  kind = ""
	kindFile    kind = "file"
	kindLink    kind = "link"
	kindFolder  kind = "folder"
	kindSpecial kind = "special"
)

// state is what stands at one path. Equal states mean equal bytes and mode.
type state struct {
	Kind kind        `json:"kind,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
	Size int64       `json:"size,omitempty"`
	// Hash names a file's bytes, or a link's target, among the run's backups.
	Hash string `json:"hash,omitempty"`
	// Stamp stands in for Hash where there is no copy: the file is too large or unreadable.
	Stamp string `json:"stamp,omitempty"`
}

func (s state) absent() bool     { return s.Kind == kindAbsent }
func (s state) unsaved() bool    { return s.Stamp != "" }
func (s state) hasContent() bool { return s.Kind == kindFile || s.Kind == kindLink }

// observe returns the state and content of a path, following no link. A file
// that is still the unsaved one in like is recognised without being read.
func (w *Workspace) observe(name string, like state) (state, []byte, error) {
	if !w.isDirect(name) {
		return state{}, nil, nil
	}
	info, err := os.Lstat(w.abs(name))
	if isMissing(err) {
		return state{}, nil, nil
	} else if err != nil {
		return state{}, nil, err
	}
	bare := stateOfStat(info.Mode(), info.Size(), info.ModTime().UnixNano())
	if !bare.unsaved() || bare == like {
		return bare, nil, nil
	}
	content, err := w.readContent(name, bare)
	if err != nil {
		return bare, nil, nil //nolint:nilerr // what cannot be read is known by its stamp
	}
	return bare.holding(content), content, nil
}

// stateOfStat is the state of a path whose content has not been read.
func stateOfStat(mode fs.FileMode, size, modTime int64) state {
	stamp := fmt.Sprint(modTime)
	switch mode.Type() {
	case 0:
		return state{Kind: kindFile, Mode: mode & fileModeBits, Size: size, Stamp: stamp}
	case fs.ModeSymlink:
		return state{Kind: kindLink, Size: size, Stamp: stamp}
	case fs.ModeDir:
		return state{Kind: kindFolder, Mode: mode.Perm()}
	}
	return state{Kind: kindSpecial}
}

func (s state) holding(content []byte) state {
	return state{Kind: s.Kind, Mode: s.Mode, Size: int64(len(content)), Hash: hashOf(content)}
}

func (w *Workspace) readContent(name string, s state) ([]byte, error) {
	if s.Kind == kindLink {
		target, err := os.Readlink(w.abs(name))
		return []byte(target), err
	}
	if s.Size > maxSavedSize {
		return nil, errTooLarge
	}
	// Since it was listed, it may have grown or become a pipe.
	file, err := os.OpenFile(w.abs(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, s.Size+bytes.MinRead))
	if size, err := content.ReadFrom(io.LimitReader(file, maxSavedSize+1)); err != nil || size > maxSavedSize {
		return nil, cmp.Or(err, errTooLarge)
	}
	return content.Bytes(), nil
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// shortHash makes a safe file name from any text.
func shortHash(text string) string { return hashOf([]byte(text))[:12] }
