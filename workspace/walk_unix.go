//go:build unix

package workspace

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// readFolder lists root/dir, with a final slash on the paths of folders. It
// stats by descriptor, which spares the kernel a path lookup for every file.
func readFolder(root, dir string) ([]Entry, error) {
	var fd int
	err := uninterrupted(func() (err error) {
		fd, err = unix.Open(root+"/"+dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }()
	names, err := readNames(fd)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		var st unix.Stat_t
		if uninterrupted(func() error { return unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) }) != nil {
			continue // gone since it was listed
		}
		e := Entry{Size: st.Size, Mode: modeOf(&st), ModTime: st.Mtim.Nano(), ChangeTime: st.Ctim.Nano(), Inode: st.Ino}
		if e.Mode.IsDir() {
			e.Path = dir + name + "/"
		} else {
			e.Path = dir + name
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func readNames(fd int) (names []string, err error) {
	var buf [8192]byte
	for {
		var n int
		err := uninterrupted(func() (err error) {
			n, err = unix.ReadDirent(fd, buf[:])
			return err
		})
		if err != nil || n == 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buf[:n], -1, names)
	}
}

// uninterrupted repeats a call that a signal cut short, as happens on network
// and FUSE file systems.
func uninterrupted(call func() error) error {
	for {
		if err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func modeOf(st *unix.Stat_t) fs.FileMode {
	mode := fs.FileMode(st.Mode & 0o777)
	if st.Mode&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if st.Mode&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if st.Mode&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return mode
	case unix.S_IFDIR:
		return mode | fs.ModeDir
	case unix.S_IFLNK:
		return mode | fs.ModeSymlink
	}
	return mode | fs.ModeIrregular
}
