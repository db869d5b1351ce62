//go:build !linux && !darwin

package workspace

import (
	"io/fs"
	"os"
)

func copyOwner(disk, string, fs.FileInfo) {}

func copyAttributes(*os.File, string) {}

func isHardLinked(fs.FileInfo) bool { return false }
