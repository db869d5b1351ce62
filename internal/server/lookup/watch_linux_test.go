package lookup

import (
	"path/filepath"
	"testing"
)

func TestSnapshotIsKeptWhileNothingChanges(t *testing.T) {
	root := t.TempDir()
	if !isLocal(root) {
		t.Skip("the temporary folder cannot be watched")
	}
	write(t, filepath.Join(root, "src/a.py"), "def a(): pass\n")
	live := NewLive(root)
	defer live.Close()
	current := func() *snapshot {
		s, err := live.current(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		s.readers.Done()
		return s
	}
	current() // making .darn is a change
	kept := current()
	if current() != kept {
		t.Error("the index was opened again for nothing")
	}
	live.watcher.stop() // as when the tree has too many folders
	if current() == kept {
		t.Error("a snapshot was trusted without a watcher")
	}
}
