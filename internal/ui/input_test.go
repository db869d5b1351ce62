package ui

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestReadAllStopsAtTheEndOrTheLimit(t *testing.T) {
	text := strings.Repeat("abc", 5000)
	for _, limit := range []int{7, 4096, len(text), len(text) + 1} {
		terminal := &Terminal{lines: bufio.NewReader(strings.NewReader(text))}
		if got, err := terminal.ReadAll(t.Context(), limit); err != nil || string(got) != text[:min(limit, len(text))] {
			t.Errorf("limit %d: got %d bytes, %v", limit, len(got), err)
		}
	}
}

func TestReadAllCanBeInterrupted(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	terminal := &Terminal{lines: bufio.NewReader(silent)}
	if _, err := terminal.ReadAll(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
