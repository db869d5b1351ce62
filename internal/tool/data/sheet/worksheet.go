package sheet

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// worksheet gathers one sheet's rows. It streams them, since a sheet may have a million.
type worksheet struct {
	book       *workbook
	rows       []row
	uncomputed int
	cells      int

	// Where the reading is:
	row         row
	column      int // from 1
	kind        string
	style       int
	value       []byte
	isFormula   bool
	inValue     bool
	inPhonetics bool
}

func (w *worksheet) read(ctx context.Context, part io.Reader) error {
	decoder := xml.NewDecoder(part)
	for w.cells <= maxCells {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the sheet is damaged (%w); save it again", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			w.start(token)
		case xml.CharData:
			if w.inValue {
				w.value = append(w.value, token...)
			}
		case xml.EndElement:
			if w.end(token.Name.Local); token.Name.Local == "row" && ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return errTooLarge
}

func (w *worksheet) start(element xml.StartElement) {
	attribute := func(name string) string {
		for _, a := range element.Attr {
			if a.Name.Local == name {
				return a.Value
			}
		}
		return ""
	}
	switch element.Name.Local {
	case "row":
		w.row = row{cmp.Or(max(0, digitsOf(attribute("r"))), w.row.number+1), make([]cell, 0, len(w.row.cells))}
		w.column = 0
	case "c":
		column, _ := place(attribute("r"))
		w.column, w.kind, w.style = cmp.Or(column, w.column+1), attribute("t"), digitsOf(attribute("s"))
		w.value, w.isFormula = w.value[:0], false
	case "f":
		w.isFormula = true
	case "v", "t":
		w.inValue = !w.inPhonetics
	case "rPh":
		w.inPhonetics = true
	case "mergeCell":
		w.fillDown(attribute("ref"))
	}
}

func (w *worksheet) end(name string) {
	switch w.inValue = false; name {
	case "rPh":
		w.inPhonetics = false
	case "c":
		if c := w.cell(string(w.value)); c.text != "" && w.column > 0 {
			w.set(&w.row, w.column, c)
		} else if w.isFormula && w.kind != "str" {
			w.uncomputed++
		}
	case "row":
		if len(w.row.cells) > 0 {
			w.rows = append(w.rows, w.row)
		}
	}
}

func (w *worksheet) cell(value string) cell {
	switch {
	case value == "":
		return cell{}
	case w.kind == "s":
		if at := digitsOf(value); at >= 0 && at < len(w.book.strings) {
			return textCell(w.book.strings[at])
		}
		return cell{text: "#REF!"}
	case w.kind == "b":
		return cell{text: strconv.FormatBool(value == "1" || value == "true")}
	case w.kind != "" && w.kind != "n":
		return textCell(unescape(value))
	case w.style >= 0 && w.style < len(w.book.formats):
		return w.book.formats[w.style].show(value, w.book.Properties.From1904)
	}
	return exactCell(value)
}

func (w *worksheet) set(r *row, column int, c cell) {
	for ; len(r.cells) < column; w.cells++ {
		r.cells = append(r.cells, cell{})
	}
	r.cells[column-1] = c
}

// fillDown gives a cell that is merged over several rows to each of them.
func (w *worksheet) fillDown(area string) {
	from, to, _ := strings.Cut(area, ":")
	column, top := place(from)
	_, bottom := place(to)
	at, found := slices.BinarySearchFunc(w.rows, top, func(r row, number int) int { return r.number - number })
	if !found || column == 0 || w.rows[at].at(column-1).text == "" {
		return
	}
	for i := at + 1; i < len(w.rows) && w.rows[i].number <= bottom && w.cells <= maxCells; i++ {
		w.set(&w.rows[i], column, w.rows[at].at(column-1))
	}
}

// place reads a reference such as AB12. Both count from 1.
func place(reference string) (column, row int) {
	const mostLetters = 3
	for i := 0; i < mostLetters && reference != "" && 'A' <= reference[0] && reference[0] <= 'Z'; i++ {
		column, reference = column*26+int(reference[0]-'A')+1, reference[1:]
	}
	return column, digitsOf(reference)
}
