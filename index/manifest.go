package index

import (
	"encoding/binary"
	"fmt"
	"runtime/debug"

	"github.com/cespare/xxhash/v2"
)

// format is a digest of the index of some sample files, so it changes with the
// layout, the terms and the symbols found. TestFormat gives its new value.
const format = "6e805890e883008f"

// manifest is the index's table of contents.
type manifest struct {
	checksum uint64 // zero if none was stored
	masking  uint64
	shards   []shardInfo
	entries  []entry // by path
}

// entry is what the index knows of one file. It has no Path until it is done.
type entry struct {
	File
	stamp    uint64 // zero if the file must be read to know that it is unchanged
	hash     uint64 // of its masked text
	skipped  skipReason
	unparsed string // why it has no symbols
	outlined bool   // only its signatures have postings

	shard          shardID
	firstDoc, docs int
	offset         int // of its record in the shard's table
	symbols        int
	weight         int // its share of the shard's weight
}

// manifestHeader names the build too, as most releases find other symbols.
func manifestHeader() string {
	build := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		build = info.Main.Version
	}
	return fmt.Sprintf("darn index %s, build %s\n", format, build)
}

// encode returns a checksum followed by what it covers.
func (m manifest) encode() []byte {
	w := make(encoder, 8, 256+len(m.entries)*96)
	w.text(manifestHeader())
	w.fixed(m.masking)
	w.numbers(len(m.shards), len(m.entries))
	position := map[shardID]int{}
	for i, s := range m.shards {
		position[s.id] = i + 1
		w.fixed(uint64(s.id))
		w.fixed(s.seal)
		w.numbers(s.weight)
	}
	for i := range m.entries {
		e := &m.entries[i]
		w.text(e.Path)
		w.text(e.unparsed)
		w.fixed(e.stamp)
		w.fixed(e.hash)
		w.numbers(e.Length, e.Lines, e.Branches, oneIf(e.Generated), oneIf(e.outlined), int(e.skipped),
			position[e.shard], e.firstDoc, e.docs, e.offset, e.symbols, e.weight)
	}
	binary.LittleEndian.PutUint64(w, xxhash.Sum64(w[8:]))
	return w
}

func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// decodeManifest returns an empty manifest for one that is damaged or in
// another format.
func decodeManifest(data string) manifest {
	r := decoder{data: data}
	m := manifest{checksum: r.fixed()}
	if m.checksum != xxhash.Sum64String(r.data) || r.text() != manifestHeader() {
		return manifest{}
	}
	m.masking = r.fixed()
	shards, entries := r.number(), r.number()
	if shards > len(data) || entries > len(data)/16 {
		return manifest{}
	}
	ids := []shardID{0}
	for range shards {
		s := shardInfo{id: shardID(r.fixed()), seal: r.fixed(), weight: r.number()}
		m.shards, ids = append(m.shards, s), append(ids, s.id)
	}
	m.entries = make([]entry, entries)
	for i := range m.entries {
		e := &m.entries[i]
		e.Path, e.unparsed, e.stamp, e.hash = r.text(), r.text(), r.fixed(), r.fixed()
		e.Length, e.Lines, e.Branches = r.number(), r.number(), r.number()
		e.Generated, e.outlined = r.number() == 1, r.number() == 1
		e.skipped, e.shard = skipReason(r.number()), ids[r.number()%len(ids)]
		e.firstDoc, e.docs, e.offset, e.symbols, e.weight = r.number(), r.number(), r.number(), r.number(), r.number()
	}
	if r.failed {
		return manifest{}
	}
	return m
}
