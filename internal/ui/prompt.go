package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Prompt reads messages, with line editing in a terminal and a line each from a pipe.
type Prompt struct {
	// History is the earlier entries, oldest first. Read adds to it.
	History []string
	// Complete lists the ways to finish the last word of a line.
	Complete func(line string) []string

	t      *Terminal
	pastes []string // pairs: what the line shows, and the text that it stands for
}

// Prompt returns a prompt with no history.
func (t *Terminal) Prompt() *Prompt { return &Prompt{t: t} }

// Read returns the next message. Ctrl-D, or Ctrl-C on an empty line, gives io.EOF.
// A line that ends in a backslash goes on in the next.
func (p *Prompt) Read(ctx context.Context) (string, error) {
	if !p.t.interactive || !p.t.live {
		if p.t.interactive {
			p.t.write("> ")
		}
		return p.t.ReadLine(ctx)
	}
	var message string
	for label, more := "> ", true; more; label = "… " {
		line, err := p.edit(ctx, p.t.ErrStyle.Bold(label), "")
		if errors.Is(err, io.EOF) && message != "" {
			return "", nil
		} else if err != nil {
			return "", err
		}
		line, more = strings.CutSuffix(line, `\`)
		message += line + "\n"
	}
	if message = strings.TrimSpace(message); message != "" {
		p.History = slices.Compact(append(p.History, message))
	}
	return message, nil
}

// edit lets the user edit one line.
func (p *Prompt) edit(ctx context.Context, label, initial string) (line string, err error) {
	keys := &keyboard{Writer: p.t.Err, prompt: p, ctx: ctx, pending: p.fold(initial)}
	keys.editor = term.NewTerminal(keys, label)
	keys.editor.History, keys.editor.AutoCompleteCallback = recall{p}, keys.onKey
	_ = keys.editor.SetSize(p.t.width(), 1) // it only fails to write, as the editor then will
	err = p.t.raw(func() error {
		p.t.write(ansi.SetBracketedPasteMode)
		defer p.t.write(ansi.ResetBracketedPasteMode)
		line, err = keys.editor.ReadLine()
		return err
	})
	if err != nil {
		p.t.write("\n")
	}
	return strings.NewReplacer(p.pastes...).Replace(line), err
}

// fold gives a stand-in for text that one editable line cannot hold.
func (p *Prompt) fold(text string) string {
	const longest = 500
	if len(text) <= longest && !strings.ContainsAny(text, "\n\t") {
		return text
	}
	if at := slices.Index(p.pastes, text); at%2 == 1 {
		return p.pastes[at-1]
	}
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	label := fmt.Sprintf("[#%d, %d lines: %.30s…]", len(p.pastes)/2+1, strings.Count(strings.TrimSpace(text), "\n")+1, strings.Join(strings.Fields(first), " "))
	p.pastes = append(p.pastes, label, text)
	return label
}

// recall is the history as the editor wants it.
type recall struct{ *Prompt }

func (recall) Add(string) {}

func (r recall) Len() int { return len(r.History) }

func (r recall) At(back int) string { return r.fold(Printable(r.History[len(r.History)-1-back])) }

// keyboard feeds the editor one key at a time, so that it never reads past its
// line. It folds pastes, and renames Ctrl-C, which the editor takes for the end.
type keyboard struct {
	io.Writer
	prompt  *Prompt
	editor  *term.Terminal
	ctx     context.Context
	pending string
	leaving bool
}

const renamedInterrupt = '\x1c'

func (k *keyboard) Read(into []byte) (n int, err error) {
	for k.pending == "" && err == nil {
		if k.leaving {
			return 0, io.EOF
		}
		switch k.pending, err = k.prompt.t.readKey(k.ctx); k.pending {
		case keyInterrupt:
			k.pending = string(renamedInterrupt)
		case keyEscape:
			k.pending = "" // the editor would wait for the rest of a sequence
		case ansi.BracketedPasteStart:
			k.pending, err = k.prompt.t.readUntil(k.ctx, ansi.BracketedPasteEnd)
			k.pending = k.prompt.fold(Printable(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(k.pending)))
		}
	}
	n = copy(into, k.pending)
	k.pending = k.pending[n:]
	return n, err
}

func (k *keyboard) onKey(line string, at int, key rune) (string, int, bool) {
	if key == renamedInterrupt {
		k.leaving = line == ""
		return "", 0, true
	}
	if key != '\t' || k.prompt.Complete == nil {
		return "", 0, false
	}
	choices := k.prompt.Complete(line[:at])
	if len(choices) == 0 {
		return line, at, true
	}
	start, shared := strings.LastIndexByte(line[:at], ' ')+1, choices[0]
	for _, choice := range choices {
		for !strings.HasPrefix(choice, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	switch shared = strings.ToValidUTF8(shared, ""); {
	case len(choices) == 1 && !strings.HasSuffix(shared, "/"):
		shared += " "
	case len(shared) <= at-start:
		const most = 30
		fmt.Fprintln(k.editor, k.prompt.t.ErrStyle.Dim(Printable(firstOf(choices, most))))
		return line, at, true
	}
	shared = Printable(shared)
	return line[:start] + shared + line[at:], start + len(shared), true
}
