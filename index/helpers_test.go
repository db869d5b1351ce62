package index

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"darn/index/terms"
	"darn/workspace"
)

// project is a workspace under test.
type project struct {
	*testing.T
	dir string
}

// newProject takes pairs of path and text.
func newProject(t *testing.T, files ...string) project {
	p := project{t, t.TempDir()}
	for pair := range slices.Chunk(files, 2) {
		p.put(pair[0], pair[1])
	}
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) put(name, text string) {
	p.Helper()
	p.must(errors.Join(os.MkdirAll(filepath.Dir(p.path(name)), 0o755), os.WriteFile(p.path(name), []byte(text), 0o644)))
}

func (p project) workspace() *workspace.Workspace {
	p.Helper()
	ws, err := workspace.Open(p.dir)
	p.must(err)
	return ws
}

func (p project) open() *Index { p.Helper(); return p.openWith(Options{}) }

func (p project) openWith(opts Options) *Index {
	p.Helper()
	x, err := Open(p.Context(), p.workspace(), opts)
	p.must(err)
	p.Cleanup(func() { p.must(x.Close()) })
	return x
}

// stateFiles lists the stored index's files, less its lock.
func (p project) stateFiles() (files []string) {
	p.must(filepath.WalkDir(p.path(".darn/index"), func(name string, item fs.DirEntry, err error) error {
		if err == nil && !item.IsDir() && item.Name() != lockName {
			files = append(files, name)
		}
		return err
	}))
	return files
}

func (p project) names(x *Index) string {
	p.Helper()
	symbols, err := x.Symbols(Filter{})
	p.must(err)
	var names []string
	for _, s := range symbols {
		names = append(names, s.Name)
	}
	return strings.Join(names, " ")
}

func (p project) equal(got, want any) {
	p.Helper()
	if g, w := fmt.Sprint(got), fmt.Sprint(want); g != w {
		p.Errorf("got  %s\nwant %s", g, w)
	}
}

// dump spells out all that an index says, given the words that it may know.
func (p project) dump(x *Index, words ...string) string {
	p.Helper()
	var out strings.Builder
	fmt.Fprintln(&out, x.Totals(), x.Skipped(), x.Unparsed())
	for file, f := range x.Files() {
		fmt.Fprintln(&out, f, x.Docs(file))
	}
	symbols, err := x.Symbols(Filter{})
	p.must(err)
	fmt.Fprintln(&out, symbols)
	known := map[string]bool{}
	for _, word := range words {
		exact, err := x.Symbols(Filter{Name: word, Exact: true})
		p.must(err)
		p.equal(exact, slices.DeleteFunc(slices.Clone(symbols), func(s Symbol) bool { return s.Name != word }))
		terms.Each([]byte(word), func(term []byte) { known[string(term)] = true })
	}
	for _, term := range slices.Sorted(maps.Keys(known)) {
		for field := range fieldCount {
			var postings []string
			p.must(x.Postings(field, term, func(file, doc, count int) {
				postings = append(postings, fmt.Sprint(file, doc, count))
			}))
			p.equal(x.Frequency(field, term), len(postings))
			slices.Sort(postings)
			fmt.Fprintln(&out, field, term, postings)
		}
	}
	return out.String()
}
