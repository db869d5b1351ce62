package index

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"darn/index/syntax"
)

// shardWeight is the size at which a shard is written, counted in postings,
// documents and symbols. It sets the memory that a worker needs.
const shardWeight = 250_000

type shardID uint64

func (id shardID) String() string { return fmt.Sprintf("%016x", uint64(id)) }

// shardInfo is what the manifest holds of a shard.
type shardInfo struct {
	id     shardID
	seal   uint64
	weight int
}

// shard is an open folder of postings and symbols.
type shard struct {
	shardInfo
	postings *postingsReader
	table    table

	spans []span          // of the files that it speaks for, in order
	dead  *roaring.Bitmap // the documents of other files; nil if none
}

// span is a file's range of documents in a shard.
type span struct{ first, end, file uint32 }

// openShard refuses a shard that is not as this machine's darn left it. Bleve
// can crash on a damaged index, and a clone can bring one of its own.
func openShard(dir string, info shardInfo) (*shard, error) {
	dir = filepath.Join(dir, info.id.String())
	seal, err := sealOf(dir, nil)
	if err != nil {
		return nil, err
	}
	if seal != info.seal {
		return nil, fmt.Errorf("%s changed after it was written", dir)
	}
	s := &shard{shardInfo: info}
	if s.table, err = openTable(dir); err != nil {
		return nil, err
	}
	if s.postings, err = openPostings(dir); err != nil {
		return nil, errors.Join(err, s.table.close())
	}
	return s, nil
}

// sealOf sums up the stamps of a shard's files, which is as telling as a
// checksum of their bytes against anything but a failing disk, and free.
func sealOf(dir string, prepare func(file string) error) (uint64, error) {
	items, err := os.ReadDir(dir)
	var seal uint64
	for _, item := range items {
		file := filepath.Join(dir, item.Name())
		if prepare != nil {
			err = errors.Join(err, prepare(file))
		}
		stamp, statErr := fileStamp(file)
		seal, err = hashNumbers(seal, stamp), errors.Join(err, statErr)
	}
	return seal, err
}

func (s *shard) markDead() {
	dead, next := roaring.New(), uint64(0)
	for _, sp := range s.spans {
		dead.AddRange(next, uint64(sp.first))
		next = uint64(sp.end)
	}
	if dead.AddRange(next, s.postings.docCount()); !dead.IsEmpty() {
		s.dead = dead
	}
}

func (s *shard) close() error { return errors.Join(s.postings.close(), s.table.close()) }

// shardWriter gathers files in memory. After write it is empty again.
type shardWriter struct {
	splitter splitter
	postings postingsWriter
	table    tableWriter
	weight   int
}

// add takes in a file and fills in its entry.
func (w *shardWriter) add(e *entry, text []byte, symbols []syntax.Symbol) {
	layout := w.splitter.split(text, symbols)
	e.Lines, e.Branches, e.Generated = layout.lines, layout.branches, isGenerated(e.Path, text)
	if e.outlined = e.Generated && len(text) > maxGeneratedSize; e.outlined {
		layout.outline(symbols)
	}
	e.firstDoc, e.docs, e.symbols = len(w.postings.docs), len(layout.parts), len(symbols)
	before := len(w.postings.counts)
	for i := range layout.parts {
		p := &layout.parts[i]
		name := ""
		if p.symbol >= 0 {
			name = symbols[p.symbol].Name
		}
		p.length = w.postings.add(name, p.texts)
		e.Length += p.length
	}
	e.offset = w.table.add(symbols, layout.parts)
	e.weight = len(w.postings.counts) - before + e.docs + e.symbols
	w.weight += e.weight
}

// write makes a new shard under parent.
func (w *shardWriter) write(parent string) (info shardInfo, err error) {
	info = shardInfo{id: shardID(rand.Uint64() | 1), weight: w.weight}
	w.weight = 0
	dir := filepath.Join(parent, info.id.String())
	if err := os.Mkdir(dir, 0o700); err != nil {
		return info, err
	}
	tableDone := make(chan error)
	go func() { tableDone <- w.table.write(dir) }() // both wait for the disk
	if err := errors.Join(w.postings.write(dir), <-tableDone); err != nil {
		return info, err
	}
	// Dated back, the files show even a write within the present clock tick.
	earlier := time.Now().Add(-time.Minute)
	info.seal, err = sealOf(dir, func(file string) error { return os.Chtimes(file, earlier, earlier) })
	return info, err
}
