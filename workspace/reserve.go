package workspace

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

const (
	reserveFile = "reserve"
	baseReserve = 256 << 10 // for the journal, the run's record and its report
)

// reserve is disk space held back, so that a rollback works on a full disk.
type reserve struct {
	disk         disk
	wanted, held int64
}

// hold makes sure that the space wanted so far is taken.
func (r *reserve) hold() error {
	if r.held >= r.wanted {
		return nil
	}
	file, err := r.disk.OpenFile(reserveFile, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	err = r.disk.step(func() error {
		_, err := file.WriteAt(make([]byte, r.wanted-r.held), r.held)
		return err
	})
	if err = errors.Join(err, file.Close()); err == nil {
		r.held = r.wanted
	}
	return err
}

func (r *reserve) release() {
	_ = r.disk.Remove(reserveFile)
	r.held = 0
}

// advise adds the next step to the errors that have an obvious one.
func advise(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w; free some disk space", err)
	}
	return err
}
