// Package sheet reads tables from files as spreadsheets and programs save them,
// and writes them back. It guesses nothing silently: what it leaves out is in a
// table's Notes, and what could mean two things is an error.
package sheet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"darn/workspace"
)

// maxCells bounds the memory that one file can take.
const (
	maxCells   = 40_000_000
	maxColumns = 2000
)

var (
	errNoRows   = errors.New("it holds no rows")
	errTooLarge = fmt.Errorf("it holds over %d million cells; split it", maxCells/1_000_000)
)

// Options settle what a file leaves open. The zero value leaves all to the file.
type Options struct {
	Sheet     string // "" for every visible sheet
	HeaderRow int    // counted from 1, or NoHeader
	Decimal   string // "point" or "comma"
	Dates     string // "dmy" or "mdy"
}

// NoHeader is the HeaderRow of a file that starts with its data.
const NoHeader = -1

// Table is rows under named, typed columns.
type Table struct {
	Sheet   string // "" unless the file has several
	Columns []Column
	Notes   []string
	Err     error // why this sheet, one of several, could not be read

	rows     []row
	from1904 bool // its workbook counts days from then
}

// row is a row's cells, which may be fewer than the columns, and its place in the file.
type row struct {
	number int
	cells  []cell
}

// cell is trimmed text. If exact, the file's format says that it is a number.
type cell struct {
	text  string
	exact bool
}

func (r row) at(column int) cell {
	if column >= len(r.cells) {
		return cell{}
	}
	return r.cells[column]
}

// Read returns the tables in a file. Its content tells a workbook, and its name JSON.
func Read(ctx context.Context, name string, content []byte, options Options) ([]*Table, error) {
	switch {
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		return readWorkbook(ctx, content, options)
	case bytes.HasPrefix(content, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an old .xls file or has a password; save it as .xlsx without one, or as CSV")
	}
	text, ok := workspace.View(content)
	if !ok {
		return nil, errors.New("it holds NUL bytes, so it is not text, or is UTF-16 with no byte-order mark; save it as UTF-8 CSV, JSON or XLSX")
	}
	text = unfence(text)
	read := readDelimited
	if slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(path.Ext(name))) {
		read = readJSON
	} else if bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) && bytes.Contains(text, []byte("</")) {
		return nil, errors.New("it is HTML or XML; save it as CSV or XLSX")
	}
	table, err := read(ctx, text, options)
	return []*Table{table}, err
}

// unfence takes off a Markdown fence, as around a table from a chat. Lines keep their numbers.
func unfence(text []byte) []byte {
	fence := []byte("```")
	inner, closed := bytes.CutSuffix(bytes.TrimRight(text, " \n"), fence)
	if start := bytes.IndexByte(inner, '\n'); closed && start >= 0 && bytes.HasPrefix(inner, fence) {
		return inner[start:]
	}
	return text
}

// Len is the number of rows.
func (t *Table) Len() int { return len(t.rows) }

// Value returns a cell as nil, int64, float64, bool or string.
func (t *Table) Value(row, column int) any {
	c, kind := t.rows[row].at(column), t.Columns[column]
	if c.text == "" {
		return nil
	}
	switch kind.Type {
	case Text:
		return c.text
	case Integer, Real:
		if n, ok := parseNumber(c, kind.reading == second); ok && kind.Type == Integer {
			return n.whole
		} else if ok {
			return n.value
		}
	case Date:
		if date, ok := parseDate(c.text, kind.reading == second); ok {
			return date
		}
	case Boolean:
		if !isMissing(c.text) {
			return strings.EqualFold(c.text, "true")
		}
	}
	return nil
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// name gives the table its columns, with names that SQL can tell apart.
func (t *Table) name(labels []string) error {
	if len(labels) > maxColumns {
		return fmt.Errorf("it has %d columns, and the limit is %d", len(labels), maxColumns)
	}
	if len(labels)*len(t.rows) > maxCells {
		return errTooLarge
	}
	for i, name := range Distinct(labels) {
		if labels[i] != "" && name != tidy(labels[i]) {
			t.note("Column %d repeats the name %q, and is called %q.", i+1, labels[i], name)
		}
		t.Columns = append(t.Columns, Column{Name: name})
	}
	return nil
}

// Distinct returns a name for each label, no two alike in any letter case.
func Distinct(labels []string) []string {
	names, given, taken := make([]string, len(labels)), map[string]bool{}, map[string]bool{}
	for _, label := range labels {
		given[strings.ToLower(tidy(label))] = true
	}
	for i, label := range labels {
		base := tidy(label)
		if base == "" {
			base = fmt.Sprintf("column_%d", i+1)
		}
		name := base
		for n := 2; taken[strings.ToLower(name)] || name != base && given[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		names[i], taken[strings.ToLower(name)] = name, true
	}
	return names
}

func tidy(label string) string { return strings.Join(strings.Fields(label), " ") }

// textCell drops the white space that nobody can see, a stray byte-order mark included.
func textCell(text string) cell {
	text = strings.TrimSpace(text)
	if text != "" && (text[0] >= 0x80 || text[len(text)-1] >= 0x80) {
		text = strings.TrimSpace(strings.Trim(text, "\ufeff\u200b"))
	}
	return cell{text: text}
}
