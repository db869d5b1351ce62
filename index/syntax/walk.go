package syntax

import (
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// maxDepth is how deeply nested a definition may be and still be found.
const maxDepth = 200

// walker applies a query to a tree. It visits only the nodes that the query
// enters, so the bodies of functions cost nothing.
type walker struct {
	*file
	query *query
}

// scope is where in the file the walker is.
type scope struct {
	parent  string
	inType  bool // functions here are methods
	depth   int
	wrapper span // if not empty, the range of the definition inside
}

func (f *file) collect(tree *Tree) {
	w := &walker{file: f, query: f.lang.compiledQuery()}
	w.visitChildren(tree.Root(), scope{})
}

func (w *walker) visitChildren(node *sitter.Node, in scope) {
	if in.depth++; in.depth > maxDepth {
		return
	}
	var lead *sitter.Node
	for _, child := range children(node) {
		id := int(child.Symbol())
		if id >= len(w.query.actions) { // an ERROR node, in which whole definitions may survive
			w.visitChildren(child, in)
			continue
		}
		switch act := w.query.actions[id]; {
		case act == nil:
			if lead != nil && !child.IsExtra() {
				lead = nil
			}
		case act.lead:
			if lead == nil {
				lead = child
			}
		default:
			w.visit(child, act, lead, in)
			lead = nil
		}
	}
}

func (w *walker) visit(node *sitter.Node, act *action, lead *sitter.Node, in scope) {
	if in.wrapper.end == 0 && (act.wrap || len(act.rules) > 0) {
		whole := w.span(node)
		if lead != nil {
			whole.start = w.span(lead).start
		}
		if w.applyRules(node, act, whole, in) {
			return
		}
		if act.wrap {
			in.wrapper = whole
		}
	} else if w.applyRules(node, act, in.wrapper, in) {
		return
	}
	if !act.wrap {
		in.wrapper = span{}
	}
	if act.enter {
		w.visitChildren(node, in)
	}
}

// applyRules applies the first rule that fits, and reports whether one did.
func (w *walker) applyRules(node *sitter.Node, act *action, whole span, in scope) bool {
	var buffer [4]*sitter.Node
	for i := range act.rules {
		r := &act.rules[i]
		if !w.fits(node, r, in) {
			continue
		}
		applied := false
		for _, name := range w.all(buffer[:0], node, r.name) {
			applied = w.define(node, name, r, whole, in) || applied
		}
		if applied {
			return true
		}
	}
	return false
}

func (w *walker) fits(node *sitter.Node, r *rule, in scope) bool {
	if r.inType && !in.inType || r.outsideType && in.inType {
		return false
	}
	for _, s := range r.when {
		if w.first(node, s) == nil {
			return false
		}
	}
	for _, s := range r.unless {
		if w.first(node, s) != nil {
			return false
		}
	}
	return true
}

func (w *walker) define(node, nameNode *sitter.Node, r *rule, whole span, in scope) bool {
	name := w.span(nameNode)
	d := definition{name: w.name(name), parent: in.parent, kind: r.kind, span: whole}
	if d.name == "" || d.name == "_" || r.capitals && !inCapitals(d.name) {
		return false
	}
	var qualifier string
	if r.qualified {
		qualifier, d.name = splitQualified(d.name)
	} else if r.parent != nil {
		if parent := w.first(node, r.parent); parent != nil {
			qualifier = w.text(parent)
		}
	}
	d.parent = dotted(d.parent, qualifier)
	if d.kind == "function" && (in.inType || qualifier != "") {
		d.kind = "method"
	}
	if r.block {
		d.end = w.endOfCode(node)
	}
	if d.kind != "-" {
		d.signature = signature(w.src, d.start, name.start, w.endOfHead(node, r, name, d.end))
		w.found = append(w.found, d)
	}
	switch {
	case r.members:
		w.visitChildren(node, scope{parent: dotted(d.parent, d.name), inType: d.kind != "module", depth: in.depth})
	case r.through:
		in.wrapper = span{}
		w.visitChildren(node, in)
	}
	return true
}

// endOfHead returns where a signature ends: at the body, else with the name's line.
func (w *walker) endOfHead(node *sitter.Node, r *rule, name span, end int) int {
	if r.body != nil {
		if body := w.first(node, r.body); body != nil {
			return w.span(body).start
		}
	}
	end = max(end, name.end)
	if r.kind == "function" || r.kind == "method" {
		return end
	}
	return lineEnd(w.src[:end], name.end)
}

func (w *walker) endOfCode(node *sitter.Node) int {
	for i := int(node.ChildCount()) - 1; i >= 0; i-- {
		if last := node.Child(i); !last.IsExtra() {
			node, i = last, int(last.ChildCount())
		}
	}
	return w.span(node).end
}

func (w *walker) span(node *sitter.Node) span {
	return span{int(node.StartByte()), int(node.EndByte())}
}

func (w *walker) bytes(node *sitter.Node) []byte {
	s := w.span(node)
	return w.src[s.start:s.end]
}

func (w *walker) text(node *sitter.Node) string { return string(w.bytes(node)) }

func (w *walker) name(s span) string {
	name := oneLine(w.src[s.start:s.end])
	if len(name) >= 2 && name[0] == name[len(name)-1] && strings.IndexByte("\"'`", name[0]) >= 0 {
		return name[1 : len(name)-1]
	}
	return name
}

func inCapitals(name string) bool {
	return name == strings.ToUpper(name) && name != strings.ToLower(name)
}

func dotted(parent, name string) string {
	if parent == "" || name == "" {
		return parent + name
	}
	return parent + "." + name
}

// splitQualified splits a name such as A::b or a.b into qualifier and bare name.
func splitQualified(name string) (qualifier, bare string) {
	i := strings.LastIndexAny(name, ".:")
	return strings.TrimRight(name[:i+1], ".:"), name[i+1:]
}
