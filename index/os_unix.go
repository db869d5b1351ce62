//go:build unix

package index

import "golang.org/x/sys/unix"

const safeOpenFlags = unix.O_NOFOLLOW | unix.O_NONBLOCK

// fileStamp changes when a file is written to or replaced.
func fileStamp(name string) (uint64, error) {
	var st unix.Stat_t
	err := unix.Lstat(name, &st)
	return hashNumbers(uint64(st.Size), uint64(st.Mtim.Nano()), uint64(st.Ctim.Nano())), err
}
