package setup

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
)

const (
	preTokenizerKey = "tokenizer.ggml.pre"
	maxHeaderSize   = 256 << 20

	typeUint32 = 4
	typeString = 8
	typeArray  = 9
)

// scalarSizes are the bytes of each GGUF type; strings and arrays have none fixed.
var scalarSizes = [...]uint64{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8}

// A gguf is a model file, with its header in memory so that it can be changed. The
// tensors' offsets count from the end of the header's padding, so they stay right.
type gguf struct {
	header    []byte
	alignment int
	strings   map[string]ggufString
	tensors   *io.SectionReader
}

type ggufString struct {
	text string
	at   int // in the header, where its length is
}

type readSeekerAt interface {
	io.ReadSeeker
	io.ReaderAt
}

func readGGUF(file readSeekerAt) (*gguf, error) {
	r := &headerReader{from: bufio.NewReader(file)}
	if string(r.take(4)) != "GGUF" || r.uint32() < 2 {
		return nil, errors.New("it does not begin as one")
	}
	g := &gguf{alignment: 32, strings: map[string]ggufString{}}
	tensors, values := r.uint64(), r.uint64()
	for ; values > 0 && r.err == nil; values-- {
		switch key, kind := r.string(), r.uint32(); {
		case kind == typeString:
			at := len(r.read)
			g.strings[key] = ggufString{r.string(), at}
		case kind == typeUint32 && key == "general.alignment":
			g.alignment = int(min(max(r.uint32(), 1), math.MaxUint16+1))
		case kind == typeArray:
			r.skip(r.uint32(), r.uint64())
		default:
			r.skip(kind, 1)
		}
	}
	var lastOffset uint64
	for ; tensors > 0 && r.err == nil; tensors-- {
		r.string()
		r.take(8*uint64(r.uint32()) + 4) // its shape and type
		lastOffset = max(lastOffset, r.uint64())
	}
	if r.err != nil {
		return nil, r.err
	}
	g.header = r.read
	size, err := file.Seek(0, io.SeekEnd)
	start := int64(len(g.header) + g.padding())
	if err == nil && (size < start || lastOffset >= uint64(size-start)) {
		err = io.ErrUnexpectedEOF
	}
	g.tensors = io.NewSectionReader(file, start, size-start)
	return g, err
}

// setString changes a value that the header has. It moves those after it, so it works once.
func (g *gguf) setString(key, text string) {
	old, ok := g.strings[key]
	if !ok {
		return
	}
	encoded := append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
	g.header = slices.Replace(g.header, old.at, old.at+8+len(old.text), encoded...)
}

func (g *gguf) padding() int { return (g.alignment - len(g.header)%g.alignment) % g.alignment }

func (g *gguf) size() int64 { return int64(len(g.header)+g.padding()) + g.tensors.Size() }

// content reads the whole file as it now is.
func (g *gguf) content() io.Reader {
	return io.MultiReader(bytes.NewReader(g.header), bytes.NewReader(make([]byte, g.padding())), io.NewSectionReader(g.tensors, 0, g.tensors.Size()))
}

// A headerReader keeps what it reads. After an error it gives zeros.
type headerReader struct {
	from io.Reader
	read []byte
	err  error
}

func (r *headerReader) take(n uint64) []byte {
	if r.err == nil && n > uint64(maxHeaderSize-len(r.read)) {
		r.err = errors.New("its header is too large")
	}
	start := len(r.read)
	for r.err == nil && n > 0 { // in steps, since a damaged length may be huge
		step := int(min(n, 1<<16))
		r.read = append(r.read, make([]byte, step)...)
		_, r.err = io.ReadFull(r.from, r.read[len(r.read)-step:])
		n -= uint64(step)
	}
	if r.err != nil {
		return make([]byte, 8)
	}
	return r.read[start:]
}

func (r *headerReader) uint32() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }
func (r *headerReader) uint64() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }
func (r *headerReader) string() string { return string(r.take(r.uint64())) }

func (r *headerReader) skip(kind uint32, count uint64) {
	switch {
	case kind == typeString:
		for ; count > 0 && r.err == nil; count-- {
			r.take(r.uint64())
		}
	case int(kind) < len(scalarSizes) && scalarSizes[kind] > 0:
		r.take(scalarSizes[kind] * min(count, maxHeaderSize))
	case r.err == nil:
		r.err = errors.New("its header has a value of an unknown type")
	}
}
