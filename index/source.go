package index

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"darn/index/syntax"
	"darn/workspace"
	"darn/workspace/secret"
)

const (
	maxSourceSize = workspace.MaxReadSize
	maxTextSize   = 2 << 20 // for files in no known language, which at this size are data

	// Above this size, a generated file is ranked by its signatures alone.
	maxGeneratedSize = 128 << 10

	// A file is minified if it is this big and its lines are this long on average.
	minifiedSize, minifiedLine = 8 << 10, 1000
)

// skipReason says why a file is not indexed.
type skipReason int

const (
	notSkipped skipReason = iota
	skippedSecret
	skippedLink
	skippedLarge
	skippedBinary
	skippedMinified
	skippedUnreadable
)

func (r skipReason) String() string {
	return [...]string{
		skippedSecret:     "holds secrets",
		skippedLink:       "symbolic link",
		skippedLarge:      fmt.Sprintf("too large (over %d MB of code or %d MB of other text)", maxSourceSize>>20, maxTextSize>>20),
		skippedBinary:     "binary",
		skippedMinified:   "minified",
		skippedUnreadable: "unreadable",
	}[r]
}

// sourceReader reads files into one buffer: each text is valid until the next.
type sourceReader struct {
	root string
	buf  []byte
}

// indexable returns a file's masked text, or the reason to skip it. asWalked
// is false if the outcome may not hold for the file that the walk saw.
func (s *sourceReader) indexable(file workspace.Entry, masker *secret.Masker) (text []byte, skipped skipReason, asWalked bool) {
	switch {
	case secret.IsFile(file.Path):
		return nil, skippedSecret, true
	case !file.Mode.IsRegular():
		return nil, skippedLink, true
	}
	text, info, skipped := s.read(file.Path)
	asWalked = skipped != skippedUnreadable && info.Size() == file.Size && info.ModTime().UnixNano() == file.ModTime
	if skipped == notSkipped && isMinified(file.Path, text) {
		skipped = skippedMinified
	}
	if skipped != notSkipped {
		return nil, skipped, asWalked
	}
	return masker.MaskBytes(text), notSkipped, asWalked
}

// read returns a file as unmasked UTF-8.
func (s *sourceReader) read(name string) ([]byte, fs.FileInfo, skipReason) {
	const sniffSize = 32 << 10
	f, info, err := openRegular(filepath.Join(s.root, name))
	if err != nil {
		return nil, nil, skippedUnreadable
	}
	defer f.Close()
	tooLarge := info.Size() > maxSourceSize || info.Size() > maxTextSize && syntax.Language(name) == ""
	size := int(min(info.Size(), maxSourceSize))
	// A look at the start spares reading the rest of an image or an archive.
	err = s.fill(f, 0, min(size, sniffSize))
	switch {
	case err != nil:
		return nil, info, skippedUnreadable
	case bytes.IndexByte(s.buf, 0) >= 0 && !bytes.HasPrefix(s.buf, []byte("\xff\xfe")) && !bytes.HasPrefix(s.buf, []byte("\xfe\xff")):
		return nil, info, skippedBinary
	case tooLarge:
		return nil, info, skippedLarge
	case s.fill(f, len(s.buf), size) != nil:
		return nil, info, skippedUnreadable
	}
	text, ok := workspace.View(s.buf)
	if !ok {
		return nil, info, skippedBinary
	}
	return text, info, notSkipped
}

// fill reads on from buf[from] until buf has the given size or the file ends.
func (s *sourceReader) fill(f *os.File, from, size int) error {
	s.buf = slices.Grow(s.buf[:from], size-from)[:size]
	n, err := io.ReadFull(f, s.buf[from:])
	s.buf = s.buf[:from+n]
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// openRegular neither follows a link nor waits on a pipe, should one have
// taken a file's place.
func openRegular(name string) (*os.File, fs.FileInfo, error) {
	f, err := os.OpenFile(name, os.O_RDONLY|safeOpenFlags, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	if err != nil {
		_ = f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

func isMinified(name string, text []byte) bool {
	if strings.HasSuffix(name, ".min.js") || strings.HasSuffix(name, ".min.css") {
		return true
	}
	if len(text) < minifiedSize || len(text)/(bytes.Count(text, []byte("\n"))+1) < minifiedLine {
		return false
	}
	// Prose with a line to a paragraph is not, nor is code around one long literal.
	language := syntax.Language(name)
	if language == "markdown" || path.Ext(name) == ".txt" {
		return bytes.Count(text, []byte(" ")) < len(text)/16
	}
	return language == "" || language == "javascript" || bytes.Count(text, []byte("\n")) < 10
}

// isGenerated goes by the names of lock files and the usual header comments.
func isGenerated(name string, text []byte) bool {
	const headerSize = 1024
	if workspace.IsLockFile(name) {
		return true
	}
	for _, suffix := range []string{".pb.go", "_pb2.py", ".pb.cc", ".pb.h", ".g.cs", ".Designer.cs"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	for line := range bytes.Lines(text[:min(len(text), headerSize)]) {
		if line = bytes.TrimSpace(line); len(line) == 0 || !strings.ContainsRune("/#*<-;", rune(line[0])) {
			continue
		}
		if !bytes.Contains(line, []byte("enerated")) && !bytes.Contains(line, []byte("ENERATED")) {
			continue
		}
		comment := strings.ToLower(string(line))
		for _, mark := range []string{"do not edit", "@generated", "auto-generated", "autogenerated", "automatically generated"} {
			if strings.Contains(comment, mark) {
				return true
			}
		}
	}
	return false
}
