package workspace

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// maxDiffLines keeps go-diff, which numbers lines with runes, from running out of them.
const maxDiffLines = 1_000_000

// Hunk says that the lines Old of one text became the lines New of another.
type Hunk struct{ Old, New LineRange }

// LineRange is Count lines from line Start, counting from 1. If Count is 0,
// Start is the line before which the other text's lines belong.
type LineRange struct{ Start, Count int }

// From is the index of the range's first line, counting from 0.
func (r LineRange) From() int { return r.Start - 1 }

// To is the index after the range's last line.
func (r LineRange) To() int { return r.From() + r.Count }

// Of returns the range's lines.
func (r LineRange) Of(lines []string) []string { return lines[r.From():r.To()] }

// DiffLines returns the places where two texts differ, in order and without
// context. A line includes its line end.
func DiffLines(before, after string) []Hunk {
	a, b := splitLines(before), splitLines(after)
	head := 0
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b, head = a[1:], b[1:], head+1
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if len(a)+len(b) > maxDiffLines {
		return []Hunk{{LineRange{head + 1, len(a)}, LineRange{head + 1, len(b)}}}
	}
	differ := diffmatchpatch.New()
	runesA, runesB, _ := differ.DiffLinesToRunes(strings.Join(a, ""), strings.Join(b, ""))
	var hunks []Hunk
	lineA, lineB, open := head+1, head+1, false
	for _, diff := range differ.DiffMainRunes(runesA, runesB, false) {
		count := utf8.RuneCountInString(diff.Text)
		if count == 0 {
			continue
		}
		if diff.Type == diffmatchpatch.DiffEqual {
			lineA, lineB, open = lineA+count, lineB+count, false
			continue
		}
		if !open {
			hunks, open = append(hunks, Hunk{LineRange{Start: lineA}, LineRange{Start: lineB}}), true
		}
		if hunk := &hunks[len(hunks)-1]; diff.Type == diffmatchpatch.DiffDelete {
			hunk.Old.Count, lineA = hunk.Old.Count+count, lineA+count
		} else {
			hunk.New.Count, lineB = hunk.New.Count+count, lineB+count
		}
	}
	return hunks
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }
