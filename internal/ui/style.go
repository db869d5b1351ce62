package ui

import (
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Style colours text for one stream, or leaves it plain.
type Style struct{ colour bool }

func styleFor(f *os.File) Style {
	return Style{colour: redraws(f) && os.Getenv("NO_COLOR") == ""}
}

// Bold marks a heading or a name.
func (s Style) Bold(text string) string { return s.paint(ansi.Style{}.Bold(), text) }

// Dim marks detail.
func (s Style) Dim(text string) string { return s.paint(ansi.Style{}.Faint(), text) }

// Red marks a failure or a removal.
func (s Style) Red(text string) string { return s.paint(ansi.Style{}.ForegroundColor(ansi.Red), text) }

// Green marks a success or an addition.
func (s Style) Green(text string) string {
	return s.paint(ansi.Style{}.ForegroundColor(ansi.Green), text)
}

// Yellow marks a caution.
func (s Style) Yellow(text string) string {
	return s.paint(ansi.Style{}.ForegroundColor(ansi.Yellow), text)
}

// Cyan marks a place in a file.
func (s Style) Cyan(text string) string {
	return s.paint(ansi.Style{}.ForegroundColor(ansi.Cyan), text)
}

func (s Style) paint(style ansi.Style, text string) string {
	if !s.colour || text == "" {
		return text
	}
	return style.Styled(text)
}

// Printable removes control sequences, so that text from a file, a command or
// a model cannot drive the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, ansi.Strip(text))
}
