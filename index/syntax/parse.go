package syntax

import (
	"context"
	"fmt"
	"sync"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
)

const (
	// maxParseBytes bounds memory: a tree can be a hundred times the size of its text.
	maxParseBytes = 4 << 20
	// maxParseTime is for all the parsing of one file.
	maxParseTime = 5 * time.Second
)

var parsers = sync.Pool{New: func() any { return sitter.NewParser() }}

// Tree is a parsed file. Its nodes are valid until Close.
type Tree struct{ tree *sitter.Tree }

// Root returns the node of the whole file.
func (t *Tree) Root() *sitter.Node { return t.tree.RootNode() }

// Close frees the tree, which lives outside Go's heap.
func (t *Tree) Close() { t.tree.Close() }

// Parse returns the full tree of a file. The caller closes it.
func Parse(path string, src []byte) (*Tree, error) {
	lang := languageOf(path)
	if lang == nil || lang.grammar == nil {
		return nil, fmt.Errorf("parse %s: no grammar for this kind of file", path)
	}
	return parse(path, lang, lang.codeOf(src), time.Now().Add(maxParseTime))
}

func parse(path string, lang *language, src []byte, deadline time.Time) (*Tree, error) {
	if len(src) > maxParseBytes {
		return nil, fmt.Errorf("parse %s: over %d MB of code", path, maxParseBytes>>20)
	}
	if lang.overflows != nil && lang.overflows(src) {
		return nil, fmt.Errorf("parse %s: nested too deeply for the grammar", path)
	}
	parser, _ := parsers.Get().(*sitter.Parser)
	defer parsers.Put(parser)
	parser.SetLanguage(lang.grammar())
	parser.SetOperationLimit(int(max(1, time.Until(deadline).Microseconds())))
	// A context that can be cancelled may abort the parser's next parse as well.
	tree, err := parser.ParseCtx(context.Background(), nil, src)
	if err != nil {
		parser.Reset() // or the next parse would resume this one
		return nil, fmt.Errorf("parse %s: not done after %s: %w", path, maxParseTime, err)
	}
	return &Tree{tree}, nil
}
