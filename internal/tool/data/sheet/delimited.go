package sheet

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const delimiters = ",;\t|"

func readDelimited(ctx context.Context, text []byte, options Options) (*Table, error) {
	text = bytes.TrimSuffix(text, []byte("\x1a")) // the end-of-file mark of DOS
	var delimiter rune
	if hint, _, _ := bytes.Cut(text, []byte("\n")); len(hint) == len("sep=;") && bytes.EqualFold(hint[:4], []byte("sep=")) {
		delimiter, text = rune(hint[4]), text[len(hint):]
	} else {
		delimiter = findDelimiter(ctx, text)
	}
	rows, err := splitRows(ctx, text, delimiter)
	if err != nil {
		return nil, err
	}
	table, err := layOut(rows, options.HeaderRow, true)
	if err != nil {
		return nil, err
	}
	// Spreadsheets that write a decimal comma do not separate with commas.
	return table, table.findTypes(ctx, options, delimiter == ',' || delimiter == oneColumn)
}

// oneColumn is the delimiter of a file that has none.
const oneColumn = '\x1f'

// findDelimiter picks the one that cuts the most of the first rows alike. The
// comma loses a tie, since it is the likeliest within a cell.
func findDelimiter(ctx context.Context, text []byte) rune {
	const sampled = 64 << 10
	if end := bytes.IndexByte(text[min(sampled, len(text)):], '\n'); end >= 0 {
		text = text[:sampled+end]
	}
	if lines, _ := splitRows(ctx, text, oneColumn); len(lines) > 1 && !strings.ContainsAny(lines[0].at(0).text, delimiters) &&
		!slices.ContainsFunc(lines[1:], func(r row) bool { return !isNumber(r.at(0)) && !isMissing(r.at(0).text) }) {
		return oneColumn // its commas are within numbers
	}
	best, bestRows, bestWidth := rune(oneColumn), 0, 0
	for _, delimiter := range delimiters {
		rows, _ := splitRows(ctx, text, delimiter) // the rows before a fault count
		from := slices.IndexFunc(rows, func(r row) bool { return len(r.cells) > 1 })
		if from < 0 {
			continue
		}
		byWidth := map[int]int{}
		for _, r := range rows[from:] {
			byWidth[len(r.cells)]++
		}
		if from > 0 && (2*byWidth[1] >= len(rows)-from || from == len(rows)-1) {
			continue // one column, in which this mark sometimes occurs
		}
		delete(byWidth, 1)
		for width, count := range byWidth {
			if count > bestRows || count == bestRows && (width > bestWidth || best == ',' && delimiter != ',') {
				best, bestRows, bestWidth = delimiter, count, width
			}
		}
	}
	return best
}

// splitRows returns the rows that are not blank. After an error it returns those before it.
func splitRows(ctx context.Context, text []byte, delimiter rune) (rows []row, err error) {
	open := func(text []byte, lazy bool) *csv.Reader {
		r := csv.NewReader(bytes.NewReader(text))
		r.Comma, r.FieldsPerRecord, r.ReuseRecord, r.LazyQuotes, r.TrimLeadingSpace = delimiter, -1, true, lazy, delimiter != '\t'
		return r
	}
	reader, total := open(text, false), 0
	for ctx.Err() == nil {
		start := reader.InputOffset()
		fields, err := reader.Read()
		var number int
		switch fault, isFault := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err == nil:
			number, _ = reader.FieldPos(0)
		case !isFault:
			return rows, err
		case errors.Is(err, csv.ErrBareQuote): // as in 5" disk
			number = fault.StartLine
			fields, err = open(text[start:reader.InputOffset()], true).Read()
			if err != nil || strings.HasSuffix(fields[len(fields)-1], "\n") { // a later cell's quotes run on
				return rows, unclosed(number)
			}
		case delimiter == '\t' && fault.StartLine == fault.Line: // such files often know no quoting
			number, fields = fault.Line, strings.Split(strings.Trim(string(text[start:reader.InputOffset()]), "\n"), "\t")
		default:
			return rows, unclosed(fault.StartLine)
		}
		r := row{number, make([]cell, len(fields))}
		for i, field := range fields {
			r.cells[i] = textCell(unguard(field))
		}
		if total += len(fields); total > maxCells {
			return rows, errTooLarge
		}
		if r.filled() > 0 {
			rows = append(rows, r)
		}
	}
	return rows, ctx.Err()
}

func unclosed(row int) error {
	return fmt.Errorf("a quotation mark in row %d is not closed where its cell ends; close it, or write it twice if it is part of the text", row)
}

// unguard takes off what keeps a spreadsheet from reading text as a formula or a number.
func unguard(field string) string {
	switch {
	case strings.HasPrefix(field, "'") && looksLikeFormula(field[1:]):
		return field[1:]
	case len(field) > 2 && strings.HasPrefix(field, `="`) && strings.IndexByte(field[2:], '"') == len(field)-3:
		return field[2 : len(field)-1]
	}
	return field
}
