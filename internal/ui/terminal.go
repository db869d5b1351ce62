// Package ui owns the terminal: results on standard output, progress and
// questions on standard error, and plain text wherever that is a pipe.
package ui

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Terminal is the three standard streams. It is safe for concurrent use.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// OutStyle and ErrStyle colour text for Out and Err, where they show colour.
	OutStyle, ErrStyle Style
	// Quiet drops notes and progress, and keeps warnings and errors.
	Quiet bool

	lines           *bufio.Reader
	waiting         chan error // of a wait for input that is still under way
	inFile, errFile *os.File
	live            bool // Err can redraw a status line
	interactive     bool

	mu            sync.Mutex
	status        string
	asking        bool // the cursor is the user's
	progressSince time.Time
	progressDrawn time.Time
}

// New wraps the standard streams.
func New(in, out, errs *os.File) *Terminal {
	lines := bufio.NewReader(in)
	return &Terminal{
		In: lines, Out: out, Err: errs,
		OutStyle: styleFor(out), ErrStyle: styleFor(errs),
		lines: lines, inFile: in, errFile: errs,
		live:        redraws(errs),
		interactive: isTerminal(in) && isTerminal(errs),
	}
}

// Interactive reports whether a person is there to answer questions.
func (t *Terminal) Interactive() bool { return t.interactive }

// JSON prints v as the command's result.
func (t *Terminal) JSON(v any) error {
	t.ClearStatus()
	encoder := json.NewEncoder(t.Out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// Printf prints part of the command's result.
func (t *Terminal) Printf(format string, args ...any) {
	t.ClearStatus()
	_, _ = fmt.Fprintf(t.Out, format, args...)
}

// Note prints a line of progress that stays on the screen.
func (t *Terminal) Note(format string, args ...any) {
	t.progressLine(Printable(fmt.Sprintf(format, args...)))
}

// Warn prints something that the user should act on.
func (t *Terminal) Warn(format string, args ...any) {
	t.line(t.ErrStyle.Yellow("warning: ") + Printable(fmt.Sprintf(format, args...)))
}

// Error prints why a command failed.
func (t *Terminal) Error(err error) {
	t.line(t.ErrStyle.Red("darn: ") + Printable(err.Error()))
}

// Status replaces the line that shows what is happening now. A pipe gets none.
func (t *Terminal) Status(text string) {
	if !t.live || t.Quiet {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if text == "" && t.status == "" || t.asking {
		return
	}
	t.status = ansi.Truncate(text, t.width()-1, "…")
	_, _ = io.WriteString(t.Err, eraseLine+t.status)
}

// ClearStatus removes the status line.
func (t *Terminal) ClearStatus() { t.Status("") }

// yield keeps the status line away from a question until the result is called.
func (t *Terminal) yield() (resume func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.status != "" {
		_, _ = io.WriteString(t.Err, eraseLine)
	}
	was := t.asking
	t.status, t.asking = "", true
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.asking = was
	}
}

// Progress draws a bar for work that has gone on long enough to notice.
func (t *Terminal) Progress(label string, done, total int) {
	const cells, patience, redraw = 24, 300 * time.Millisecond, 80 * time.Millisecond
	t.mu.Lock()
	now := time.Now()
	if t.progressSince.IsZero() || done >= total {
		t.progressSince = now
	}
	due := now.Sub(t.progressSince) > patience && now.Sub(t.progressDrawn) > redraw
	if due {
		t.progressDrawn = now
	}
	t.mu.Unlock()
	switch {
	case done >= total:
		t.ClearStatus()
	case due:
		full := cells * done / total
		t.Status(fmt.Sprintf("%s %s%s %d%% (%d/%d)", label, t.ErrStyle.Cyan(strings.Repeat("█", full)),
			t.ErrStyle.Dim(strings.Repeat("░", cells-full)), 100*done/total, done, total))
	}
}

const eraseLine = "\r" + ansi.EraseEntireLine

func (t *Terminal) progressLine(styled string) {
	if !t.Quiet {
		t.line(styled)
	}
}

// line prints above the status line.
func (t *Terminal) line(styled string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.status != "" {
		styled = eraseLine + styled
	}
	_, _ = io.WriteString(t.Err, styled+"\n"+t.status)
}

func (t *Terminal) width() int {
	if width, _, err := term.GetSize(int(t.errFile.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func redraws(f *os.File) bool { return isTerminal(f) && os.Getenv("TERM") != "dumb" }
