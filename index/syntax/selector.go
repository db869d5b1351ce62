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
	toEachField  = '+' // every child in a field
	toEach       = '*' // every child of a type
	toDescendant = '>' // the first node of a type, from the node itself downwards
	toParent     = '<'
	toIndex      = '^' // a named child by its number, from 0 to 9
	ifType       = ':' // the node itself, if of a type
	ifText       = '=' // the node itself, if it has this text
	pastTypes    = '~' // down through nodes of these types, to what they declare or hold
)

func compileSelector(text string) selector {
	var s selector
	for part := range strings.SplitSeq(text, "/") {
		var move byte
		if strings.IndexByte(".+*><^:=~", part[0]) >= 0 {
			move, part = part[0], part[1:]
		}
		s = append(s, step{move, strings.Split(part, "|")})
	}
	return s
}

// first returns the first node that a selector leads to, or nil.
func (w *walker) first(node *sitter.Node, s selector) *sitter.Node {
	var buffer [1]*sitter.Node
	if found := w.all(buffer[:0], node, s); len(found) > 0 {
		return found[0]
	}
	return nil
}

// all appends every node that a selector leads to.
func (w *walker) all(found []*sitter.Node, node *sitter.Node, s selector) []*sitter.Node {
	for i, st := range s {
		if st.move == toEach || st.move == toEachField {
			for _, child := range w.each(node, st) {
				found = w.all(found, child, s[i+1:])
			}
			return found
		}
		if node = w.move(node, st); node == nil {
			return found
		}
	}
	return append(found, node)
}

func (w *walker) each(node *sitter.Node, st step) []*sitter.Node {
	if st.move == toEach {
		return slices.DeleteFunc(children(node), func(child *sitter.Node) bool { return !w.is(child, st.words...) })
	}
	var nodes []*sitter.Node
	cursor := sitter.NewTreeCursor(node)
	defer cursor.Close()
	for ok := cursor.GoToFirstChild(); ok; ok = cursor.GoToNextSibling() {
		if cursor.CurrentFieldName() == st.words[0] {
			nodes = append(nodes, cursor.CurrentNode())
		}
	}
	return nodes
}

func (w *walker) move(node *sitter.Node, st step) *sitter.Node {
	switch st.move {
	case toField:
		return node.ChildByFieldName(st.words[0])
	case toParent:
		return node.Parent()
	case toIndex:
		return operand(node, int(st.words[0][0]-'0'))
	case toDescendant:
		return w.descendant(node, st.words, 0)
	case pastTypes:
		for w.is(node, st.words...) {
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
	return operand(node, 0)
}

// operand returns a named child by its number, not counting comments, or nil.
func operand(node *sitter.Node, n int) *sitter.Node {
	for i := 0; ; i++ {
		child := node.NamedChild(i)
		if child == nil || n == 0 && !child.IsExtra() {
			return child
		}
		if !child.IsExtra() {
			n--
		}
	}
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
