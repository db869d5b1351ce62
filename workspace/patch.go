package workspace

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/ascii85"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	contextLines   = 3
	maxBinaryPatch = 64 << 10
)

// writeHeader writes git's extended header for one file.
func writeHeader(out *strings.Builder, before, after side) {
	fmt.Fprintf(out, "diff --git %s %s\n", quoteName("a/"+before.path), quoteName("b/"+after.path))
	switch {
	case before.absent():
		fmt.Fprintf(out, "new file mode %s\n", after.gitMode())
	case after.absent():
		fmt.Fprintf(out, "deleted file mode %s\n", before.gitMode())
	case before.gitMode() != after.gitMode():
		fmt.Fprintf(out, "old mode %s\nnew mode %s\n", before.gitMode(), after.gitMode())
	}
	if before.path != after.path {
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", quoteName(before.path), quoteName(after.path))
	}
}

func (s side) gitMode() string {
	switch {
	case s.Kind == kindLink:
		return "120000"
	case s.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

func (s side) label(prefix string) string {
	if s.absent() {
		return "/dev/null"
	}
	if name := quoteName(prefix + s.path); name[0] == '"' || !strings.Contains(name, " ") {
		return name
	}
	return prefix + s.path + "\t" // marks where a name with spaces ends
}

// quoteName quotes as git does, but leaves printable Unicode readable.
func quoteName(name string) string {
	plain := func(r rune) bool { return unicode.IsPrint(r) && r != '"' && r != '\\' && r != utf8.RuneError }
	if !strings.ContainsFunc(name, func(r rune) bool { return !plain(r) }) && !strings.HasSuffix(name, " ") {
		return name
	}
	quoted := []byte{'"'}
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}

// unified returns the hunks that turn before into after, with secrets masked.
func (w *Workspace) unified(before, after []byte) string {
	hunks := DiffLines(string(before), string(after))
	// Masked together, a value that one side shows to be secret is hidden in both.
	masked := splitLines(w.Secrets().Mask(string(before) + "\n" + string(after)))
	cut := bytes.Count(before, []byte("\n")) + 1
	a, b := splitLines(strings.TrimSuffix(strings.Join(masked[:cut], ""), "\n")), masked[cut:]
	rawLines := splitLines(string(before))

	var out strings.Builder
	for len(hunks) > 0 {
		n := 1
		for n < len(hunks) && hunks[n].Old.From()-hunks[n-1].Old.To() <= 2*contextLines {
			n++
		}
		writeHunk(&out, a, b, hunks[:n], func(i int) bool { return a[i] != rawLines[i] })
		hunks = hunks[n:]
	}
	return out.String()
}

// writeHunk writes nearby changes as one hunk. Its context stops short of a
// masked line where it can, so that the patch still applies.
func writeHunk(out *strings.Builder, a, b []string, group []Hunk, masked func(int) bool) {
	first, last := group[0], group[len(group)-1]
	from, to := first.Old.From(), last.Old.To()
	lead, trail := 0, 0
	for lead < contextLines && from-lead > 0 && (!masked(from-lead-1) || from == 1) {
		lead++
	}
	for trail < contextLines && to+trail < len(a) && (!masked(to+trail) || trail == 0) {
		trail++
	}
	fmt.Fprintf(out, "@@ -%s +%s @@\n", hunkRange(from-lead, to+trail), hunkRange(first.New.From()-lead, last.New.To()+trail))
	at := from - lead
	for _, hunk := range group {
		writeLines(out, " ", a[at:hunk.Old.From()])
		writeLines(out, "-", hunk.Old.Of(a))
		writeLines(out, "+", hunk.New.Of(b))
		at = hunk.Old.To()
	}
	writeLines(out, " ", a[at:to+trail])
}

func hunkRange(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

func writeLines(out *strings.Builder, sign string, lines []string) {
	for _, line := range lines {
		out.WriteString(sign + line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// writeBinary writes git's binary patch: the whole new file, then the whole old one.
func writeBinary(out *strings.Builder, before, after side) {
	if before.Hash == after.Hash {
		return
	}
	fmt.Fprintf(out, "index %x..%x\nGIT binary patch\n", before.blobID(), after.blobID())
	for _, s := range []side{after, before} {
		var packed bytes.Buffer
		zipper := zlib.NewWriter(&packed)
		_, _ = zipper.Write(s.content) // a buffer takes everything
		_ = zipper.Close()
		fmt.Fprintf(out, "literal %d\n", len(s.content))
		for chunk := range slices.Chunk(packed.Bytes(), 52) {
			out.WriteString(base85Line(chunk))
		}
		out.WriteString("\n")
	}
}

func (s side) blobID() [sha1.Size]byte {
	if s.absent() {
		return [sha1.Size]byte{}
	}
	return sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(s.content)), s.content...))
}

// base85Line is a letter for the length, then Ascii85 in git's alphabet.
func base85Line(chunk []byte) string {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	padded := append(slices.Clone(chunk), make([]byte, -len(chunk)&3)...)
	digits := make([]byte, ascii85.MaxEncodedLen(len(padded)))
	digits = bytes.ReplaceAll(digits[:ascii85.Encode(digits, padded)], []byte("z"), []byte("!!!!!"))
	for i, digit := range digits {
		digits[i] = alphabet[digit-'!']
	}
	return string(alphabet[9+len(chunk)]) + string(digits) + "\n"
}
