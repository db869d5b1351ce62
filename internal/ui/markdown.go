package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// markdown renders headings, lists, quotes, code and bold text a word at a
// time, so that an answer can be read as it arrives.
type markdown struct {
	style Style
	width int

	word, gap       string // held until the word is whole
	column, margin  int
	started, fenced bool // the line has a word; it lies in a code block
	paint           func(string) string
	code, bold      bool
}

// render returns what can be shown now. A line end flushes everything.
func (m *markdown) render(text string) string {
	text = Printable(text)
	if !m.style.colour {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch r {
		case '\n':
			out.WriteString(m.flush() + "\n")
			*m = markdown{style: m.style, width: m.width, fenced: m.fenced}
		case ' ', '\t':
			out.WriteString(m.flush())
			m.gap += string(r)
		default:
			m.word += string(r)
			if r >= '⺀' && len(m.word) > 8 { // a script without spaces
				out.WriteString(m.flush())
			}
		}
	}
	return out.String()
}

func (m *markdown) flush() string {
	word, gap, first := m.word, m.gap, !m.started
	if word == "" {
		return ""
	}
	m.word, m.gap, m.started = "", "", true
	switch {
	case first && strings.HasPrefix(word, "```") && strings.Count(word, "```") == 1:
		m.fenced = !m.fenced
		return gap + m.style.Dim(word)
	case m.fenced:
		return gap + m.style.Cyan(word)
	case first && strings.Trim(word, "#") == "":
		m.paint = m.style.Bold
		return ""
	case first && (word == "-" || word == "*"):
		word, m.margin = "•", len(gap)+2
	case first && word == ">":
		word, m.paint = "│", m.style.Dim
	default:
		word = m.inline(word)
	}
	if m.paint != nil {
		word = m.paint(word)
	}
	size := ansi.StringWidth(word)
	switch {
	case m.column == 0 && !first:
		gap = "" // after a heading's marks
	case m.column+len(gap)+size > m.width && m.column > m.margin:
		m.column = m.margin + size
		return "\n" + strings.Repeat(" ", m.margin) + word
	}
	m.column += len(gap) + size
	return gap + word
}

// inline styles a word by the `code` and **bold** marks in it and before it.
func (m *markdown) inline(word string) string {
	var out strings.Builder
	for i, part := range strings.Split(word, "`") {
		if m.code = m.code != (i > 0); m.code {
			out.WriteString(m.style.Cyan(part))
			continue
		}
		// A power, or a glob such as **/*.go, opens no bold text.
		if !m.bold && (word == "**" || strings.Contains(part, "**/") || strings.Index(part, "**") > 0 && part[0] != '(') {
			out.WriteString(part)
			continue
		}
		for j, piece := range strings.Split(part, "**") {
			if m.bold = m.bold != (j > 0); m.bold {
				piece = m.style.Bold(piece)
			}
			out.WriteString(piece)
		}
	}
	return out.String()
}
