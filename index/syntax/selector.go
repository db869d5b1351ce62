package syntax

import (
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// selector leads from a node to others, one step after another.
type selector []step

type step struct {
	move  byte // one of the moves below, or 0 for the first child of a type
	words []string
}

const (
	toField      = '.' // the child in a field
	toEach       = '*' // every child of a type
	toDescendant = '>' // the first node of a type, from the node itself downwards
	toIndex      = '^' // the first named child, whatever its type
	ifType       = ':' // the node itself, if of a type
	ifText       = '=' // the node itself, if it has this text
	pastTypes    = '~' // down through nodes of these types, to what they declare or hold
)

func compileSelector(text string) selector {
	var s selector
	for part := range strings.SplitSeq(text, "/") {
		var move byte
		if strings.IndexByte(".*>^:=~", part[0]) >= 0 {
			move, part = part[0], part[1:]
		}
		s = append(s, step{move, strings.Split(part, "|")})
	}
	return s
}

// first returns the first node that a selector leads to, or nil.
func (w *walker) first(node *sitter.Node, s selector) *sitter.Node {
	for _, st := range s {
		if node = w.move(node, st); node == nil {
			break
		}
	}
	return node
}

// all appends every node that a selector leads to.
func (w *walker) all(found []*sitter.Node, node *sitter.Node, s selector) []*sitter.Node {
	for i, st := range s {
		if st.move == toEach {
			for _, child := range children(node) {
				if w.is(child, st.words...) {
					found = w.all(found, child, s[i+1:])
				}
			}
			return found
		}
		if node = w.move(node, st); node == nil {
			return found
		}
	}
	return append(found, node)
}

func (w *walker) move(node *sitter.Node, st step) *sitter.Node {
	switch st.move {
	case toField:
		return node.ChildByFieldName(st.words[0])
	case toIndex:
		return node.NamedChild(0)
	case toDescendant:
		return w.descendant(node, st.words, 0)
	case pastTypes:
		for node != nil && w.is(node, st.words...) {
			node = inner(node)
		}
		return node
	case ifType:
		if w.is(node, st.words...) {
			return node
		}
	case ifText:
		if slices.Contains(st.words, string(w.bytes(node))) {
			return node
		}
	default:
		for _, child := range children(node) {
			if w.is(child, st.words...) {
				return child
			}
		}
	}
	return nil
}

func (w *walker) is(node *sitter.Node, types ...string) bool {
	return node != nil && slices.Contains(types, w.query.typeOf(node))
}

func (w *walker) descendant(node *sitter.Node, types []string, depth int) *sitter.Node {
	if w.is(node, types...) {
		return node
	}
	if depth < maxDepth {
		for _, child := range children(node) {
			if found := w.descendant(child, types, depth+1); found != nil {
				return found
			}
		}
	}
	return nil
}

func inner(node *sitter.Node) *sitter.Node {
	if declarator := node.ChildByFieldName("declarator"); declarator != nil {
		return declarator
	}
	return node.NamedChild(0)
}

// children lists a node's children. Asking for them by number is the cheaper
// way for a few, but takes quadratic time.
func children(node *sitter.Node) []*sitter.Node {
	const few = 12
	nodes := make([]*sitter.Node, node.ChildCount())
	if len(nodes) <= few {
		for i := range nodes {
			nodes[i] = node.Child(i)
		}
		return nodes
	}
	cursor := sitter.NewTreeCursor(node)
	defer cursor.Close()
	nodes = nodes[:0]
	for ok := cursor.GoToFirstChild(); ok; ok = cursor.GoToNextSibling() {
		nodes = append(nodes, cursor.CurrentNode())
	}
	return nodes
}
