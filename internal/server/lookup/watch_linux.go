package lookup

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// watcher tells whether anything in a tree has changed. The kernel queues an
// inotify event before the call that caused it returns, so an empty queue is
// proof. A library that reads the queue in the background could not give that.
type watcher struct {
	root     string
	fd       int  // -1 once the tree has proved unwatchable
	complete bool // every folder has a watch
	events   []byte
}

func newWatcher(root string) *watcher {
	fd, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC) // -1 on failure
	return &watcher{root: root, fd: fd, events: make([]byte, 64<<10)}
}

// changed reports whether the tree may have changed since the last call.
func (w *watcher) changed() bool {
	if w.fd < 0 {
		return true
	}
	changed := w.drain()
	if w.complete {
		return changed
	}
	room := watchAllowance()
	if w.complete = w.watch(w.root, &room); !w.complete {
		w.stop()
	}
	return true
}

// drain empties the queue, and notes whether there may be new folders.
func (w *watcher) drain() (changed bool) {
	const maskAt, lengthAt = 4, 12 // in struct inotify_event
	for {
		n, err := unix.Read(w.fd, w.events)
		if err != nil {
			return changed || !errors.Is(err, unix.EAGAIN)
		}
		changed = true
		for e := w.events[:n]; len(e) > 0; e = e[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(e[lengthAt:]):] {
			if binary.NativeEndian.Uint32(e[maskAt:])&(unix.IN_ISDIR|unix.IN_Q_OVERFLOW|unix.IN_IGNORED|unix.IN_MOVE_SELF) != 0 {
				w.complete = false
			}
		}
	}
}

// watch covers dir and the folders below it, ignored ones too: they may hold
// secrets to mask. It watches before it lists, so no new folder slips between.
func (w *watcher) watch(dir string, room *int) bool {
	const changes = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MOVE_SELF
	_, err := unix.InotifyAddWatch(w.fd, dir, changes|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	if dir != w.root && (errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES)) {
		return true // its parent will tell if that changes
	}
	if *room--; err != nil || *room < 0 || !isLocal(dir) {
		return false
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed is not indexed either
	inGit := filepath.Base(dir) == ".git"
	for _, entry := range entries {
		// Of .git, only its index and info/exclude decide which files count.
		wanted := entry.IsDir() && entry.Name() != ".darn" && (!inGit || entry.Name() == "info")
		if wanted && !w.watch(filepath.Join(dir, entry.Name()), room) {
			return false
		}
	}
	return true
}

// isLocal reports whether every write to dir's file system passes this kernel.
func isLocal(dir string) bool {
	const zfs = 0x2fc12fc1
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return errors.Is(err, unix.ENOENT)
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

// watchAllowance leaves most of the user's watches to their editor.
func watchAllowance() int {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	limit, _ := strconv.Atoi(strings.TrimSpace(string(text))) // unknown is none
	return limit / 4
}

func (w *watcher) stop() {
	if w.fd >= 0 {
		_ = unix.Close(w.fd) // it was only read
		w.fd = -1
	}
}
