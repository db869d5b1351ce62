//go:build !linux

package lookup

// watcher knows nothing here, so every question compares the index with the files.
type watcher struct{}

func newWatcher(string) *watcher { return &watcher{} }

func (*watcher) changed() bool { return true }

func (*watcher) stop() {}
