package index

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/rogpeppe/go-internal/txtar"

	"darn/index/terms"
)

// An index that an earlier build stored must not be taken for a current one.
func TestFormat(t *testing.T) {
	p, digest := newProject(t), xxhash.New()
	samples, _ := filepath.Glob("syntax/testdata/*.txtar")
	queries, _ := filepath.Glob("syntax/queries/*.query")
	for _, name := range samples {
		archive, err := txtar.ParseFile(name)
		p.must(err)
		for _, file := range archive.Files {
			p.put(filepath.Base(name)+"/"+file.Name, string(file.Data))
			terms.Each(file.Data, func(term []byte) { fmt.Fprintf(digest, "%s ", term) })
		}
	}
	for _, name := range queries {
		text, err := os.ReadFile(name)
		p.must(err)
		fmt.Fprint(digest, strings.Fields(string(text)))
	}
	x := p.open()
	for file, f := range x.Files() {
		fmt.Fprint(digest, f, x.record(file))
	}
	layout := manifest{masking: 1, shards: []shardInfo{{2, 3, 4}}, entries: []entry{{
		File: File{"a", 5, 6, 7, true}, stamp: 8, hash: 9, unparsed: "b", shard: 2, firstDoc: 10, docs: 11, offset: 12, symbols: 13, weight: 14,
	}}}
	_, afterHeader, _ := strings.Cut(string(layout.encode()), manifestHeader())
	fmt.Fprint(digest, afterHeader)
	if got := fmt.Sprintf("%016x", digest.Sum64()); got != format {
		t.Errorf("the same files now give another index: set format in manifest.go to %q", got)
	}
}
