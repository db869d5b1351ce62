//go:build !unix

package workspace

import (
	"os"
	"path/filepath"
)

// readFolder lists root/dir, with a final slash on the paths of folders.
func readFolder(root, dir string) ([]Entry, error) {
	list, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(list))
	for _, item := range list {
		info, err := item.Info()
		if err != nil {
			continue // gone since it was listed
		}
		modified := info.ModTime().UnixNano()
		e := Entry{Path: dir + item.Name(), Size: info.Size(), Mode: info.Mode(), ModTime: modified, ChangeTime: modified}
		if info.IsDir() {
			e.Path += "/"
		}
		entries = append(entries, e)
	}
	return entries, nil
}
