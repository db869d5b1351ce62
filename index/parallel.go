package index

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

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
