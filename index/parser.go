package index

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"darn/index/syntax"
)

// parseBudget is how much source is parsed at once, by however many workers.
// A tree can be a hundred times the size of its text.
const parseBudget = 4 << 20

// parser bounds the time and memory that symbols take. Tree-sitter has a time
// limit of its own, but cannot check it inside a grammar's scanner.
type parser struct {
	symbols  func(path string, src []byte) ([]syntax.Symbol, error)
	deadline time.Duration
	budget   *semaphore.Weighted
}

func newParser() *parser {
	return &parser{symbols: syntax.Symbols, deadline: 30 * time.Second, budget: semaphore.NewWeighted(parseBudget)}
}

func (p *parser) parse(ctx context.Context, path string, text []byte) ([]syntax.Symbol, error) {
	if syntax.Language(path) == "" {
		return nil, nil
	}
	share := int64(min(len(text), parseBudget))
	if err := p.budget.Acquire(ctx, share); err != nil {
		return nil, err
	}
	defer p.budget.Release(share)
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
