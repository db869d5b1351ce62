package httpapi

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// mostKept is how many jobs, and how many chats, the server remembers.
const mostKept = 200

// registry holds jobs or chats, oldest first.
type registry[T interface {
	name() string
	idle() bool
}] struct {
	kind  string
	mu    sync.Mutex
	items []T
}

// newID is random, so that an ID from before a restart names nothing.
func newID() string { return strings.ToLower(rand.Text()[:12]) }

// add forgets the oldest idle item if it must.
func (g *registry[T]) add(item T) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.items) == mostKept {
		at := slices.IndexFunc(g.items, T.idle)
		if at < 0 {
			return refuse(http.StatusTooManyRequests, "%d %ss are under way or waiting; try again when one has ended", mostKept, g.kind)
		}
		g.items = slices.Delete(g.items, at, at+1)
	}
	g.items = append(g.items, item)
	return nil
}

// named returns the item that a request's path names.
func (g *registry[T]) named(r *http.Request) (none T, _ error) {
	id := r.PathValue("id")
	for _, item := range g.all() {
		if item.name() == id {
			return item, nil
		}
	}
	return none, refuse(http.StatusNotFound, "there is no %s %q; the server keeps the latest %d, until it stops", g.kind, id, mostKept)
}

func (g *registry[T]) all() []T {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.items)
}
