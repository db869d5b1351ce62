package index

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/blevesearch/mmap-go"
	"github.com/cespare/xxhash/v2"

	"darn/index/syntax"
)

const tableName = "symbols"

// table is a shard's symbol map, mapped into memory and decoded only where it
// is asked. Its file holds, in order:
//
//	a record for each file: its symbols, then its documents
//	for each symbol, its name's hash and its offset, in 8 bytes, sorted
//	the offset of that list, in 8 bytes
type table struct{ data mmap.MMap }

func openTable(dir string) (table, error) {
	f, err := os.Open(filepath.Join(dir, tableName))
	if err != nil {
		return table{}, err
	}
	defer f.Close()
	data, err := mmap.Map(f, mmap.RDONLY, 0)
	return table{data}, err
}

func (t table) close() error { return t.data.Unmap() }

// named yields the offsets of the symbols that may have this name, rising.
func (t table) named(name string, yield func(offset int)) {
	footer := len(t.data) - 8
	names := t.data[binary.LittleEndian.Uint64(t.data[footer:]):footer]
	at := func(i int) uint64 { return binary.LittleEndian.Uint64(names[8*i:]) }
	count, key := len(names)/8, nameKey(name, 0)
	for i := sort.Search(count, func(i int) bool { return at(i) >= key }); i < count && at(i)>>32 == key>>32; i++ {
		yield(int(uint32(at(i))))
	}
}

func nameKey(name string, offset int) uint64 { return xxhash.Sum64String(name)<<32 | uint64(offset) }

func (t table) symbol(offset int) syntax.Symbol {
	data, _ := sized(t.data[offset:])
	return decodeSymbol(string(data))
}

// record is one file's part of a table.
type record struct{ symbolData, docData []byte }

func (t table) record(offset int) (r record) {
	var rest []byte
	r.symbolData, rest = sized(t.data[offset:])
	r.docData, _ = sized(rest)
	return r
}

// holds reports whether the symbol at offset, which lies after the start of a
// record, is one of that record's.
func (t table) holds(record, offset int) bool {
	_, rest := sized(t.data[record:])
	return offset < len(t.data)-len(rest)
}

func (r record) symbols(yield func(syntax.Symbol) bool) {
	for all := (decoder{data: string(r.symbolData)}); all.data != ""; {
		if !yield(decodeSymbol(all.text())) {
			return
		}
	}
}

func (r record) docs() []Doc {
	list, symbols := decoder{data: string(r.docData)}, string(r.symbolData)
	docs := make([]Doc, list.number())
	for i := range docs {
		doc := &docs[i]
		doc.Length = list.number()
		if place := list.number(); place > 0 {
			one := decoder{data: symbols[place-1:]}
			doc.Symbol = decodeSymbol(one.text())
		} else {
			start, end := list.number(), list.number()
			doc.Symbol = syntax.Symbol{StartLine: start, EndLine: end, DocLine: start}
		}
	}
	return docs
}

// sized splits off a run of bytes that starts with its length.
func sized(data []byte) (run, rest []byte) {
	size, n := binary.Uvarint(data)
	return data[n:][:size], data[n:][size:]
}

// encodeSymbol stores a name that occurs in the signature as a place in it.
func encodeSymbol(w *encoder, s syntax.Symbol) {
	w.text(s.Signature)
	at := strings.Index(s.Signature, s.Name)
	if w.numbers(at + 1); at >= 0 {
		w.numbers(len(s.Name))
	} else {
		w.text(s.Name)
	}
	w.text(s.Parent)
	w.text(s.Kind)
	w.numbers(s.StartLine, s.EndLine-s.StartLine, s.StartLine-s.DocLine)
}

func decodeSymbol(data string) (s syntax.Symbol) {
	r := decoder{data: data}
	s.Signature = r.text()
	if at := r.number() - 1; at >= 0 {
		s.Name = s.Signature[at:][:r.number()]
	} else {
		s.Name = r.text()
	}
	s.Parent, s.Kind, s.StartLine = r.text(), r.text(), r.number()
	s.EndLine, s.DocLine = s.StartLine+r.number(), s.StartLine-r.number()
	return s
}

// tableWriter gathers a table in memory. After write it is empty again.
type tableWriter struct {
	data  encoder
	names []uint64

	one, symbols, docs encoder // reused from file to file
	places             []int
}

// add appends a file's record and returns its offset.
func (w *tableWriter) add(symbols []syntax.Symbol, parts []part) (offset int) {
	w.symbols, w.docs, w.places = w.symbols[:0], w.docs[:0], w.places[:0]
	for _, s := range symbols {
		w.one, w.places = w.one[:0], append(w.places, len(w.symbols))
		encodeSymbol(&w.one, s)
		w.symbols.bytes(w.one)
	}
	w.docs.numbers(len(parts))
	for _, p := range parts {
		if p.symbol >= 0 {
			w.docs.numbers(p.length, w.places[p.symbol]+1)
		} else {
			w.docs.numbers(p.length, 0, p.start, p.end)
		}
	}
	offset = len(w.data)
	w.data.bytes(w.symbols)
	for i, s := range symbols {
		w.names = append(w.names, nameKey(s.Name, len(w.data)-len(w.symbols)+w.places[i]))
	}
	w.data.bytes(w.docs)
	return offset
}

func (w *tableWriter) write(dir string) error {
	namesAt := len(w.data)
	slices.Sort(w.names)
	for _, key := range w.names {
		w.data.fixed(key)
	}
	w.data.fixed(uint64(namesAt))
	data := w.data
	w.data, w.names = w.data[:0], w.names[:0]
	f, err := os.OpenFile(filepath.Join(dir, tableName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Sync(), f.Close())
}
