package lookup

import (
	"context"
	"errors"
	"sync"
	"time"

	"darn/index"
	"darn/workspace"
)

// trusted is how long a snapshot stands on the watcher's word alone. It bounds
// what no watch sees: ignore rules kept outside the workspace, and writes
// through a memory map or through a hard link elsewhere.
const trusted = time.Minute

// Live keeps a workspace's index open between questions, and brings it up to
// date before any that follows a change. It is safe for concurrent use.
type Live struct {
	root string

	mu      sync.Mutex
	watcher *watcher
	latest  *snapshot // nil if it must be made anew
	closed  bool
	closing sync.WaitGroup
}

type snapshot struct {
	index   *index.Index
	ws      *workspace.Workspace
	begun   time.Time
	readers sync.WaitGroup
}

// NewLive reads nothing until the first question. The caller closes it.
func NewLive(root string) *Live { return &Live{root: root, watcher: newWatcher(root)} }

// current returns a snapshot that holds every change made before the call.
// The caller is one of its readers.
func (l *Live) current(ctx context.Context) (*snapshot, error) {
	asked := time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("the server is stopping")
	}
	// Questions that waited together share the update that began after them.
	if shared := l.latest != nil && l.latest.begun.After(asked); !shared {
		begun := time.Now()
		if l.watcher.changed() || l.latest == nil || time.Since(l.latest.begun) > trusted {
			if err := l.update(ctx, begun); err != nil {
				return nil, err
			}
		}
	}
	l.latest.readers.Add(1)
	return l.latest, nil
}

func (l *Live) update(ctx context.Context, begun time.Time) error {
	l.retire()
	ws, err := workspace.Open(l.root) // anew, since it remembers which values are secret
	if err != nil {
		return err
	}
	x, err := index.Open(ctx, ws, index.Options{})
	if err == nil {
		l.latest = &snapshot{index: x, ws: ws, begun: begun}
	}
	return err
}

func (l *Live) retire() {
	if old := l.latest; old != nil {
		l.latest = nil
		l.closing.Go(func() {
			old.readers.Wait()
			_ = old.index.Close() // it was only read
		})
	}
}

// Close waits for the questions under way.
func (l *Live) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.retire()
	l.watcher.stop()
	l.closing.Wait()
}
