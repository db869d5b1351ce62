package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"darn/workspace/secret"
)

// line is one line of a file. Its bytes are the file's own, or UTF-8 for a
// UTF-16 file, which is converted as a whole.
type line struct{ body, end string }

// encode returns the bytes of the file whose view is text. Unchanged lines
// keep their bytes, and changed ones take the file's encoding and line ends.
func (f *File) encode(text string, masker *secret.Masker) ([]byte, error) {
	if text == f.view {
		return f.raw, nil
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, errors.New("the new text holds binary data; write it with escapes")
	}
	if len(text) > MaxReadSize && len(text) > 2*len(f.view) {
		return nil, fmt.Errorf("the new text is over the limit of %d MiB", MaxReadSize>>20)
	}
	enc, body, _ := decode(f.raw)
	if enc.utf16 == nil {
		body = f.raw[len(enc.bom):]
	}
	if !strings.HasPrefix(f.view, "\ufeff") {
		text = strings.TrimPrefix(text, "\ufeff")
	}
	plain, _ := View(f.raw)
	unmasked, err := masker.Unmask(text, string(plain), f.masks)
	if err != nil {
		return nil, err
	}
	old, wanted := splitBody(string(body)), splitLines(unmasked)
	hunks := DiffLines(forMatching(string(plain)), forMatching(unmasked))
	var lines []line
	done := 0
	for _, hunk := range hunks {
		from, to := hunk.Old.From(), hunk.Old.To()
		lines, done = append(lines, old[done:from]...), to
		strays := enc.spellings(old[from:to])
		for i := range hunk.New.Count {
			number := hunk.New.Start + i
			encoded, err := enc.encodeLine(strings.TrimRight(wanted[number-1], "\r\n"), strays)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			lines = append(lines, line{encoded, lineEndNear(old, min(from+i, to-1))})
		}
	}
	lines = append(lines, old[done:]...)

	// Models add and drop the final newline by accident, so it changes only
	// when nothing else does.
	finalNewline := strings.HasSuffix(text, "\n")
	if len(hunks) > 0 && len(old) > 0 {
		finalNewline = old[len(old)-1].end != ""
	}
	return enc.join(lines, lineEndNear(old, len(old)-1), finalNewline), nil
}

// forMatching drops the carriage returns that a model cannot be expected to
// repeat, and ends the last line like the others.
func forMatching(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return strings.ReplaceAll(text, "\r", "")
}

func splitBody(body string) (lines []line) {
	separator := "\n"
	if endsLinesWithCR([]byte(body)) {
		separator = "\r"
	}
	for body != "" {
		var l line
		var found bool
		if l.body, body, found = strings.Cut(body, separator); found {
			l.end = separator
			if trimmed, isCRLF := strings.CutSuffix(l.body, "\r"); isCRLF {
				l = line{trimmed, "\r\n"}
			}
		}
		lines = append(lines, l)
	}
	return lines
}

// lineEndNear returns the line end at index i, or the nearest one.
func lineEndNear(lines []line, i int) string {
	for i = min(max(i, 0), len(lines)-1); i >= 0; i-- {
		if lines[i].end != "" {
			return lines[i].end
		}
	}
	return "\n"
}

// spellings lists, in order, how lines spell each character beyond ASCII. In
// a UTF-8 file with stray bytes, one character can have two spellings.
func (e encoding) spellings(lines []line) map[rune][]string {
	found := map[rune][]string{}
	for _, l := range lines {
		for raw := []byte(l.body); len(raw) > 0; {
			r, size := e.decodeRune(raw)
			if r >= utf8.RuneSelf {
				found[r] = append(found[r], string(raw[:size]))
			}
			raw = raw[size:]
		}
	}
	return found
}

func (e encoding) encodeLine(text string, spellings map[rune][]string) (string, error) {
	var out []byte
	for _, r := range text {
		if known := spellings[r]; len(known) > 0 {
			out, spellings[r] = append(out, known[0]...), known[1:]
		} else if !e.singleByte {
			out = utf8.AppendRune(out, r)
		} else if b, ok := charmap.Windows1252.EncodeRune(r); ok {
			out = append(out, b)
		} else if slices.Contains([]rune{0x81, 0x8d, 0x8f, 0x90, 0x9d}, r) {
			out = append(out, byte(r))
		} else {
			return "", fmt.Errorf("the file is not in UTF-8 and cannot hold %q; use ASCII or an escape", r)
		}
	}
	return string(out), nil
}

func (e encoding) join(lines []line, usualEnd string, finalNewline bool) []byte {
	var body bytes.Buffer
	for i, l := range lines {
		if i == len(lines)-1 && !finalNewline && l.body != "" {
			l.end = ""
		} else if l.end == "" {
			l.end = usualEnd
		}
		body.WriteString(l.body)
		body.WriteString(l.end)
	}
	if e.utf16 != nil {
		return appendUTF16([]byte(e.bom), body.String(), e.utf16)
	}
	return append([]byte(e.bom), body.Bytes()...)
}
