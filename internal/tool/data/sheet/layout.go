package sheet

import (
	"fmt"
	"slices"
	"strings"
)

// layOut finds the table among rows that are not blank: its header, and where
// its data ends. In a delimited file, a row longer than the header is a fault.
func layOut(rows []row, headerRow int, delimited bool) (*Table, error) {
	if len(rows) == 0 {
		return nil, errNoRows
	}
	t, at := &Table{}, 0
	switch {
	case headerRow > 0:
		if at = slices.IndexFunc(rows, func(r row) bool { return r.number == headerRow }); at < 0 {
			return nil, fmt.Errorf("row %d is blank, so it cannot be the header", headerRow)
		}
	case headerRow == 0:
		if at = findHeader(rows); at > 0 {
			t.note("Left out what stands above row %d; header_row overrides that.", rows[at].number)
		}
	}
	header := rows[at]
	if t.rows = rows[at+1:]; headerRow < 0 || headerRow == 0 && len(t.rows) > 0 && isLike(header, t.rows[0]) {
		t.note("Row %d is taken as data, so the columns have no names; header_row overrides that.", header.number)
		header, t.rows = row{cells: make([]cell, widest(rows[at:]))}, rows[at:]
	}
	if header.filled() > 0 && isUnits(t.rows) {
		t.note("Left out row %d, which gives units: %s.", t.rows[0].number, t.rows[0])
		t.rows = t.rows[1:]
	}
	t.dropRemarks(header)
	if delimited {
		if err := t.checkLengths(header); err != nil {
			return nil, err
		}
	}
	return t, t.name(t.dropEmptyColumns(header))
}

// findHeader passes over titles, which fill few cells, and over remarks such as
// "Exported, 3 May" if a full row of labels follows them.
func findHeader(rows []row) int {
	const searched = 50
	rows = rows[:min(searched, len(rows))]
	width := 0
	for _, r := range rows {
		width = max(width, r.filled())
	}
	for i, r := range rows {
		isComment := strings.HasPrefix(r.at(0).text, "# ") && r.filled() != width
		isIndexed := width == 2 && r.at(0).text == "" && r.at(1).text != ""
		if isComment || 2*r.filled() <= width && !isIndexed {
			continue
		}
		full := i + slices.IndexFunc(rows[i:], func(r row) bool { return r.filled() == width })
		if full > i && full+1 < len(rows) && isLabels(rows[full]) &&
			(rows[full].number > rows[full-1].number+1 || !slices.ContainsFunc(rows[full+1:], isLabels)) {
			return full
		}
		return i
	}
	return 0
}

func (r row) filled() (n int) {
	for _, c := range r.cells {
		if c.text != "" {
			n++
		}
	}
	return n
}

func widest(rows []row) (width int) {
	for _, r := range rows {
		width = max(width, len(r.cells))
	}
	return width
}

func isValue(c cell) bool { return isNumber(c) || isDate(c) }

func isLabels(r row) bool { return !slices.ContainsFunc(r.cells, isValue) }

// isLike reports whether a would-be header has values just where the next row
// has. Years do not count, since they often head columns.
func isLike(header, next row) bool {
	evidence := false
	for i, c := range header.cells {
		below := next.at(i)
		if !isMissing(c.text) && !isMissing(below.text) && (isNumber(c) != isNumber(below) || isDate(c) != isDate(below)) {
			return false
		}
		isYear := len(c.text) == 4 && (c.text[:2] == "19" || c.text[:2] == "20")
		evidence = evidence || isValue(c) && !isYear
	}
	return evidence
}

// isUnits reports whether the first row has only words, each above a number or
// a date, and is either in brackets or the only row without a value.
func isUnits(rows []row) bool {
	if len(rows) < 2 || !isLabels(rows[0]) {
		return false
	}
	bracketed, words := true, 0
	for i, c := range rows[0].cells {
		if isMissing(c.text) {
			continue
		}
		if !isValue(rows[1].at(i)) {
			return false
		}
		bracketed, words = bracketed && strings.ContainsAny(c.text[:1], "(["), words+1
	}
	return words > 0 && (bracketed || widest(rows) > 1 && !slices.ContainsFunc(rows[1:], isLabels))
}

func (r row) String() string {
	var texts []string
	for _, c := range r.cells {
		if c.text != "" {
			texts = append(texts, c.text)
		}
	}
	return strings.Join(texts, ", ")
}

// dropRemarks leaves out repeats of the header, footnotes and a last row of totals.
func (t *Table) dropRemarks(header row) {
	before := len(t.rows)
	if header.filled() > 1 {
		t.rows = slices.DeleteFunc(t.rows, func(r row) bool { return slices.Equal(r.cells, header.cells) })
	}
	if len(t.rows) < before {
		t.note("Left out %d repeats of the header.", before-len(t.rows))
	}
	end := len(t.rows)
	for end > 0 && header.filled() > 1 && t.rows[end-1].filled() == 1 && isLabels(t.rows[end-1]) {
		end--
	}
	// A row with one cell is data, unless a gap or its wording sets it apart.
	for ; end < len(t.rows); end++ {
		r := t.rows[end]
		if end > 0 && r.number > t.rows[end-1].number+1 || strings.HasPrefix(r.at(0).text, "#") || strings.Contains(r.at(0).text, ": ") {
			t.note("Left out the remarks from row %d on.", r.number)
			break
		}
	}
	if t.rows = t.rows[:end]; end > 1 && isTotals(t.rows[end-1]) && !slices.ContainsFunc(t.rows[:end-1], isTotals) {
		t.note("Left out the totals in row %d.", t.rows[end-1].number)
		t.rows = t.rows[:end-1]
	} else if at := slices.IndexFunc(t.rows, isTotals); at >= 0 {
		t.note("Row %d looks like a total, and was kept: filter such rows out before adding up.", t.rows[at].number)
	}
}

func isTotals(r row) bool {
	at := slices.IndexFunc(r.cells, func(c cell) bool { return c.text != "" })
	label := strings.TrimSuffix(r.cells[at].text, ":")
	isLabel := func(word string) bool { return strings.EqualFold(word, label) }
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt"}, isLabel) &&
		r.filled() > 1 && !slices.ContainsFunc(r.cells[at+1:], func(c cell) bool { return !isMissing(c.text) && !isNumber(c) })
}

// checkLengths catches an unquoted delimiter, which would move values into the wrong columns.
func (t *Table) checkLengths(header row) error {
	short, first := 0, 0
	for _, r := range t.rows {
		if len(r.cells) > len(header.cells) && (row{cells: r.cells[len(header.cells):]}).filled() > 0 {
			return fmt.Errorf("row %d has %d cells, but the header in row %d has %d; put quotation marks around text that holds the delimiter, or give header_row",
				r.number, len(r.cells), header.number, len(header.cells))
		}
		if len(r.cells) < header.filled() {
			if short++; short == 1 {
				first = r.number
			}
		}
	}
	if short > 0 {
		t.note("%d rows, from row %d, have fewer cells than the header; the last ones count as missing.", short, first)
	}
	return nil
}

// dropEmptyColumns removes those with neither name nor value, and returns the others' labels.
func (t *Table) dropEmptyColumns(header row) (labels []string) {
	used := make([]bool, max(len(header.cells), widest(t.rows)))
	for _, r := range append(t.rows, header) {
		for i, c := range r.cells {
			used[i] = used[i] || c.text != ""
		}
	}
	for i := range used {
		if used[i] {
			labels = append(labels, header.at(i).text)
		}
	}
	if len(labels) == len(used) {
		return labels
	}
	for n, r := range t.rows {
		t.rows[n].cells = r.cells[:0]
		for i, c := range r.cells {
			if used[i] {
				t.rows[n].cells = append(t.rows[n].cells, c)
			}
		}
	}
	return labels
}
