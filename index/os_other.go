//go:build !unix

package index

import "os"

const safeOpenFlags = 0

// fileStamp changes when a file is written to or replaced.
func fileStamp(name string) (uint64, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return 0, err
	}
	return hashNumbers(uint64(info.Size()), uint64(info.ModTime().UnixNano())), nil
}
