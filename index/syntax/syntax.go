// Package syntax reads source files with tree-sitter: it lists what a file
// defines, and where its syntax is broken. It touches no file itself.
package syntax

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Symbol is one definition. Lines count from 1 and are inclusive.
type Symbol struct {
	Name   string // bare, such as "Close"; for a route, "GET /users/{id}"
	Parent string // what it is a member of, dotted when nested; "" at the top level
	Kind   string // function, method, class, type, interface, constant, variable, route...

	// The range includes decorators, attributes and export, but not the comments above.
	StartLine, EndLine int
	DocLine            int    // first line of the comments directly above, else StartLine
	Signature          string // one line of bounded length
}

// Qualified is the name with its parent, as in "Index.Close".
func (s Symbol) Qualified() string {
	if s.Parent == "" {
		return s.Name
	}
	return s.Parent + "." + s.Name
}

// Kinds are the values of Symbol.Kind.
const Kinds = "function method prototype class interface type module constant variable property macro test " +
	"route component heading table view index sequence trigger"

// Symbols lists a file's definitions in source order, outer before inner, and
// nothing for a file in no known language. It is safe for concurrent use.
// An error means that the file is over a limit and is best treated as plain text.
func Symbols(path string, src []byte) ([]Symbol, error) {
	lang := languageOf(path)
	if lang == nil {
		return nil, nil
	}
	f := newFile(path, lang, src)
	if err := f.read(lang.skim); err != nil {
		return nil, err
	}
	return f.symbols(), nil
}

// FirstDocLine is DocLine, or the start of a /** comment */ that one empty line
// parts from the definition, as some projects write them. lines are the file's.
func (s Symbol) FirstDocLine(lines []string) int {
	line := func(n int) string { return strings.TrimSpace(lines[n-1]) }
	if s.DocLine < 4 || s.DocLine != s.StartLine || s.StartLine > len(lines) || line(s.DocLine-1) != "" || !strings.HasSuffix(line(s.DocLine-2), "*/") {
		return s.DocLine
	}
	first := s.DocLine - 2
	for first > 1 && strings.HasPrefix(line(first), "*") {
		first--
	}
	if first == 1 || !strings.HasPrefix(line(first), "/**") { // the first comment is about the file
		return s.DocLine
	}
	return first
}

// file is one source file while its definitions are collected.
type file struct {
	path     string
	lang     *language
	src      []byte
	deadline time.Time
	found    []definition
	routed   bool // its text suggests routes
}

// definition is a symbol whose place is still in bytes of the source.
type definition struct {
	name, parent, kind string
	span
	nameAt    int
	signature string
}

// span is the bytes from start up to, but not including, end.
type span struct{ start, end int }

func newFile(path string, lang *language, src []byte) *file {
	return &file{path: path, lang: lang, src: src, deadline: time.Now().Add(maxParseTime)}
}

func (f *file) read(skim func([]byte) *excerpt) error {
	if f.lang.grammar != nil {
		if err := f.readCode(f.lang.codeOf(f.src), skim); err != nil {
			return err
		}
	}
	if f.lang.finish != nil {
		f.lang.finish(f)
	}
	return nil
}

// readCode takes the short cut of parsing an excerpt, unless that lacks
// something. Routes stand in the bodies that it leaves out.
func (f *file) readCode(code []byte, skim func([]byte) *excerpt) error {
	f.routed = f.lang.routes != nil && len(code) <= maxParseBytes && f.lang.routes.suggested(code)
	if skim != nil && !f.routed {
		if complete, err := f.collect(skim(code)); complete || err != nil {
			return err
		}
	}
	_, err := f.collect(wholeFile(code))
	return err
}

// collect parses an excerpt for its definitions, and reports whether it held all that was needed.
func (f *file) collect(e *excerpt) (complete bool, err error) {
	if e == nil {
		return false, nil
	}
	tree, err := parse(f.path, f.lang, e.text, f.deadline)
	if err != nil {
		return false, err
	}
	defer tree.Close()
	f.found = f.found[:0]
	w := &walker{file: f, excerpt: e, query: f.lang.compiledQuery(), broken: tree.Root().HasError()}
	w.visitChildren(tree.Root(), scope{})
	if w.broken {
		w.recoverFrom(tree.Root())
	}
	if f.routed {
		w.addRoutes(tree.Root())
	}
	return !w.missed, nil
}

func (f *file) symbols() []Symbol {
	if len(f.found) == 0 {
		return nil
	}
	slices.SortStableFunc(f.found, func(a, b definition) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	symbols := make([]Symbol, len(f.found))
	lines := lineCounter{src: f.src}
	for i, d := range f.found {
		start := lines.at(d.start)
		symbols[i] = Symbol{
			Name: d.name, Parent: d.parent, Kind: d.kind, Signature: d.signature,
			StartLine: start,
			EndLine:   start + countLines(trimEnd(f.src[d.start:d.end])),
			DocLine:   start - commentLinesAbove(f.src, d.start, f.lang.comment),
		}
	}
	// C's "typedef struct node {...} node" defines one thing twice.
	return slices.CompactFunc(symbols, func(a, b Symbol) bool {
		return a.Name == b.Name && a.Parent == b.Parent && a.StartLine == b.StartLine && a.EndLine == b.EndLine
	})
}
