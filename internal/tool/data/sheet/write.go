package sheet

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Writer builds a file in memory. Values are nil, int64, float64, bool or string.
type Writer interface {
	// Header comes first, and once.
	Header(names []string) error
	Row(values []any) error
	// Size is about how many bytes the file has so far.
	Size() int
	Finish() ([]byte, error)
}

// NewWriter returns the writer for a file's ending.
func NewWriter(name string) (Writer, error) {
	switch strings.ToLower(path.Ext(name)) {
	case ".csv":
		w := &csvWriter{}
		w.csv = csv.NewWriter(&w.buffer)
		return w, nil
	case ".jsonl", ".ndjson":
		return &linesWriter{}, nil
	case ".xlsx":
		return &workbookWriter{}, nil
	}
	return nil, fmt.Errorf("%s must end in .csv, .jsonl or .xlsx", name)
}

// Format returns a value as text that reads back as the same value.
func Format(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		if size := math.Abs(value); size == 0 || 1e-6 <= size && size < 1e15 {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return fmt.Sprint(value)
}

type buffer struct{ bytes.Buffer }

func (b *buffer) Size() int { return b.Len() }

type csvWriter struct {
	buffer
	csv *csv.Writer
}

func (w *csvWriter) Header(names []string) error { return w.Row(asValues(names)) }

func (w *csvWriter) Row(values []any) error {
	fields := make([]string, len(values))
	for i, value := range values {
		fields[i] = Format(value)
		if text, isText := value.(string); isText && looksLikeFormula(text) {
			fields[i] = "'" + text
		}
	}
	if len(fields) == 1 && fields[0] == "" { // a blank line would not count as a row
		w.csv.Flush()
		_, err := w.WriteString("\"\"\n")
		return err
	}
	return w.csv.Write(fields)
}

// Finish marks text beyond ASCII as UTF-8, without which Excel garbles it.
func (w *csvWriter) Finish() ([]byte, error) {
	w.csv.Flush()
	if utf8.RuneCount(w.Bytes()) < w.Len() {
		return append([]byte("\ufeff"), w.Bytes()...), w.csv.Error()
	}
	return w.Bytes(), w.csv.Error()
}

// looksLikeFormula reports whether a spreadsheet might compute the text. It reads -5 as a number.
func looksLikeFormula(text string) bool {
	text = strings.TrimSpace(text)
	initial, _ := utf8.DecodeRuneInString(text)
	if initial == '-' && strings.Trim(text[1:], "0123456789.") == "" {
		return false
	}
	return strings.ContainsRune("=+-@＝＋－＠", initial)
}

func asValues(names []string) (values []any) {
	for _, name := range names {
		values = append(values, name)
	}
	return values
}

type linesWriter struct {
	buffer
	keys [][]byte
}

func (w *linesWriter) Header(names []string) error {
	for _, name := range Distinct(names) {
		key, _ := json.Marshal(name) // strings always marshal
		w.keys = append(w.keys, append(key, ':'))
	}
	return nil
}

func (w *linesWriter) Row(values []any) error {
	separator := byte('{')
	for i, value := range values {
		encoded, err := json.Marshal(value)
		if err != nil {
			return err
		}
		w.WriteByte(separator)
		w.Write(w.keys[i])
		w.Write(encoded)
		separator = ','
	}
	w.WriteString("}\n")
	return nil
}

func (w *linesWriter) Finish() ([]byte, error) { return w.Bytes(), nil }
