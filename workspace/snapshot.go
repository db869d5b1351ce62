package workspace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// The snapshot is a copy of the workspace as it was before the latest command.
// It is a cache that outlasts the run, so that only changed files are copied.
// Both of its files only grow, which keeps them whole under a kill.
const (
	snapshotFolder = "snapshot"
	packFile       = "contents.1" // sealed contents, end to end
	manifestFile   = "manifest.1" // frames of listings; a later listing replaces an earlier one
	clockFile      = "clock"

	// maxSnapshotSize bounds the bytes of files copied; the largest are left out.
	maxSnapshotSize = 2 << 30
)

type snapshot struct {
	w                      *Workspace
	disk                   disk
	pack, manifest         *os.File
	packSize, manifestSize int64

	tree    tree
	written tree // as the manifest has it
	logged  int  // records in the manifest, outdated ones too
	scanned bool // tree comes from this run
}

// tree holds a listing for each folder, by its path with a final slash.
type tree map[string]*listing

// listing is one folder. It is never changed once its scan is over.
type listing struct {
	Records []record // sorted by path
	Skipped bool     // a dependency or build folder
	Gone    bool     // in the manifest only
}

// record is one thing in a folder and, for a file or link, its copy in the pack.
type record struct {
	Entry
	Hash           string
	Offset, Length int64
	// Settled means that any later write will change the file's times. That is
	// not so for one written in the clock tick in which it was read.
	Settled bool
}

func (r record) state() state {
	if r.Path == "" {
		return state{}
	}
	s := stateOfStat(r.Mode, r.Size, r.ModTime)
	if r.Hash != "" {
		s.Hash, s.Stamp = r.Hash, ""
	}
	return s
}

func (w *Workspace) openSnapshot() (s *snapshot, err error) {
	s = &snapshot{w: w, tree: tree{}}
	if s.disk, err = w.stateDisk(snapshotFolder); err != nil {
		return nil, err
	}
	if s.pack, err = s.disk.OpenFile(packFile, os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		s.manifest, err = s.disk.OpenFile(manifestFile, os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err == nil {
		s.packSize, err = s.pack.Seek(0, io.SeekEnd)
	}
	if err == nil {
		err = s.load()
	}
	if err != nil {
		s.close()
		return nil, fmt.Errorf("%w; remove %s, which is only a cache", err, s.disk.Name())
	}
	return s, nil
}

// load reads the manifest up to the first frame that is not whole.
func (s *snapshot) load() error {
	data, err := s.disk.ReadFile(manifestFile)
	for len(data) >= 8 && int64(binary.LittleEndian.Uint32(data)) <= int64(len(data)-8) {
		frame := data[8:][:binary.LittleEndian.Uint32(data)]
		var changed tree
		if crc32.ChecksumIEEE(frame) != binary.LittleEndian.Uint32(data[4:]) || gob.NewDecoder(bytes.NewReader(frame)).Decode(&changed) != nil {
			break
		}
		for dir, l := range changed {
			if s.tree[dir] = l; l.Gone {
				delete(s.tree, dir)
			}
			s.logged += len(l.Records)
		}
		data = data[8+len(frame):]
		s.manifestSize += int64(8 + len(frame))
	}
	s.written = s.tree
	return err
}

// shedWaste starts afresh when most of the cache is outdated, or some is missing.
func (s *snapshot) shedWaste() error {
	var live, end int64
	records := 0
	for _, l := range s.tree {
		records += len(l.Records)
		for i := range l.Records {
			r := &l.Records[i]
			live, end = live+r.Length, max(end, r.Offset+r.Length)
		}
	}
	afresh := end > s.packSize || s.packSize > 2*live+1<<20
	if afresh {
		s.tree, s.packSize = tree{}, 0
	}
	if afresh || s.logged > 3*records+1000 {
		s.written, s.manifestSize = nil, 0
	}
	if err := s.manifest.Truncate(s.manifestSize); err != nil {
		return err
	}
	return s.pack.Truncate(s.packSize)
}

// save adds to the manifest what it lacks of the tree.
func (s *snapshot) save() error {
	changed := tree{}
	for dir, l := range s.tree {
		if s.written[dir] != l {
			changed[dir] = l
		}
	}
	for dir := range s.written {
		if s.tree[dir] == nil {
			changed[dir] = &listing{Gone: true}
		}
	}
	if len(changed) == 0 {
		return nil
	}
	frame := bytes.NewBuffer(make([]byte, 8))
	if err := errors.Join(s.pack.Sync(), gob.NewEncoder(frame).Encode(changed)); err != nil {
		return err
	}
	data := frame.Bytes()
	binary.LittleEndian.PutUint32(data, uint32(len(data)-8))
	binary.LittleEndian.PutUint32(data[4:], crc32.ChecksumIEEE(data[8:]))
	if err := s.writeAt(s.manifest, data, s.manifestSize); err != nil {
		return err
	}
	s.written, s.manifestSize = s.tree, s.manifestSize+int64(len(data))
	return s.manifest.Sync()
}

// copyFiles adds files to the pack, the smallest first, while room lasts.
func (s *snapshot) copyFiles(ctx context.Context, files []staleRecord, room int64, bestEffort bool) error {
	slices.SortFunc(files, func(a, b staleRecord) int { return cmp.Compare(a.Size, b.Size) })
	for i, f := range files {
		if room -= f.Size; room < 0 || f.Size > maxSavedSize {
			files = files[:i]
			break
		}
	}
	// Files are read in the order of their names, which is kinder to a cold disk.
	slices.SortFunc(files, func(a, b staleRecord) int { return cmp.Compare(a.Path, b.Path) })
	var next, end atomic.Int64
	end.Store(s.packSize)
	group, ctx := errgroup.WithContext(ctx)
	for range parallelReads() {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(files)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				if err := s.copyFile(files[i], &end); err != nil && !bestEffort {
					return err
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return errors.Join(err, s.pack.Truncate(s.packSize))
	}
	s.packSize = end.Load()
	return nil
}

func (s *snapshot) copyFile(f staleRecord, end *atomic.Int64) error {
	content, err := s.w.readContent(f.Path, f.state())
	if err != nil {
		f.Settled = false
		return nil //nolint:nilerr // an unreadable file is known by its stamp, and tried again
	}
	hash := hashOf(content)
	if f.Offset, f.Length = f.old.Offset, f.old.Length; hash != f.old.Hash {
		sealed := seal(content)
		offset := end.Add(int64(len(sealed))) - int64(len(sealed))
		if err := s.writeAt(s.pack, sealed, offset); err != nil {
			f.Settled = false
			return err
		}
		f.Offset, f.Length = offset, int64(len(sealed))
	}
	f.Hash, f.Size = hash, int64(len(content))
	return nil
}

func (s *snapshot) writeAt(file *os.File, data []byte, offset int64) error {
	return s.disk.step(func() error {
		_, err := file.WriteAt(data, offset)
		return err
	})
}

func (s *snapshot) content(r record) ([]byte, error) {
	sealed, err := io.ReadAll(io.NewSectionReader(s.pack, r.Offset, r.Length))
	if err != nil {
		return nil, err
	}
	content, err := unseal(sealed, r.Hash)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Path, err)
	}
	return content, nil
}

// now reads the file system's own clock, whose tick may be as long as two seconds.
func (s *snapshot) now() int64 {
	if s.disk.WriteFile(clockFile, []byte{0}, 0o600) != nil {
		return 0 // so nothing counts as settled
	}
	info, err := s.disk.Stat(clockFile)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

func (s *snapshot) close() {
	_, _, _ = s.pack.Close(), s.manifest.Close(), s.disk.Close()
}
