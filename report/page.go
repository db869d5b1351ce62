package report

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"darn/internal/prompt"
)

// page is Markdown into which outside text goes only as text.
type page struct{ strings.Builder }

func (p *page) paragraph(format string, args ...any) { fmt.Fprintf(p, format+"\n\n", args...) }

// block shows output or prose as it is, less terminal codes.
func (p *page) block(text string) {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(ansi.Strip(text), "\r\n", "\n"))
	p.paragraph("%s", prompt.Fence("text", text))
}

// diff keeps every byte, so that `git apply` accepts it.
func (p *page) diff(text string) { p.paragraph("%s", prompt.Fence("diff", text)) }

func (p *page) list(heading string, items []string, show func(string) string) {
	const most = 100
	if len(items) == 0 {
		return
	}
	p.paragraph("%s", heading)
	for _, item := range items[:min(most, len(items))] {
		fmt.Fprintf(p, "- %s\n", show(item))
	}
	if len(items) > most {
		fmt.Fprintf(p, "- and %d more\n", len(items)-most)
	}
	p.WriteString("\n")
}

func (p *page) table(header []string, rows [][]string) {
	fmt.Fprintf(p, "| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		p.WriteString("|")
		for _, cell := range row {
			fmt.Fprintf(p, " %s |", strings.ReplaceAll(cell, "|", `\|`))
		}
		p.WriteString("\n")
	}
	p.WriteString("\n")
}

// code is outside text within a line.
func code(text string) string {
	text = oneLine(text)
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	marks := prompt.Marks(text)
	return marks + " " + text + " " + marks
}

// prose is a sentence that may quote outside text, with all markup escaped.
func prose(text string) string {
	var out strings.Builder
	text = oneLine(text)
	for i, r := range text {
		opensBlock := i == 0 && strings.ContainsRune("#-+=", r) || (r == '.' || r == ')') && strings.Trim(text[:i], "0123456789") == ""
		if opensBlock || strings.ContainsRune("\\`*_[]<>&~$", r) || r == ':' && strings.HasPrefix(text[i:], "://") {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(ansi.Strip(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
