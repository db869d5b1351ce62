package ui

import (
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/term"

	"darn/workspace"
)

// Keys, as a terminal in raw mode sends them.
const (
	keyInterrupt = "\x03"
	keyEnd       = "\x04"
	keyEscape    = "\x1b"
	keyUp        = "\x1b[A"
	keyDown      = "\x1b[B"
)

// await waits until there is input. A wait that ctx ends takes none, so the next
// question does not lose its answer.
func (t *Terminal) await(ctx context.Context) error {
	if t.waiting == nil {
		if t.lines.Buffered() > 0 {
			return ctx.Err()
		}
		waiting := make(chan error, 1)
		t.waiting = waiting
		go func() {
			_, err := t.lines.Peek(1)
			waiting <- err
		}()
	}
	select {
	case err := <-t.waiting:
		t.waiting = nil
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// readUntil returns the input up to a marker, without it. At an error it returns what came.
func (t *Terminal) readUntil(ctx context.Context, marker string) (string, error) {
	var text strings.Builder
	for !strings.HasSuffix(text.String(), marker) {
		if err := t.await(ctx); err != nil {
			return text.String(), err
		}
		next, _ := t.lines.ReadByte() // await has seen it
		text.WriteByte(next)
	}
	return strings.TrimSuffix(text.String(), marker), nil
}

// ReadLine returns the next line of input as UTF-8 text, or io.EOF.
func (t *Terminal) ReadLine(ctx context.Context) (string, error) {
	line, err := t.readUntil(ctx, "\n")
	if err != nil && (line == "" || ctx.Err() != nil) {
		return "", err
	}
	text, ok := workspace.View([]byte(strings.TrimSuffix(line, "\r")))
	if !ok || strings.HasPrefix(line, "\xff\xfe") || strings.HasPrefix(line, "\xfe\xff") {
		return "", errors.New("standard input is binary or UTF-16, and cannot be read by the line; send UTF-8")
	}
	return string(text), nil
}

// ReadAll returns the input up to its end or a limit. Unlike a plain read, it ends on Ctrl-C.
func (t *Terminal) ReadAll(ctx context.Context, limit int) ([]byte, error) {
	var all []byte
	for len(all) < limit {
		if err := t.await(ctx); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		held, _ := t.lines.Peek(min(t.lines.Buffered(), limit-len(all))) // it asks only for what is there
		all = append(all, held...)
		_, _ = t.lines.Discard(len(held))
	}
	return all, nil
}

// readKey returns one byte or one escape sequence.
func (t *Terminal) readKey(ctx context.Context) (string, error) {
	if err := t.await(ctx); err != nil {
		return "", err
	}
	held, _ := t.lines.Peek(t.lines.Buffered()) // it asks only for what is there
	length := 1
	if string(held[:1]) == keyEscape && len(held) > 1 {
		length = 2
		for ended := held[1] != '[' && held[1] != 'O'; !ended && length < len(held); length++ {
			ended = held[length] >= '@'
		}
	}
	key := strings.Replace(string(held[:length]), "\x1bO", "\x1b[", 1)
	_, err := t.lines.Discard(length)
	return key, err
}

// raw lends a terminal that passes on each key and echoes none.
func (t *Terminal) raw(use func() error) error {
	defer t.yield()()
	state, err := term.MakeRaw(int(t.inFile.Fd()))
	if err != nil {
		return err
	}
	defer term.Restore(int(t.inFile.Fd()), state) //nolint:errcheck // a terminal that has gone needs no restoring
	return use()
}

func (t *Terminal) write(text string) { _, _ = io.WriteString(t.Err, text) }
