// Package index keeps a workspace's symbol map and full-text index current.
//
// The index is a set of shards that never change once written, each a bleve
// index and a symbol table for some files, and one manifest that says which
// shard speaks for which file. Every Open compares the manifest with the files
// on disk, so an update that was cut short can only leave work to do, never a
// wrong answer.
package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"darn/index/syntax"
	"darn/workspace"
)

// Options adjusts Open. The zero value suits a search.
type Options struct {
	// Rebuild reads and parses every file anew.
	Rebuild bool
	// Progress is told how many of the files that need indexing are done.
	Progress func(done, total int)

	parser *parser // nil for the real one
}

// Index is a snapshot of a workspace. It is safe for concurrent use, and later
// updates by any process leave it as it is.
type Index struct {
	ws      *workspace.Workspace
	entries []entry // every file walked, by path
	shards  map[shardID]*shard
	private string // a temporary folder of shards that could not be stored
	update  Update

	files   []File
	indexed []*entry // parallel to files
	live    []*shard // those that hold any of files
	totals  Totals
}

// File is an indexed file.
type File struct {
	Path      string
	Length    int // in terms
	Lines     int
	Branches  int  // lines that start with if, for, case and the like
	Generated bool // written by a program, going by its name or header
}

// Doc is the unit that terms are counted in: a definition less those inside
// it, a file's remainder, or a chunk of plain text. The last two have a Symbol
// with lines but no Name.
type Doc struct {
	Symbol syntax.Symbol
	Length int // in terms
}

// Totals sums up the indexed files.
type Totals struct{ Docs, Terms, Symbols int }

// Update is what Open had to do.
type Update struct {
	Changed int // files that were new or had new content
	Removed int
}

// Omission is a file that is not indexed, or only in part.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Open brings the workspace's index up to date and returns a snapshot of it.
func Open(ctx context.Context, ws *workspace.Workspace, opts Options) (*Index, error) {
	r := &refresh{Index: &Index{ws: ws, shards: map[shardID]*shard{}}, opts: opts, started: time.Now()}
	if err := r.run(ctx); err != nil {
		_ = r.Close()
		return nil, fmt.Errorf("update the index: %w", err)
	}
	r.number()
	return r.Index, nil
}

// number gives the indexed files their numbers, and tells each shard which of
// its documents are theirs.
func (x *Index) number() {
	x.files = make([]File, 0, len(x.entries))
	x.indexed = make([]*entry, 0, len(x.entries))
	for i := range x.entries {
		e := &x.entries[i]
		if e.skipped != notSkipped {
			continue
		}
		s := x.shards[e.shard]
		if len(s.spans) == 0 {
			x.live = append(x.live, s)
		}
		s.spans = append(s.spans, span{first: uint32(e.firstDoc), end: uint32(e.firstDoc + e.docs), file: uint32(len(x.files))})
		x.files, x.indexed = append(x.files, e.File), append(x.indexed, e)
		x.totals.Docs += e.docs
		x.totals.Terms += e.Length
		x.totals.Symbols += e.symbols
	}
	for _, s := range x.live {
		s.markDead()
	}
}

// Close releases the snapshot. What its methods returned stays valid.
func (x *Index) Close() error {
	var err error
	for id, s := range x.shards {
		err = errors.Join(err, s.close())
		delete(x.shards, id)
	}
	if x.private != "" {
		err = errors.Join(err, os.RemoveAll(x.private))
	}
	return err
}

// Files lists the indexed files by path. A file's position is its number.
func (x *Index) Files() []File { return x.files }

// Paths lists the files as Walk found them, indexed or not.
func (x *Index) Paths() []string {
	paths := make([]string, len(x.entries))
	for i := range x.entries {
		paths[i] = x.entries[i].Path
	}
	return paths
}

// Docs lists a file's documents. A document's position is its number.
func (x *Index) Docs(file int) []Doc { return x.record(file).docs() }

// Totals sums up the indexed files.
func (x *Index) Totals() Totals { return x.totals }

// Update reports what Open had to do.
func (x *Index) Update() Update { return x.update }

// Temporary reports whether the update could not be stored, because another
// process kept the index busy or no folder for it can be written to.
func (x *Index) Temporary() bool { return x.private != "" }

// Skipped lists the files that git does not ignore and the index leaves out,
// wholly or but for their symbols.
func (x *Index) Skipped() []Omission {
	list := []Omission{}
	for _, e := range x.entries {
		if e.skipped != notSkipped {
			list = append(list, Omission{e.Path, e.skipped.String()})
		} else if e.outlined {
			list = append(list, Omission{e.Path, "large and generated (only its symbols are indexed)"})
		}
	}
	return list
}

// Unparsed lists the source files that are indexed as plain text.
func (x *Index) Unparsed() []Omission {
	list := []Omission{}
	for _, e := range x.indexed {
		if e.unparsed != "" {
			list = append(list, Omission{e.Path, e.unparsed})
		}
	}
	return list
}

func (x *Index) record(file int) record {
	e := x.indexed[file]
	return x.shards[e.shard].table.record(e.offset)
}
