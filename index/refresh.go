package index

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"darn/workspace"
	"darn/workspace/secret"
)

// refresh is one run of bringing the index up to date.
type refresh struct {
	*Index
	opts    Options
	started time.Time // before the walk
	store   *store
	masker  *secret.Masker
	masking uint64 // changes when the same text would be masked differently

	walked  []workspace.Entry // parallel to entries
	stored  manifest
	stale   []int // the entries to index
	unsaved bool  // entries differ from the stored manifest
}

func (r *refresh) run(ctx context.Context) (err error) {
	var loading sync.WaitGroup
	loading.Go(func() {
		r.store = openStore(r.ws)
		r.load()
	})
	r.walked, err = r.ws.Walk(ctx)
	r.masker = r.ws.Secrets() // after the walk, which finds the secret files
	r.masking = xxhash.Sum64String(r.masker.Fingerprint())
	loading.Wait()
	if err != nil {
		return err
	}
	if err := r.compare(ctx); err != nil || !r.unsaved {
		return err
	}
	if !r.store.lock(ctx, r.keepWaiting) {
		return r.buildInPrivate(ctx)
	}
	defer r.store.unlock()
	if !r.opts.Rebuild && r.store.checksum() != r.stored.checksum { // another process was first
		r.load()
		if err := r.compare(ctx); err != nil || !r.unsaved {
			return err
		}
	}
	r.compact()
	err = r.build(ctx, r.store.dir)
	if err != nil && r.opts.Rebuild {
		return err // the stored index is whole, and worth more than part of a new one
	}
	// Finished shards are kept after an error too, so that Ctrl-C loses little.
	return errors.Join(err, r.store.save(r.manifest()))
}

// load reads the manifest and opens those of its shards that are sound.
func (r *refresh) load() {
	if r.opts.Rebuild {
		return
	}
	r.stored = r.store.load()
	for _, info := range r.stored.shards {
		if r.shards[info.id] != nil {
			continue
		}
		if s, err := openShard(r.store.dir, info); err == nil {
			r.shards[info.id] = s
		}
	}
}

// compare makes an entry for each walked file, and finds those to index.
func (r *refresh) compare(ctx context.Context) error {
	r.entries, r.update.Removed = align(r.stored.entries, r.walked)
	r.stale, r.unsaved = nil, r.stored.checksum == 0 || r.stored.masking != r.masking
	var touched []int
	for i, file := range r.walked {
		switch e := &r.entries[i]; {
		case r.undone(*e):
			r.stale = append(r.stale, i)
		case e.stamp != r.stamp(file):
			touched = append(touched, i)
		}
	}
	err := r.recheck(ctx, touched)
	r.update.Changed = len(r.stale)
	r.unsaved = r.unsaved || r.update != Update{}
	return err
}

// align returns the stored entry for each walked file, or an empty one, and
// counts the entries left over.
func align(stored []entry, walked []workspace.Entry) (aligned []entry, removed int) {
	if slices.EqualFunc(stored, walked, func(e entry, file workspace.Entry) bool { return e.Path == file.Path }) {
		return stored, 0
	}
	aligned = make([]entry, len(walked))
	for i, file := range walked {
		for ; len(stored) > 0 && stored[0].Path < file.Path; stored = stored[1:] {
			removed++
		}
		if len(stored) > 0 && stored[0].Path == file.Path {
			aligned[i], stored = stored[0], stored[1:]
		}
	}
	return aligned, removed + len(stored)
}

// recheck reads the files whose stamps do not vouch for them. After a checkout
// most are as they were, and need no parsing.
func (r *refresh) recheck(ctx context.Context, touched []int) error {
	var mu sync.Mutex
	return inParallel(ctx, len(touched), workerCount(len(touched)/16), func(next func() (int, bool)) error {
		reader := sourceReader{root: r.ws.Root()}
		for n, ok := next(); ok; n, ok = next() {
			i := touched[n]
			fresh, _ := r.read(&reader, i)
			e := &r.entries[i]
			mu.Lock()
			if fresh.hash != e.hash || fresh.skipped != e.skipped {
				r.stale = append(r.stale, i)
			} else if fresh.stamp != e.stamp {
				e.stamp, r.unsaved = fresh.stamp, true
			}
			mu.Unlock()
		}
		return nil
	})
}

// read returns the text of a walked file, and the start of its entry.
func (r *refresh) read(reader *sourceReader, i int) (entry, []byte) {
	file := r.walked[i]
	text, skipped, asWalked := reader.indexable(file, r.masker)
	e := entry{File: File{Path: file.Path}, skipped: skipped, hash: xxhash.Sum64(text)}
	if asWalked && r.settled(file) {
		e.stamp = r.stamp(file)
	}
	return e, text
}

// stamp changes whenever a settled file does, or the secrets to mask in it.
func (r *refresh) stamp(file workspace.Entry) uint64 {
	return hashNumbers(uint64(file.Size), uint64(file.ModTime), uint64(file.ChangeTime), file.Inode, uint64(file.Mode), r.masking)
}

// settled reports whether the clock tick of the file's last change was over
// before it was walked. Until then a second change could leave the same stamp.
func (r *refresh) settled(file workspace.Entry) bool {
	tick := 50 * time.Millisecond
	if file.ChangeTime%int64(time.Second) == 0 {
		tick += 2 * time.Second // FAT, HFS+ and some network file systems
	}
	return file.ChangeTime < r.started.Add(-tick).UnixNano()
}

// keepWaiting gives another process's update, which probably covers the same
// files, about as long as indexing them here would take.
func (r *refresh) keepWaiting(waited time.Duration) bool {
	const slowBytesPerSecond = 2 << 20
	if len(r.stale) == 0 {
		return false
	}
	if r.opts.Progress != nil {
		r.opts.Progress(0, len(r.stale))
	}
	return r.opts.Rebuild || waited < 250*time.Millisecond+time.Duration(r.staleBytes()/slowBytesPerSecond)*time.Second
}

func (r *refresh) staleBytes() (total int64) {
	for _, i := range r.stale {
		total += min(r.walked[i].Size, maxTextSize)
	}
	return total
}

// buildInPrivate answers without the store, when that is busy or read-only.
func (r *refresh) buildInPrivate(ctx context.Context) (err error) {
	if len(r.stale) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	if r.private, err = os.MkdirTemp("", "darn-index-"); err != nil {
		return fmt.Errorf("%w; make the workspace, the cache folder or TMPDIR writable", err)
	}
	return r.build(ctx, r.private)
}

// manifest describes the entries that are done.
func (r *refresh) manifest() manifest {
	m := manifest{masking: r.masking, entries: r.entries}
	if slices.ContainsFunc(m.entries, r.undone) {
		m.entries = slices.DeleteFunc(slices.Clone(m.entries), r.undone)
	}
	for id := range liveWeights(m.entries) {
		m.shards = append(m.shards, r.shards[id].shardInfo)
	}
	return m
}

// undone reports whether an entry is empty, or its shard is not to be had.
func (r *refresh) undone(e entry) bool {
	return e.Path == "" || e.skipped == notSkipped && r.shards[e.shard] == nil
}

func hashNumbers(numbers ...uint64) uint64 {
	buf := make([]byte, 0, 128)
	for _, n := range numbers {
		buf = binary.LittleEndian.AppendUint64(buf, n)
	}
	return xxhash.Sum64(buf)
}
