package workspace

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"darn/workspace/secret"
)

func wide(text string, order byteOrder) string { return string(appendUTF16(nil, "\ufeff"+text, order)) }

func TestAnEditChangesOnlyItsOwnBytes(t *testing.T) {
	for name, c := range map[string]struct{ raw, old, text, want string }{
		"CRLF":                      {"one\r\ntwo\r\n", "two", "2\n3", "one\r\n2\r\n3\r\n"},
		"LF given CRLF":             {"one\ntwo\n", "two\n", "2\r\n3\r\n", "one\n2\n3\n"},
		"mixed line ends":           {"a\r\nb\nc\r\nd\n", "b\nc", "B\nC", "a\r\nB\nC\r\nd\n"},
		"insertion at the top":      {"a\r\n", "a", "z\na", "z\r\na\r\n"},
		"classic Mac":               {"a\rb\rc\r", "b", "B\nB", "a\rB\rB\rc\r"},
		"lone CR kept":              {"a\rb\nc\n", "c", "C", "a\rb\nC\n"},
		"lone CR not repeated":      {"a\rb\nc\n", "a\rb\nc", "ab\nC", "a\rb\nC\n"},
		"doubled CR":                {"a\r\r\nb\r\n", "b", "B", "a\r\r\nB\r\n"},
		"no final newline":          {"a\nb", "b", "B\n", "a\nB"},
		"appended after none":       {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"final newline dropped":     {"a\nb\n", "b\n", "B", "a\nB\n"},
		"only final newline added":  {"a\r\nb", "b", "b\n", "a\r\nb\r\n"},
		"emptied":                   {"a\n", "a\n", "", ""},
		"filled":                    {"", "", "a\n", "a\n"},
		"BOM":                       {"\ufeffa\nb\n", "a", "A", "\ufeffA\nb\n"},
		"Latin-1 on another line":   {"// caf\xe9\nint n=1;\n", "n=1", "n=2", "// caf\xe9\nint n=2;\n"},
		"Latin-1 on the same line":  {"n=1; // caf\xe9 \x81\n", "n=1", "n=2", "n=2; // caf\xe9 \x81\n"},
		"Latin-1 given a new one":   {"caf\xe9\n", "café", "café\nüber €", "caf\xe9\n\xfcber \x80\n"},
		"Shift JIS":                 {"n=1 // \x93\xfa\x96\x7b\x8c\xea\n", "n=1", "n=2", "n=2 // \x93\xfa\x96\x7b\x8c\xea\n"},
		"UTF-8 with a stray byte":   {"é=1 \xe9 é\n", "=1", "=2 ✓", "é=2 ✓ \xe9 é\n"},
		"UTF-16, little-endian":     {wide("a\r\n😀 b\r\n", binary.LittleEndian), "b", "é\nc", wide("a\r\n😀 é\r\nc\r\n", binary.LittleEndian)},
		"UTF-16, big-endian":        {wide("a\nb", binary.BigEndian), "a", "A", wide("A\nb", binary.BigEndian)},
		"tabs and trailing spaces":  {"\ta  \n\tb\n", "b", "B", "\ta  \n\tB\n"},
		"form feed and U+2028 stay": {"a\f\u2028b\nc\n", "c", "C", "a\f\u2028b\nC\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "f", c.raw)
			tx := p.start()
			noError(t, tx.Apply(p.edit("f", c.old, c.text)))
			p.want("f", c.want)
			noError(t, tx.Rollback())
			p.want("f", c.raw)
		})
	}
}

func TestTextThatTheFileCannotHoldIsRefused(t *testing.T) {
	p := newProject(t, "f", "caf\xe9\n")
	tx := p.start()
	for text, reason := range map[string]string{"日本": "cannot hold '日'", "a\x00": "binary", "\xff": "binary"} {
		if err := tx.Apply(p.edit("f", "caf", text)); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("writing %q: got %v, want %q", text, err, reason)
		}
	}
	p.want("f", "caf\xe9\n")
}

func fileOf(raw string) (*File, bool) {
	view, ok := View([]byte(raw))
	return &File{Text: string(view), view: string(view), raw: []byte(raw)}, ok
}

// Each line here is unique, so there is one right answer, built without encode.
func TestRandomEditsChangeNoByteOutsideTheirTarget(t *testing.T) {
	masker := secret.Load("", nil, nil)
	for seed := range uint64(5000) {
		r := rand.New(rand.NewPCG(seed, 1))
		fillers := pick(r, []string{"", " ", "\t"}, []string{"é", "✓", "a\rb"}, []string{"\xe9", "\x81\xfe"}, []string{"é✓", "✓é\xe9"})
		ends := pick(r, []string{"\n"}, []string{"\r\n"}, []string{"\n", "\r\n"})
		lines := make([]string, 2+r.IntN(12))
		for i := range lines {
			lines[i] = pick(r, fillers...) + string(rune('A'+i)) + pick(r, fillers...) + pick(r, ends...)
		}
		if last := len(lines) - 1; r.IntN(3) == 0 {
			lines[last] = strings.TrimRight(lines[last], "\r\n")
		}
		store := func(text string) string { return text }
		if utf8.ValidString(strings.Join(lines, "")) {
			store = pick(r, store, func(text string) string { return "\ufeff" + text }, func(text string) string { return wide(text, binary.BigEndian) })
		}
		file, _ := fileOf(store(strings.Join(lines, "")))
		view := splitLines(file.Text)
		for range 1 + r.IntN(3) {
			i := r.IntN(len(lines))
			if mark := string(rune('A' + i)); r.IntN(2) == 0 {
				view[i], lines[i] = strings.Replace(view[i], mark, mark+"!", 1), strings.Replace(lines[i], mark, mark+"!", 1)
			} else if len(ends) == 1 && i < len(lines)-1 && !strings.Contains(strings.Join(lines, ""), "\xe9") {
				added := strings.Repeat("new"+mark+"\n", r.IntN(3))
				view[i], lines[i] = added, strings.ReplaceAll(added, "\n", ends[0])
			}
		}
		got, err := file.encode(strings.Join(view, ""), masker)
		if want := store(strings.Join(lines, "")); err != nil || string(got) != want {
			t.Fatalf("seed %d: %q became %q, %v; want %q", seed, file.raw, got, err, want)
		}
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func FuzzEncode(f *testing.F) {
	f.Add("a\r\nb\xe9\r", "a\nb\n")
	f.Add(wide("a\r\r\nb", binary.LittleEndian), "\ufeffb\n\n")
	masker := secret.Load("", nil, nil)
	f.Fuzz(func(t *testing.T, raw, text string) {
		file, ok := fileOf(raw)
		if !ok {
			return
		}
		if !utf8.ValidString(file.Text) {
			t.Fatalf("the view of %q is not UTF-8", raw)
		}
		_, _ = file.encode(text, masker) // may refuse, must not panic
		if file.Text == "" {
			return
		}
		// A new first line leaves all of the old bytes at the end.
		got, err := file.encode("\x01\n"+file.Text, masker)
		enc, _, _ := decode(file.raw)
		if !strings.Contains(raw, "\x01") && (err != nil || !strings.HasPrefix(string(got), enc.bom) || !strings.HasSuffix(string(got), raw[len(enc.bom):])) {
			t.Fatalf("%q became %q, %v", raw, got, err)
		}
	})
}

func TestDiffLinesRebuildsTheNewText(t *testing.T) {
	if got, want := DiffLines("a\nb\nc\n", "a\nB\nc\nd\n"), []Hunk{{LineRange{2, 1}, LineRange{2, 1}}, {LineRange{4, 0}, LineRange{4, 1}}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 2))
		before, after := randomText(r), randomText(r)
		lines := splitLines(before)
		for _, hunk := range slices.Backward(DiffLines(before, after)) {
			from, to := hunk.Old.From(), hunk.Old.To()
			newFrom, newTo := hunk.New.From(), hunk.New.To()
			lines = slices.Replace(lines, from, to, splitLines(after)[newFrom:newTo]...)
		}
		if got := strings.Join(lines, ""); got != after {
			t.Fatalf("seed %d: %q to %q gave %q", seed, before, after, got)
		}
	}
}

func randomText(r *rand.Rand) string {
	var text strings.Builder
	end := pick(r, "\n", "\n", "\r\n")
	for range r.IntN(25) {
		text.WriteString(pick(r, "a", "b", "c", "d", "e", "", "}", "-- x", "++ y", "\\ z", "caf\xe9", "é", "\tq ") + end)
	}
	return text.String() + pick(r, "", "", "last")
}
