package index

import "encoding/binary"

// encoder and decoder are the binary form of the manifest and the symbol
// tables. Both are read on every search, where reflection would cost more than
// the search itself.
type encoder []byte

func (w *encoder) fixed(n uint64) { *w = binary.LittleEndian.AppendUint64(*w, n) }

func (w *encoder) numbers(list ...int) {
	for _, n := range list {
		*w = binary.AppendUvarint(*w, uint64(n))
	}
}

func (w *encoder) text(s string) {
	w.numbers(len(s))
	*w = append(*w, s...)
}

func (w *encoder) bytes(b []byte) {
	w.numbers(len(b))
	*w = append(*w, b...)
}

// decoder reads from a string, so that the texts in it need no copies. Past
// the end it gives zeros, and remembers.
type decoder struct {
	data   string
	failed bool
}

func (r *decoder) fixed() uint64 {
	var b [8]byte
	copy(b[:], r.take(8))
	return binary.LittleEndian.Uint64(b[:])
}

func (r *decoder) number() int {
	n := 0
	for i := 0; i < len(r.data) && i < 5; i++ {
		n |= int(r.data[i]&0x7f) << (7 * i)
		if r.data[i] < 0x80 {
			r.data = r.data[i+1:]
			return n
		}
	}
	r.data, r.failed = "", true
	return 0
}

func (r *decoder) text() string { return r.take(r.number()) }

func (r *decoder) take(n int) (s string) {
	if n > len(r.data) {
		r.data, r.failed = "", true
		return ""
	}
	s, r.data = r.data[:n], r.data[n:]
	return s
}
