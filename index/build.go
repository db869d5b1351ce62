package index

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// build indexes the stale files into new shards under dir. Each worker fills
// and writes shards of its own, so memory depends on the number of workers and
// not on the size of the workspace.
func (r *refresh) build(ctx context.Context, dir string) error {
	const bytesPerWorker = 128 << 10
	slices.Sort(r.stale) // a shard's documents go in the order of their files' paths
	b := &builder{refresh: r, dir: dir, parser: r.opts.parser}
	if b.parser == nil {
		b.parser = newParser()
	}
	return inParallel(ctx, len(r.stale), workerCount(int(r.staleBytes()/bytesPerWorker)), func(next func() (int, bool)) error {
		return b.work(ctx, next)
	})
}

type builder struct {
	*refresh
	dir    string
	parser *parser

	mu   sync.Mutex
	done int
}

func (b *builder) work(ctx context.Context, next func() (int, bool)) error {
	reader := sourceReader{root: b.ws.Root()}
	var writer shardWriter
	pending := map[int]entry{}
	for n, ok := next(); ok; n, ok = next() {
		i := b.stale[n]
		e, text := b.read(&reader, i)
		if e.skipped == notSkipped {
			symbols, err := b.parser.parse(ctx, e.Path, text)
			if ctx.Err() != nil {
				break
			}
			if err != nil {
				e.unparsed = err.Error()
				reader.buf = nil // an abandoned parse may still be reading it
			}
			writer.add(&e, text, symbols)
		}
		pending[i] = e
		b.tick()
		if writer.weight >= shardWeight {
			if err := b.flush(&writer, pending); err != nil {
				return err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.flush(&writer, pending)
}

// flush writes a shard, and only then lets the entries of its files count.
func (b *builder) flush(writer *shardWriter, pending map[int]entry) error {
	var s *shard
	if writer.weight > 0 {
		info, err := writer.write(b.dir)
		if err == nil {
			s, err = openShard(b.dir, info)
		}
		if err != nil {
			return fmt.Errorf("write to %s: %w; check that its disk has space", b.dir, err)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, e := range pending {
		if e.skipped == notSkipped {
			e.shard, b.shards[s.id] = s.id, s
		}
		b.entries[i] = e
	}
	clear(pending)
	return nil
}

func (b *builder) tick() {
	if b.opts.Progress == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.done++
	b.opts.Progress(b.done, len(b.stale))
}
