package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"

	"darn/workspace"
)

const manifestName, lockName = "manifest", "lock"

// store is the folder that holds an index. Only a writer needs its lock.
type store struct {
	dir    string // "" if there is nowhere to keep an index
	writer *flock.Flock
}

// openStore prefers the workspace, and for a read-only one the user's cache.
func openStore(ws *workspace.Workspace) *store {
	if dir, err := ws.StateDir("index"); err == nil && isWritable(dir) {
		return &store{dir: dir}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		dir := filepath.Join(cache, "darn", "index", fmt.Sprintf("%016x", xxhash.Sum64String(ws.Root())))
		if os.MkdirAll(dir, 0o700) == nil && isWritable(dir) {
			return &store{dir: dir}
		}
	}
	return &store{}
}

const lockFlags = os.O_RDWR | os.O_CREATE | safeOpenFlags

func isWritable(dir string) bool {
	f, err := os.OpenFile(filepath.Join(dir, lockName), lockFlags, 0o600)
	return err == nil && f.Close() == nil
}

// lock reports whether this process became the writer. While another is, it
// tries again for as long as keepWaiting says.
func (s *store) lock(ctx context.Context, keepWaiting func(waited time.Duration) bool) bool {
	const retry = 5 * time.Millisecond
	if s.dir == "" {
		return false
	}
	s.writer = flock.New(filepath.Join(s.dir, lockName), flock.SetFlag(lockFlags))
	for started := time.Now(); ; time.Sleep(retry) {
		locked, err := s.writer.TryLock()
		if locked || err != nil || ctx.Err() != nil || !keepWaiting(time.Since(started)) {
			return locked
		}
	}
}

func (s *store) unlock() { _ = s.writer.Unlock() } // the lock ends with the process at the latest

func (s *store) load() manifest {
	const limit = 1 << 30
	return decodeManifest(s.readManifest(limit))
}

// checksum tells whether the stored manifest is still the one that was loaded.
func (s *store) checksum() uint64 {
	r := decoder{data: s.readManifest(8)}
	return r.fixed()
}

func (s *store) readManifest(limit int64) string {
	if s.dir == "" {
		return ""
	}
	f, info, err := openRegular(filepath.Join(s.dir, manifestName))
	if err != nil {
		return ""
	}
	defer f.Close()
	var data strings.Builder
	size := min(info.Size(), limit)
	data.Grow(int(size))
	_, _ = io.CopyN(&data, f, size) // a short read fails the checksum
	return data.String()
}

// save replaces the manifest, and then removes what it does not name. It does
// not sync: a manifest that a power cut tears fails its checksum.
func (s *store) save(m manifest) error {
	temp, err := os.CreateTemp(s.dir, manifestName)
	if err == nil {
		_, err = temp.Write(m.encode())
		if err = errors.Join(err, temp.Close()); err == nil {
			target := filepath.Join(s.dir, manifestName)
			if info, err := os.Lstat(target); err == nil && info.IsDir() {
				_ = os.RemoveAll(target) // or the rename says what is wrong
			}
			err = os.Rename(temp.Name(), target)
		}
	}
	if err != nil {
		return fmt.Errorf("%w; check that the disk has space", err)
	}
	named := map[string]bool{manifestName: true, lockName: true}
	for _, info := range m.shards {
		named[info.id.String()] = true
	}
	// Readers keep removed shards open. What cannot go now goes next time.
	items, _ := os.ReadDir(s.dir)
	for _, item := range items {
		if !named[item.Name()] {
			_ = os.RemoveAll(filepath.Join(s.dir, item.Name()))
		}
	}
	return nil
}
