package proc

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
)

const (
	headBytes = 16 << 10
	tailBytes = 48 << 10
	lineBytes = 64 << 10
)

// output keeps the head and tail of what a program prints, and hands on each line.
type output struct {
	onLine func(string)
	line   []byte
	excess int // bytes of the current line beyond lineBytes

	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (o *output) Write(data []byte) (int, error) {
	o.keep(data)
	if o.onLine == nil {
		return len(data), nil
	}
	for part := range bytes.Lines(data) {
		part, ended := bytes.CutSuffix(part, []byte("\n"))
		room := min(len(part), lineBytes-len(o.line))
		o.line = append(o.line, part[:room]...)
		o.excess += len(part) - room
		if ended {
			o.emit()
		}
	}
	return len(data), nil
}

// String cuts at line ends where it can, so that no half line, which could be
// half a secret that masking would miss, stands beside the mark.
func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.total <= headBytes+tailBytes {
		return valid(string(o.head) + string(o.tail))
	}
	head, tail := o.head, o.tail[len(o.tail)-tailBytes:]
	if end := bytes.LastIndexByte(head, '\n'); end >= 0 {
		head = head[:end+1]
	}
	if _, rest, _ := bytes.Cut(tail, []byte("\n")); len(rest) > 0 {
		tail = rest
	}
	cut := o.total - int64(len(head)+len(tail))
	return valid(fmt.Sprintf("%s\n[... %d bytes cut ...]\n%s", bytes.TrimSuffix(head, []byte("\n")), cut, tail))
}

func (o *output) keep(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total += int64(len(data))
	room := min(len(data), headBytes-len(o.head))
	o.head = append(o.head, data[:room]...)
	o.tail = append(o.tail, data[room:]...)
	if len(o.tail) > 4*tailBytes {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-tailBytes:]...)
	}
}

// flush hands on a last line that has no line end.
func (o *output) flush() {
	if len(o.line) > 0 {
		o.emit()
	}
}

func (o *output) emit() {
	line := valid(strings.TrimSuffix(string(o.line), "\r"))
	if o.excess > 0 {
		line += fmt.Sprintf(" [... %d bytes cut ...]", o.excess)
	}
	o.line, o.excess = o.line[:0], 0
	o.onLine(line)
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
