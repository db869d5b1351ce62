package workspace

import (
	"maps"
	"slices"
)

// history is what a stretch of the journal says about one path.
//
// Entries chain: each starts from the state that the one before left. Where
// the chain breaks, someone else changed the file, and nothing may go back
// past that point.
type history struct {
	path       string
	start, end state // of the last unbroken chain

	own    bool   // an edit or a plan step changed it, not merely a check
	base   state  // if own: the state before that change
	origin string // the path that it was renamed from

	buried   []state // what earlier chains started from
	doubtful []state // appeared while a command ran, so perhaps the user's
	possible []state // what an entry that was cut short may have left
	saved    bool    // start is a save made during a check
}

// histories returns one history for each path in entries, sorted by path.
func histories(entries []entry) []*history {
	byPath := map[string]*history{}
	for _, e := range entries {
		h := byPath[string(e.Path)]
		if h == nil {
			h = &history{path: string(e.Path), start: e.Before, end: e.Before}
			byPath[h.path] = h
		}
		h.add(e)
	}
	list := make([]*history, 0, len(byPath))
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		list = append(list, byPath[path])
	}
	return list
}

func (h *history) add(e entry) {
	h.see(e.Before)
	if e.unfinished {
		h.possible = append(h.possible, e.Before, e.After)
		if e.clearsFirst() {
			h.possible = append(h.possible, state{})
		}
	} else {
		h.possible = nil
	}
	switch e.By {
	case bySave:
		if !h.saved || h.start != h.end {
			h.buried = append(h.buried, h.start)
		}
		h.start, h.saved = e.After, true
	case byStep, byCheck:
		h.doubtful = append(h.doubtful, e.After)
	}
	if !h.own && (e.By == byEdit || e.By == byStep) {
		h.own, h.base = true, h.start
	}
	if e.Origin != "" {
		h.origin = string(e.Origin)
	}
	h.end = e.After
	h.own = h.own && h.end != h.base
}

// see takes note of the state in which the path was next found.
func (h *history) see(found state) {
	if !h.explains(found) {
		if h.end != h.start {
			h.buried = append(h.buried, h.start)
		}
		h.start, h.saved, h.possible = found, false, nil
	}
	h.end = found
}

// explains reports whether the entries can have left the path in a state.
func (h *history) explains(found state) bool {
	return found == h.end || slices.ContainsFunc(h.possible, func(s state) bool {
		return s == found || s.Kind == kindFolder && found.Kind == kindFolder // its mode is set last
	})
}

// changed reports whether the entries left anything to take back.
func (h *history) changed() bool { return h.start != h.end || len(h.buried) > 0 }

// shown reports whether the path belongs in the run's diff.
func (h *history) shown() bool { return h.own && (h.base.hasContent() || h.end.hasContent()) }

// backups lists the hashes of everything that taking the changes back needs.
func (h *history) backups() (hashes []string) {
	for _, s := range slices.Concat([]state{h.start}, h.buried, h.doubtful) {
		if s.Hash != "" {
			hashes = append(hashes, s.Hash)
		}
	}
	return hashes
}
