package workspace

import (
	"errors"
	"os"
	"path"
)

// disk is a folder that no write can leave, whatever links it holds.
type disk struct {
	*os.Root
	boundary func() error
}

func (w *Workspace) openDisk(abs string) (disk, error) {
	root, err := os.OpenRoot(abs)
	return disk{root, w.boundary}, err
}

// stateDisk makes and opens .darn/<name>.
func (w *Workspace) stateDisk(name string) (disk, error) {
	dir, err := w.StateDir(name)
	if err != nil {
		return disk{}, err
	}
	return w.openDisk(dir)
}

// step performs one write. Every write of a transaction passes through here,
// so that tests can kill the process or fill the disk before each of them.
func (d disk) step(write func() error) error {
	if d.boundary != nil {
		if err := d.boundary(); err != nil {
			return err
		}
	}
	return write()
}

// put replaces a file of darn's own in one atomic step.
func (d disk) put(name string, content []byte) error {
	return d.replace(name, func(temp string) error { return d.create(temp, content, nil) })
}

// replace has prepare make a temporary file, and renames that to name.
func (d disk) replace(name string, prepare func(temp string) error) error {
	temp := tempName(name)
	_ = d.Remove(temp) // left by a kill
	err := prepare(temp)
	if err == nil {
		err = d.step(func() error { return d.Rename(temp, name) })
	}
	if err != nil {
		_ = d.Remove(temp)
	}
	return err
}

// tempName follows from name, so that recovery can find what a kill left.
func tempName(name string) string {
	return path.Join(path.Dir(name), ".darn-"+shortHash(name)+".tmp")
}

// create writes a new, private file, lets adjust set its attributes, and syncs it.
func (d disk) create(name string, content []byte, adjust func(*os.File) error) error {
	file, err := d.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = d.step(func() error {
		_, err := file.Write(content)
		return err
	})
	if err == nil && adjust != nil {
		err = adjust(file)
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (d disk) remove(name string) error {
	if err := d.step(func() error { return d.Remove(name) }); !isMissing(err) {
		return err
	}
	return nil
}

// syncFolder makes the names in a folder durable where the system can:
// Windows and some network file systems cannot sync a folder.
func (d disk) syncFolder(name string) {
	if folder, err := d.Open(name); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
