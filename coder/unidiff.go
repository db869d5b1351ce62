package coder

import (
	"fmt"
	"slices"
	"strings"
)

func startsDiff(lines []string, i int) bool {
	line := lines[i]
	return strings.HasPrefix(line, "diff --git ") || strings.HasPrefix(line, "@@ ") || line == "@@" ||
		strings.HasPrefix(line, "*** Begin Patch") || strings.HasPrefix(line, "*** Update File: ") || isFileHeader(lines, i)
}

func isFileHeader(lines []string, i int) bool {
	return strings.HasPrefix(lines[i], "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ ")
}

// readDiff turns each hunk into a replacement, by its lines and not its
// counts, which models get wrong. Without a fence, prose ends the diff.
func readDiff(lines []string, start int, named string, fenced bool) (edits []edit, next int, err error) {
	d := diffReader{hunk: edit{path: named}}
	for next = start; next < len(lines); next++ {
		line := lines[next]
		switch {
		case isFileHeader(lines, next):
			next++
			d.startFile(diffPath(line[4:], "a/"), diffPath(lines[next][4:], "b/"))
		case strings.HasPrefix(line, "*** "):
			d.readEnvelope(line[4:])
		case strings.HasPrefix(line, "@@"):
			d.endHunk()
			_, _ = fmt.Sscanf(line, "@@ -%d", &d.hunk.line) // a hunk may come without numbers
		case strings.HasPrefix(line, "rename from "):
			return nil, 0, refuse("a diff cannot rename a file; that takes a step in the plan")
		case slices.ContainsFunc(diffNoise, func(prefix string) bool { return strings.HasPrefix(line, prefix) }):
		case line == "" || strings.ContainsRune(" +-", rune(line[0])):
			d.add(line)
		case fenced:
			d.add(" " + line) // context that lost its leading space
		default:
			d.endHunk()
			return d.edits, next, nil
		}
	}
	if !fenced && d.endsEarly() {
		return nil, 0, errCut
	}
	d.endHunk()
	return d.edits, next, nil
}

var diffNoise = []string{"diff --git ", "index ", "new file mode ", "deleted file mode ", "old mode ", "new mode ", `\ `}

type diffReader struct {
	edits   []edit
	hunk    edit
	changed bool
	last    byte // the sign of the latest line
}

func (d *diffReader) startFile(from, to string) {
	d.endHunk()
	d.hunk = edit{path: to}
	if to == "/dev/null" {
		d.edits = append(d.edits, edit{path: from, deletes: true})
		d.hunk.deletes = true
	}
}

// readEnvelope reads a line of the "*** Begin Patch" dialect.
func (d *diffReader) readEnvelope(line string) {
	switch verb, file, _ := strings.Cut(line, " File: "); verb {
	case "Update", "Add":
		d.startFile(file, file)
	case "Delete":
		d.startFile(file, "/dev/null")
	default:
		d.endHunk()
	}
}

func (d *diffReader) add(line string) {
	if line == "" {
		line = " "
	}
	d.last = line[0]
	d.changed = d.changed || d.last != ' '
	if d.last != '+' {
		d.hunk.search = append(d.hunk.search, line[1:])
	}
	if d.last != '-' {
		d.hunk.replace = append(d.hunk.replace, line[1:])
	}
}

// endsEarly spots a reply that stops after the old lines and before the new.
func (d *diffReader) endsEarly() bool { return d.last == '-' && !d.hunk.deletes }

func (d *diffReader) endHunk() {
	hunk := d.hunk
	for n, m := len(hunk.search), len(hunk.replace); n > 0 && m > 0 && hunk.search[n-1] == "" && hunk.replace[m-1] == ""; n, m = n-1, m-1 {
		hunk.search, hunk.replace = hunk.search[:n-1], hunk.replace[:m-1] // blank lines after a hunk are not context
	}
	if d.changed && !hunk.deletes {
		hunk.isReplacement = true
		d.edits = append(d.edits, hunk)
	}
	d.hunk, d.changed, d.last = edit{path: hunk.path, deletes: hunk.deletes}, false, 0
}

func diffPath(header, side string) string {
	name, _, _ := strings.Cut(header, "\t")
	return strings.TrimPrefix(strings.Trim(name, ` "`), side)
}
