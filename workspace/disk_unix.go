//go:build linux || darwin

package workspace

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// copyOwner gives name the owner and group of like, as far as darn may.
func copyOwner(d disk, name string, like fs.FileInfo) {
	if st, ok := like.Sys().(*syscall.Stat_t); ok && d.Lchown(name, int(st.Uid), int(st.Gid)) != nil {
		_ = d.Lchown(name, -1, int(st.Gid))
	}
}

// copyAttributes carries extended attributes, and with them Linux's access
// lists, over to the file that replaces source, as far as darn may.
func copyAttributes(file *os.File, source string) {
	size, _ := unix.Llistxattr(source, nil)
	if size <= 0 {
		return
	}
	buf := make([]byte, max(size, 64<<10))
	size, _ = unix.Llistxattr(source, buf)
	for name := range strings.SplitSeq(string(buf[:max(size, 0)]), "\x00") {
		if n, err := unix.Lgetxattr(source, name, buf); err == nil {
			_ = unix.Fsetxattr(int(file.Fd()), name, buf[:n], 0)
		}
	}
}

func isHardLinked(info fs.FileInfo) bool {
	st, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.Mode().IsRegular() && st.Nlink > 1
}
