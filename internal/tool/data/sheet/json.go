package sheet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var errNoRecords = errors.New("it holds no records; it should be a list of objects, or have one object on each line")

// readJSON reads a list of objects, an object around such a list, or one object after another.
func readJSON(ctx context.Context, text []byte, options Options) (*Table, error) {
	values, err := splitValues(ctx, withoutNaN(text))
	if err != nil {
		return nil, err
	}
	t := &Table{}
	if len(values) == 1 {
		values = t.unwrap(values[0])
	}
	if len(values) == 0 {
		return nil, errNoRecords
	}
	f := flattener{positions: map[string]int{}}
	for n, value := range values {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if value.Kind() != '{' {
			return nil, fmt.Errorf("record %d is not an object; give each record's values their names", n+1)
		}
		f.cells = make([]cell, len(f.labels))
		f.decoder.Reset(bytes.NewBuffer(value), lenient())
		f.addObject("")
		if t.rows = append(t.rows, row{n + 1, f.cells}); len(t.rows)*len(f.labels) > maxCells {
			return nil, errTooLarge
		}
	}
	if len(f.labels) == 0 {
		return nil, errNoRecords
	}
	if err := t.name(f.labels); err != nil {
		return nil, err
	}
	return t, t.findTypes(ctx, options, true)
}

var stringOrNaN = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN`) })

// withoutNaN puts null for the NaN that Python writes for a missing value.
func withoutNaN(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) {
		return text
	}
	return stringOrNaN().ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return []byte("null")
	})
}

// lenient takes JSON as encoding/json does. Unlike that, jsontext keeps the order of keys.
func lenient() jsontext.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// splitValues checks the syntax, on which the rest of this file relies.
func splitValues(ctx context.Context, text []byte) (values []jsontext.Value, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), lenient())
	for ctx.Err() == nil {
		value, err := decoder.ReadValue()
		if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + bytes.Count(bytes.TrimRight(text[:min(int(fault.ByteOffset)+1, len(text))], "\n"), []byte("\n"))
			return nil, fmt.Errorf("line %d is not valid JSON: %w", line, fault.Err)
		} else if err != nil { // the text's end
			return values, nil
		}
		values = append(values, bytes.Clone(value))
	}
	return nil, ctx.Err()
}

// unwrap returns the records in a file's only value.
func (t *Table) unwrap(value jsontext.Value) (records []jsontext.Value) {
	if json.Unmarshal(value, &records, lenient()) == nil {
		return records
	}
	var members map[string]jsontext.Value
	_ = json.Unmarshal(value, &members, lenient()) // what is no object has none
	var longest jsontext.Value
	var key string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		list := members[name]
		if list.Kind() == '[' && list[1:].Kind() == '{' && len(list) > len(longest) {
			key, longest = name, list
		}
	}
	if longest == nil {
		return []jsontext.Value{value}
	}
	t.note("The rows are the list under %q; other keys were left out.", key)
	return t.unwrap(longest)
}

// flattener gives each key a column: user.name for a nested one. A list stays JSON text.
type flattener struct {
	decoder   jsontext.Decoder // of valid JSON, so that it never fails
	labels    []string
	positions map[string]int
	cells     []cell
}

// addObject reads the object that comes next.
func (f *flattener) addObject(prefix string) {
	const deepest = 8
	_, _ = f.decoder.ReadToken()
	for key, _ := f.decoder.ReadToken(); key.Kind() == '"'; key, _ = f.decoder.ReadToken() {
		label := prefix + withoutNUL(key.String())
		if f.decoder.PeekKind() == '{' && strings.Count(label, ".") < deepest {
			f.addObject(label + ".")
			continue
		}
		at, known := f.positions[label]
		if !known {
			at, f.positions[label] = len(f.labels), len(f.labels)
			f.labels, f.cells = append(f.labels, label), append(f.cells, cell{})
		}
		f.cells[at] = f.readCell()
	}
}

func (f *flattener) readCell() cell {
	if kind := f.decoder.PeekKind(); kind == '{' || kind == '[' {
		value, _ := f.decoder.ReadValue()
		value = value.Clone()
		_ = value.Compact()
		return cell{text: string(value)}
	}
	switch token, _ := f.decoder.ReadToken(); token.Kind() {
	case 'n':
		return cell{}
	case '0':
		return exactCell(token.String())
	default:
		return textCell(withoutNUL(token.String()))
	}
}

// withoutNUL replaces the one character at which SQLite's text ends.
func withoutNUL(text string) string { return strings.ReplaceAll(text, "\x00", "\ufffd") }

// exactCell is the cell for a number as programs write it.
func exactCell(text string) cell {
	if strings.ContainsAny(text, "eE") {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			text = strconv.FormatFloat(value, 'g', -1, 64)
		}
	}
	return cell{text, true}
}
