package workspace

import (
	"errors"
	"fmt"
	"os"
)

// AppendDotenv adds to the end of the workspace's .env, which it creates if need be. A
// transaction refuses that file, since it would keep a copy of its secrets; appending
// needs none. After a failed write the file is as it was.
func (w *Workspace) AppendDotenv(addition []byte) error {
	target, err := w.resolve(".env")
	if err != nil {
		return err
	}
	if target != ".env" {
		return fmt.Errorf(".env is a link to %s; add the settings there yourself", target)
	}
	file, err := os.OpenFile(w.abs(target), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	before, err := file.Stat()
	if err == nil {
		if _, err = file.Write(addition); err != nil {
			err = errors.Join(err, file.Truncate(before.Size()))
		}
	}
	return errors.Join(err, file.Sync(), file.Close())
}
