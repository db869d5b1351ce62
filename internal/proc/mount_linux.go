package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

type mountKind int

const (
	bindWritable mountKind = iota // Source at Path
	bindReadOnly
	cover       // Source over Path, read-only, if Path is in sight
	emptyFolder // over Path, read-only, if Path is in sight
	sharedMemory
	terminals
	processes
	writableProcesses
	symlink // to Source
)

type mount struct {
	Kind         mountKind
	Path, Source string
}

// mountAll makes every file system read-only in the caller's mount namespace,
// then lays the mounts over them in order.
func mountAll(mounts []mount) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make the mounts private: %w", err)
	}
	// Writable sources are taken while they still are, and all before any is covered.
	trees := make([]int, len(mounts))
	take := func(kinds ...mountKind) error {
		for i, m := range mounts {
			if !slices.Contains(kinds, m.Kind) {
				continue
			}
			var err error
			trees[i], err = unix.OpenTree(unix.AT_FDCWD, m.Source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_SYMLINK_NOFOLLOW)
			if err != nil && !outOfReach(err) {
				return fmt.Errorf("bind %s: %w", m.Source, err)
			}
		}
		return nil
	}
	if err := take(bindWritable); err != nil {
		return err
	}
	if err := makeReadOnly(unix.AT_FDCWD, "/", unix.AT_RECURSIVE); err != nil {
		return fmt.Errorf("make the file systems read-only: %w", err)
	}
	if err := take(bindReadOnly, cover); err != nil {
		return err
	}

	var emptied []int
	for i, m := range mounts {
		err := m.attach(trees[i])
		if err == nil && m.Kind == emptyFolder {
			var folder int
			folder, err = unix.Open(m.Path, unix.O_PATH|unix.O_CLOEXEC, 0)
			emptied = append(emptied, folder)
		}
		// What cannot be shown is merely missing, and what is out of sight needs no cover.
		if err != nil && m.Kind != bindReadOnly && (m.Kind != cover && m.Kind != emptyFolder || !outOfReach(err)) {
			return fmt.Errorf("mount %s: %w", m.Path, err)
		}
	}
	// Last, because the mount points inside them had to be made first.
	for _, folder := range emptied {
		if err := makeReadOnly(folder, "", unix.AT_EMPTY_PATH); err != nil {
			return fmt.Errorf("make a hidden folder read-only: %w", err)
		}
	}
	return nil
}

func (m mount) attach(tree int) error {
	const safe = unix.MS_NOSUID | unix.MS_NODEV
	switch m.Kind {
	case symlink:
		return os.Symlink(m.Source, m.Path)
	case emptyFolder:
		return unix.Mount("tmpfs", m.Path, "tmpfs", safe, "mode=755")
	case processes:
		// Read-only, or root could write the kernel's settings.
		return unix.Mount("proc", m.Path, "proc", safe|unix.MS_NOEXEC|unix.MS_RDONLY, "")
	case writableProcesses:
		return unix.Mount("proc", m.Path, "proc", safe|unix.MS_NOEXEC, "")
	case sharedMemory:
		return errors.Join(os.Mkdir(m.Path, 0o755), unix.Mount("tmpfs", m.Path, "tmpfs", safe, "mode=1777,size=25%"))
	case terminals:
		return errors.Join(os.Mkdir(m.Path, 0o755), unix.Mount("devpts", m.Path, "devpts", unix.MS_NOSUID, "newinstance,ptmxmode=666,mode=620"))
	}
	if tree < 0 {
		return unix.ENOENT
	}
	defer func() { _ = unix.Close(tree) }()
	if m.Kind != cover && !exists(m.Path) {
		if err := makeMountPoint(m.Path, tree); err != nil {
			return err
		}
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, m.Path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func makeMountPoint(path string, tree int) error {
	var source unix.Stat_t
	if err := unix.Fstat(tree, &source); err != nil {
		return err
	}
	if source.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o644)
}

func makeReadOnly(dir int, path string, flags uint) error {
	return unix.MountSetattr(dir, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// outOfReach reports whether the path is missing or closed to the user, and so to the command.
func outOfReach(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.ENOTDIR)
}
