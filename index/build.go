package index

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"darn/index/syntax"
)

// build indexes the stale files into new shards under dir. Each worker fills
// and writes shards of its own, so memory depends on the number of workers and
// not on the size of the workspace.
func (r *refresh) build(ctx context.Context, dir string) error {
	const bytesPerWorker = 128 << 10
	slices.Sort(r.stale) // a shard's documents go in the order of their files' paths
	b := &builder{refresh: r, dir: dir, parser: r.opts.parser}
	if b.parser == nil {
		b.parser = &parser{symbols: syntax.Symbols, deadline: 30 * time.Second}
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

// parser bounds the wait for a file's symbols. Tree-sitter has a time limit
// of its own, but cannot check it inside a grammar's scanner.
type parser struct {
	symbols  func(path string, src []byte) ([]syntax.Symbol, error)
	deadline time.Duration
}

func (p *parser) parse(ctx context.Context, path string, text []byte) ([]syntax.Symbol, error) {
	if syntax.Language(path) == "" {
		return nil, nil
	}
	var symbols []syntax.Symbol
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			// One odd file must not make the whole workspace unusable.
			if cause := recover(); cause != nil {
				err = fmt.Errorf("parse %s: %v", path, cause)
			}
			done <- err
		}()
		symbols, err = p.symbols(path, text)
	}()
	select {
	case err := <-done:
		return symbols, err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(p.deadline):
		return nil, fmt.Errorf("parse %s: not done after %s", path, p.deadline)
	}
}

// workerCount is how many workers to use for work that could busy so many.
func workerCount(useful int) int {
	const most = 8 // each holds a shard in memory
	return max(1, min(useful, runtime.GOMAXPROCS(0), most))
}

// inParallel runs workers that draw the numbers below count, in rising order,
// until those run out, one of the workers fails or ctx ends.
func inParallel(ctx context.Context, count, workers int, work func(next func() (int, bool)) error) error {
	if count == 0 {
		return ctx.Err()
	}
	group, running := errgroup.WithContext(ctx)
	var drawn atomic.Int64
	next := func() (int, bool) {
		n := int(drawn.Add(1)) - 1
		return n, n < count && running.Err() == nil
	}
	for range workers {
		group.Go(func() error { return work(next) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
