package index

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
)

const shapes = `import math

LIMIT = 3

class Circle:
    unit = "metre"

    # Radius squared.
    def area(self):
        if self.radius:
            return math.pi * self.radius ** LIMIT

def area_of(shape):
    return shape.area()
`

func TestDocumentsAreDefinitionsAndRemainders(t *testing.T) {
	p := newProject(t, "notes.txt", strings.Repeat("radius\n", 70), "shapes.py", shapes, "z.pb.go", "package z\n")
	x := p.open()
	var got []string
	for file, f := range x.Files() {
		length := 0
		for _, doc := range x.Docs(file) {
			got = append(got, fmt.Sprint(doc.Symbol.Name, ":", doc.Symbol.StartLine, "-", doc.Symbol.EndLine))
			length += doc.Length
		}
		p.equal(length, f.Length)
		got = append(got, fmt.Sprint(f.Lines, f.Branches, f.Generated))
	}
	p.equal(got, "[:1-60 :61-70 70 0 false :1-14 Circle:5-11 area:9-11 area_of:13-14 14 1 false :1-1 1 0 true]")
	postings := func(field Field, term string) (list [][3]int) {
		p.must(x.Postings(field, term, func(file, doc, count int) { list = append(list, [3]int{file, doc, count}) }))
		return list
	}
	p.equal(postings(Body, "math"), "[[1 0 1] [1 2 1]]")
	p.equal(postings(Body, "area"), "[[1 2 1] [1 3 2]]")
	p.equal(postings(Name, "area"), "[[1 2 1] [1 3 1]]")
}

func TestSymbolFilters(t *testing.T) {
	p := newProject(t, "geo/shapes.py", shapes, "geometry/area.go", "package a\nfunc area() {}\n")
	x := p.open()
	for filter, want := range map[Filter]string{
		{Name: "AREA"}:                     "area area_of area",
		{Name: "area", Exact: true}:        "area area",
		{Name: "Area", Exact: true}:        "",
		{Name: "Circle.area", Exact: true}: "area",
		{Name: "ircle.area", Exact: true}:  "",
		{Name: "circle.ar"}:                "area",
		{Kind: "Class"}:                    "Circle",
		{Name: "area", Path: "./geo/"}:     "area area_of",
		{Path: "*.go"}:                     "area",
		{Path: "geom*"}:                    "area",
		{Name: "area", Language: "py"}:     "area area_of",
		{Language: "Go"}:                   "area",
	} {
		symbols, err := x.Symbols(filter)
		p.must(err)
		var names []string
		for _, s := range symbols {
			names = append(names, s.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%+v gave %q, want %q", filter, got, want)
		}
	}
}

func TestReferencesAreWholeIdentifiers(t *testing.T) {
	p := newProject(t, "shapes.py", shapes, "b.go", "package b\r\n\r\nvar x, xx = areas, éarea\r\nvar y = x\r\n")
	x := p.open()
	for name, want := range map[string]string{
		"area":        "[shapes.py:9 area shapes.py:14 area_of]",
		"Circle.area": "[shapes.py:9 area shapes.py:14 area_of]",
		"math":        "[shapes.py:1  shapes.py:11 area]",
		"y":           "[b.go:4 y]", // too short to be a term
		"Area":        "[]",
	} {
		matches, err := x.References(t.Context(), name)
		p.must(err)
		var got []string
		for _, m := range matches {
			got = append(got, fmt.Sprint(m.Path, ":", m.Line), m.Enclosing.Name)
		}
		p.equal(got, want)
	}
}

func TestGrepAgreesWithMatchingEveryLine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(most int, pieces ...string) (s string) {
		for range 1 + random.IntN(most) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	p := newProject(t)
	var texts []string
	for n := range 20 {
		texts = append(texts, draw(40, "ab", "AB", "k", "s", "\u212a", "\u017f", "é", "É", " ", "\n", "\n", "c"))
		p.put(fmt.Sprintf("f%02d.txt", n), texts[n])
	}
	x := p.open()
	for range 1500 {
		pattern, err := regexp.Compile(draw(5, "ab", "B", "k", "S", "é", "c", "(?i)", "(?i:ab)", "|", "(ab|c)", "(k|)", "*", "+", "?", "{2}", "{0,1}", ".", "^", "$", `\b`, `\n`, `\s`, "[ak]"))
		if err != nil {
			continue
		}
		var want []Match
		limit := random.IntN(2) * 7
		for n, text := range texts {
			for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
				if pattern.MatchString(line) && (limit == 0 || len(want) < limit) {
					want = append(want, Match{Path: fmt.Sprintf("f%02d.txt", n), Line: i + 1, Text: line})
				}
			}
		}
		got, err := x.Grep(t.Context(), pattern, Filter{}, limit)
		p.must(err)
		if p.equal(got, want); t.Failed() {
			t.Fatalf("pattern %s, limit %d", pattern, limit)
		}
	}
}

func TestGrepShowsThePartOfALongLineThatMatched(t *testing.T) {
	p := newProject(t, "a.txt", strings.Repeat("é", 1000)+" needle "+strings.Repeat("é", 1000))
	matches, err := p.open().Grep(t.Context(), regexp.MustCompile("needle"), Filter{}, 0)
	p.must(err)
	if len(matches) != 1 || !regexp.MustCompile(`^…é{9,99} needle é{9,200}…$`).MatchString(matches[0].Text) {
		t.Errorf("got %v", matches)
	}
}

func withChecksum(body string) string {
	var w encoder
	w.fixed(xxhash.Sum64String(body))
	return string(w) + body
}

func FuzzManifest(f *testing.F) {
	m := manifest{shards: []shardInfo{{id: 7, seal: 8, weight: 9}}, entries: []entry{{File: File{Path: "a.go"}, shard: 7, docs: 300}}}
	f.Add(string(m.encode()[8:]))
	f.Fuzz(func(t *testing.T, body string) {
		first := decodeManifest(withChecksum(body))
		second := decodeManifest(string(first.encode()))
		if fmt.Sprint(first.shards, first.entries) != fmt.Sprint(second.shards, second.entries) {
			t.Errorf("%v came back as %v", first, second)
		}
	})
}
