package index

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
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
	err := inParallel(ctx, len(r.stale), workerCount(int(r.staleBytes()/bytesPerWorker)), func(next func() (int, bool)) error {
		return b.work(ctx, next)
	})
	return errors.Join(err, b.openWritten())
}

type builder struct {
	*refresh
	dir    string
	parser *parser

	mu      sync.Mutex
	done    int
	written []shardInfo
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
func (b *builder) flush(writer *shardWriter, pending map[int]entry) (err error) {
	var info shardInfo
	if writer.weight > 0 {
		if info, err = writer.write(b.dir); err != nil {
			return fmt.Errorf("write to %s: %w; check that its disk has space", b.dir, err)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if info.id != 0 {
		b.written = append(b.written, info)
	}
	for i, e := range pending {
		if e.skipped == notSkipped {
			e.shard = info.id
		}
		b.entries[i] = e
	}
	clear(pending)
	return nil
}

// openWritten comes after the workers' memory is given back, since each open
// shard adds to the resident size.
func (b *builder) openWritten() (err error) {
	if len(b.written) > spareShards {
		debug.FreeOSMemory()
	}
	for _, info := range b.written {
		s, openErr := openShard(b.dir, info)
		if err = errors.Join(err, openErr); openErr == nil {
			b.shards[info.id] = s
		}
	}
	return err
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
