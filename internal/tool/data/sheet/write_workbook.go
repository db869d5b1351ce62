package sheet

import (
	"archive/zip"
	"bufio"
	"embed"
	"encoding/xml"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"unicode/utf8"
)

// blank is a workbook that lacks only its one sheet.
//
//go:embed all:blank
var blank embed.FS

// What a spreadsheet can hold.
const (
	maxSheetRows  = 1 << 20
	maxCellLength = 32767
	maxExactWhole = 1e15
)

type workbookWriter struct {
	buffer
	archive *zip.Writer
	sheet   *bufio.Writer
	rows    int
}

func (w *workbookWriter) Header(names []string) error {
	w.archive = zip.NewWriter(&w.buffer)
	for _, name := range []string{"[Content_Types].xml", "_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/worksheets/sheet1.xml"} {
		part, err := w.archive.Create(name)
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(blank, "blank/"+name)
		if err != nil {
			return err
		}
		opening, _, _ := strings.Cut(string(content), "</sheetData>")
		w.sheet = bufio.NewWriter(part)
		fmt.Fprint(w.sheet, opening)
		if err := w.sheet.Flush(); err != nil {
			return err
		}
	}
	return w.Row(asValues(names))
}

// Row writes text as strings, which no spreadsheet computes.
func (w *workbookWriter) Row(values []any) error {
	if w.rows++; w.rows > maxSheetRows {
		return fmt.Errorf("a sheet holds at most %d rows; export to .csv", maxSheetRows)
	}
	fmt.Fprintf(w.sheet, `<row r="%d">`, w.rows)
	for i, value := range values {
		if whole, ok := value.(int64); ok && math.Abs(float64(whole)) >= maxExactWhole {
			value = Format(value) // as a number it would lose digits
		}
		opening := fmt.Sprintf(`<c r="%s%d"`, letters(i), w.rows)
		switch value := value.(type) {
		case nil:
		case string:
			if utf8.RuneCountInString(value) > maxCellLength {
				return fmt.Errorf("row %d has a text of over %d characters, too long for a sheet; export to .csv", w.rows, maxCellLength)
			}
			fmt.Fprint(w.sheet, opening, ` t="inlineStr"><is><t xml:space="preserve">`)
			if err := xml.EscapeText(w.sheet, []byte(escape(value))); err != nil {
				return err
			}
			fmt.Fprint(w.sheet, `</t></is></c>`)
		case bool:
			fmt.Fprintf(w.sheet, `%s t="b"><v>%d</v></c>`, opening, map[bool]int{true: 1}[value])
		default:
			fmt.Fprintf(w.sheet, `%s><v>%s</v></c>`, opening, Format(value))
		}
	}
	_, err := w.sheet.WriteString("</row>")
	return err
}

func (w *workbookWriter) Finish() ([]byte, error) {
	fmt.Fprint(w.sheet, "</sheetData></worksheet>")
	if err := w.sheet.Flush(); err != nil {
		return nil, err
	}
	err := w.archive.Close()
	return w.Bytes(), err
}

// escape keeps text that looks like one of a workbook's escapes as it is.
func escape(text string) string {
	if strings.Contains(text, "_x") && unescape(text) != text {
		return strings.ReplaceAll(text, "_x", "_x005F_x")
	}
	return text
}

// letters names a column that is counted from 0.
func letters(column int) string {
	if column < 0 {
		return ""
	}
	return letters(column/26-1) + string(rune('A'+column%26))
}
