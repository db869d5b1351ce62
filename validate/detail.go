package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"darn/validate/diagnostic"
)

// A Detail is read by a slow model, so it is kept to a few hundred tokens.
const (
	detailFrames     = 4
	detailLineBytes  = 240
	detailTextBytes  = 900
	statementLines   = 6
	detailedFailures = 200 // further ones go without source lines
)

// clutter is what differs from run to run, or says nothing about the code.
var clutter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m) at 0x[0-9a-f]{6,}|^ *(Use -v to get more diff|Full diff:|Omitting \d+ identical items.*|` +
		`\.*Full output truncated.*|Diff is \d+ characters long.*|\?[ \t^+-]*|\+ +(where|and) +<(function|bound method|built-in|class) .*)$`)
})

// failure places a problem in the workspace and words it for a prompt.
func (l *locator) failure(p diagnostic.Problem, withSource bool) Failure {
	f := Failure{Test: l.tidy(p.Test)}
	for _, place := range p.Places {
		if frame := (Location{l.file(place.Path), place.Line}); frame.Path != "" && !slices.Contains(f.Frames, frame) {
			f.Frames = append(f.Frames, frame)
			f.Path, f.Line = frame.Path, frame.Line
		}
	}
	text := messageLines(l.tidy(strings.Join(p.Text(), "\n")))
	if len(text) == 0 {
		text = []string{"failed"}
	}
	f.Message = strings.TrimSpace(text[0])
	f.Missing = missingModule(strings.Join(text, "\n"))

	var lines []string
	for i, frame := range f.Frames {
		if i > 0 && i <= len(f.Frames)-detailFrames {
			continue // the test's own line and the innermost ones say most
		}
		line := frame.Path
		if frame.Line > 0 {
			line += fmt.Sprintf(":%d:", frame.Line)
		}
		if withSource {
			line += " " + statement(l.source(frame.Path), frame.Line, i == 0 || i == len(f.Frames)-1)
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	f.Detail = strings.Join(append(lines, text...), "\n")
	return f
}

func messageLines(text string) []string {
	var lines []string
	size := 0
	for line := range strings.SplitSeq(clutter().ReplaceAllString(text, ""), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		line = shorten(line, detailLineBytes)
		if size += len(line); size > detailTextBytes {
			return append(lines, "[rest cut]")
		}
		lines = append(lines, line)
	}
	return lines
}

// statement returns a source line. If whole, it brings the rest of its
// statement, and the condition of an if that it is the first line of.
func statement(source []string, number int, whole bool) string {
	if number < 1 || number > len(source) {
		return ""
	}
	text := strings.TrimSpace(source[number-1])
	if !whole {
		return shorten(text, detailLineBytes)
	}
	for next := number; next < min(len(source), number+statementLines) && unclosed(text); next++ {
		text += " " + strings.TrimSpace(source[next])
	}
	if number > 1 {
		above := strings.TrimSpace(source[number-2])
		if strings.HasPrefix(above, "if ") && strings.HasSuffix(above, "{") || strings.HasPrefix(above, "with ") && strings.Contains(above, "aises") {
			text = above + " " + text
		}
	}
	if strings.HasPrefix(text, "with ") && strings.HasSuffix(text, ":") && number < len(source) {
		text += " " + strings.TrimSpace(source[number]) // what should have raised
	}
	return shorten(text, 2*detailLineBytes)
}

func unclosed(text string) bool {
	return strings.HasSuffix(text, `\`) ||
		strings.Count(text, "(")+strings.Count(text, "[") > strings.Count(text, ")")+strings.Count(text, "]")
}
