package workspace

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// View decodes a file's bytes to valid UTF-8 with LF line ends and no
// byte-order mark, without masking. Plain UTF-8 with LF is not copied.
// ok is false for binary data.
func View(raw []byte) (text []byte, ok bool) {
	_, text, ok = decode(raw)
	if !ok || bytes.IndexByte(text, '\r') < 0 {
		return text, ok
	}
	if endsLinesWithCR(text) {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), true
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), true
}

// endsLinesWithCR spots classic Mac text. In any other file a lone CR is an
// ordinary character, as it is to compilers and git.
func endsLinesWithCR(text []byte) bool {
	return bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0
}

// encoding is how a file spells its characters.
type encoding struct {
	bom        string
	utf16      byteOrder // nil unless UTF-16
	singleByte bool      // each byte is shown as one Windows-1252 character
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// decode returns raw as UTF-8 with its line ends untouched.
func decode(raw []byte) (enc encoding, text []byte, ok bool) {
	switch {
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		enc = encoding{bom: "\xff\xfe", utf16: binary.LittleEndian}
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		enc = encoding{bom: "\xfe\xff", utf16: binary.BigEndian}
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		enc = encoding{bom: "\xef\xbb\xbf"}
	}
	text = raw[len(enc.bom):]
	if enc.utf16 != nil {
		text, ok = decodeUTF16(text, enc)
		return enc, text, ok && bytes.IndexByte(text, 0) < 0
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return enc, nil, false
	}
	if utf8.Valid(text) {
		return enc, text, true
	}
	enc.singleByte = enc.bom == "" && !mostlyUTF8(text)
	return enc, enc.decodeBytes(text), true
}

// decodeUTF16 accepts only what encodes back to the same bytes.
func decodeUTF16(raw []byte, enc encoding) ([]byte, bool) {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = enc.utf16.Uint16(raw[2*i:])
	}
	text := string(utf16.Decode(units))
	return []byte(text), bytes.Equal(appendUTF16(nil, text, enc.utf16), raw)
}

func appendUTF16(out []byte, text string, order byteOrder) []byte {
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return out
}

// mostlyUTF8 tells UTF-8 with a few stray bytes from a legacy encoding.
func mostlyUTF8(raw []byte) bool {
	balance := 0
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
		raw = raw[size:]
	}
	return balance >= 0
}

// decodeBytes shows each byte that is not part of a character as one of its own.
func (e encoding) decodeBytes(raw []byte) []byte {
	text := make([]byte, 0, len(raw)+len(raw)/8)
	for len(raw) > 0 {
		r, size := e.decodeRune(raw)
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return text
}

func (e encoding) decodeRune(raw []byte) (r rune, size int) {
	if r, size = utf8.DecodeRune(raw); size > 1 && !e.singleByte || raw[0] < utf8.RuneSelf {
		return r, size
	}
	if r = charmap.Windows1252.DecodeByte(raw[0]); r == utf8.RuneError {
		r = rune(raw[0]) // the five bytes that Windows-1252 leaves out
	}
	return r, 1
}
