package index

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"darn/index/syntax"
	"darn/index/terms"
)

// Match is a line of an indexed file.
type Match struct {
	Path      string
	Line      int
	Text      string        // masked; a long line is cut down to the part that matched
	Enclosing syntax.Symbol // the innermost definition around it, if any
}

// Grep returns the first lines that match, by path and line, or all of them
// if limit is not positive. The filter's Kind applies to the enclosing symbol.
func (x *Index) Grep(ctx context.Context, pattern *regexp.Regexp, filter Filter, limit int) ([]Match, error) {
	s := scan{Index: x, filter: filter, limit: limit, required: requiredLiterals(pattern.String())}
	s.locate = func(line []byte) int {
		if place := pattern.FindIndex(line); place != nil {
			return place[0]
		}
		return -1
	}
	return s.run(ctx, x.filesMatching(filter))
}

// References returns the lines that have name as a whole identifier, its
// definitions and comments included. Of "Index.Close" it looks for "Close".
func (x *Index) References(ctx context.Context, name string) ([]Match, error) {
	name = name[strings.LastIndexAny(name, ".:")+1:]
	if name == "" {
		return nil, nil
	}
	files, err := x.filesThatMayHold(name)
	if err != nil {
		return nil, err
	}
	s := scan{Index: x, required: literals{texts: []string{name}}}
	s.locate = func(line []byte) int { return indexWord(line, []byte(name)) }
	return s.run(ctx, files)
}

// filesThatMayHold goes by the rarest of the name's terms, if it has any.
func (x *Index) filesThatMayHold(name string) (files []int, err error) {
	rarest, fewest := "", 0
	terms.Each([]byte(name), func(term []byte) {
		if docs := x.Frequency(Body, string(term)); rarest == "" || docs < fewest {
			rarest, fewest = string(term), docs
		}
	})
	for file, e := range x.indexed {
		if rarest == "" || e.outlined {
			files = append(files, file)
		}
	}
	err = x.Postings(Body, rarest, func(file, _, _ int) { files = append(files, file) })
	slices.Sort(files)
	return slices.Compact(files), err
}

// scan is a search through the text of files, a line at a time.
type scan struct {
	*Index
	required literals
	locate   func(line []byte) int // where the line matches, or -1
	filter   Filter
	limit    int
}

func (s *scan) run(ctx context.Context, files []int) ([]Match, error) {
	perFile := make([][]Match, len(files))
	var total atomic.Int64
	// Files are drawn in order and each is finished, so stopping early still gives the first matches.
	enough := func() bool { return s.limit > 0 && total.Load() >= int64(s.limit) }
	err := inParallel(ctx, len(files), workerCount(len(files)/8), func(next func() (int, bool)) error {
		reader, finder := sourceReader{root: s.ws.Root()}, finder{literals: s.required}
		for !enough() {
			n, ok := next()
			if !ok {
				break
			}
			text, _, skipped := reader.read(s.files[files[n]].Path)
			if skipped == notSkipped && finder.start(text) {
				perFile[n] = s.file(files[n], text, &finder)
				total.Add(int64(len(perFile[n])))
			}
		}
		return nil
	})
	matches := slices.Concat(perFile...)
	if s.limit > 0 && len(matches) > s.limit {
		matches = matches[:s.limit]
	}
	return matches, err
}

// file matches the masked text, or a secret could be guessed letter by letter.
func (s *scan) file(file int, text []byte, finder *finder) (matches []Match) {
	text = s.ws.Secrets().MaskBytes(text)
	finder.start(text)
	var around *enclosing
	number, counted := 1, 0
	for from := 0; from < len(text) && (s.limit <= 0 || len(matches) < s.limit); {
		at := finder.next(from)
		if at < 0 {
			break
		}
		start := from + bytes.LastIndexByte(text[from:at], '\n') + 1
		line, _, _ := bytes.Cut(text[start:], []byte("\n"))
		from = start + len(line) + 1
		if at = s.locate(line); at < 0 {
			continue
		}
		if around == nil {
			around = &enclosing{ahead: slices.Collect(s.record(file).symbols)}
		}
		number, counted = number+bytes.Count(text[counted:start], []byte("\n")), start
		if symbol := around.at(number); s.filter.MatchesKind(symbol) {
			matches = append(matches, Match{Path: s.files[file].Path, Line: number, Text: excerpt(line, at), Enclosing: symbol})
		}
	}
	return matches
}

// enclosing finds the innermost symbol around each of a rising series of lines.
type enclosing struct{ ahead, open []syntax.Symbol }

func (e *enclosing) at(line int) syntax.Symbol {
	for ; len(e.ahead) > 0 && e.ahead[0].DocLine <= line; e.ahead = e.ahead[1:] {
		e.open = append(e.open, e.ahead[0])
	}
	for ; len(e.open) > 0; e.open = e.open[:len(e.open)-1] {
		if last := e.open[len(e.open)-1]; last.EndLine >= line {
			return last
		}
	}
	return syntax.Symbol{}
}

func excerpt(line []byte, at int) string {
	const size, lead = 400, 100
	if len(line) <= size {
		return string(line)
	}
	start := max(0, at-lead)
	end := min(len(line), start+size)
	text := strings.ToValidUTF8(string(line[start:end]), "")
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}

// indexWord returns where word first stands in line as a whole identifier, or -1.
func indexWord(line, word []byte) int {
	for from := 0; ; from++ {
		i := bytes.Index(line[from:], word)
		if i < 0 {
			return -1
		}
		from += i
		before, _ := utf8.DecodeLastRune(line[:from])
		after, _ := utf8.DecodeRune(line[from+len(word):])
		if !terms.IsWordRune(before) && !terms.IsWordRune(after) {
			return from
		}
	}
}
