package sheet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var errNoRecords = errors.New("it holds no records; it should be a list of objects, or have one object on each line")

// member is a key of a JSON object, with its value.
type member struct {
	key   string
	value []byte
}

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
		if value[0] != '{' {
			return nil, fmt.Errorf("record %d is not an object; give each record's values their names", n+1)
		}
		f.cells = make([]cell, len(f.labels))
		f.add("", value)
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

// splitValues checks the syntax, on which the rest of this file relies.
func splitValues(ctx context.Context, text []byte) (values [][]byte, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for ctx.Err() == nil {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			at := int(decoder.InputOffset())
			if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[at:], &value)); ok {
				at += int(fault.Offset)
			}
			return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:max(0, at-1)], []byte("\n")), err)
		}
		values = append(values, value)
	}
	return nil, ctx.Err()
}

// unwrap returns the records in a file's only value.
func (t *Table) unwrap(value []byte) (records [][]byte) {
	if value[0] == '[' {
		for _, m := range members(value) {
			records = append(records, m.value)
		}
		return records
	}
	var longest member
	for _, m := range members(value) {
		isRecords := m.value[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(m.value[1:]), []byte("{"))
		if isRecords && len(m.value) > len(longest.value) {
			longest = m
		}
	}
	if longest.value == nil {
		return [][]byte{value}
	}
	t.note("The rows are the list under %q; other keys were left out.", longest.key)
	return t.unwrap(longest.value)
}

// members cuts up a valid object or list, and keeps its order, which a map would lose.
func members(value []byte) (all []member) {
	depth, start, key := 0, 1, ""
	for i := 0; i < len(value); i++ {
		switch value[i] {
		case '"':
			for i++; value[i] != '"'; i++ {
				if value[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case ':':
			if depth == 1 {
				key, start = unquote(bytes.TrimSpace(value[start:i])), i+1
			}
		case ',', '}', ']':
			if depth == 1 {
				if part := bytes.TrimSpace(value[start:i]); len(part) > 0 {
					all = append(all, member{key, part})
				}
				start = i + 1
			}
			if value[i] != ',' {
				depth--
			}
		}
	}
	return all
}

func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // its syntax was checked
	return strings.ReplaceAll(text, "\x00", "\ufffd")
}

// flattener gives each key a column: user.name for a nested one. A list stays JSON text.
type flattener struct {
	labels    []string
	positions map[string]int
	cells     []cell
}

func (f *flattener) add(prefix string, object []byte) {
	const deepest = 8
	for _, m := range members(object) {
		label := prefix + m.key
		var c cell
		switch first := m.value[0]; {
		case first == '{' && strings.Count(label, ".") < deepest:
			f.add(label+".", m.value)
			continue
		case first == '{' || first == '[':
			var compact bytes.Buffer
			_ = json.Compact(&compact, m.value) // its syntax was checked
			c.text = compact.String()
		case first == '"':
			c = textCell(unquote(m.value))
		case first == 't' || first == 'f':
			c.text = string(m.value)
		case first != 'n':
			c = exactCell(string(m.value))
		}
		at, known := f.positions[label]
		if !known {
			at, f.positions[label] = len(f.labels), len(f.labels)
			f.labels, f.cells = append(f.labels, label), append(f.cells, cell{})
		}
		f.cells[at] = c
	}
}

// exactCell is the cell for a number as programs write it.
func exactCell(text string) cell {
	if strings.ContainsAny(text, "eE") {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			text = strconv.FormatFloat(value, 'g', -1, 64)
		}
	}
	return cell{text, true}
}
