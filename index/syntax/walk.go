package syntax

import (
	"slices"

	sitter "github.com/smacker/go-tree-sitter"
)

// maxDepth is how deeply nested a definition may be and still be found.
const maxDepth = 200

// walker applies a query to a tree. It visits only the nodes that the query
// enters, so the bodies of functions cost nothing.
type walker struct {
	*file
	excerpt *excerpt
	query   *query
	base    int  // where in the excerpt the text of the tree starts
	broken  bool // the tree has an error
	missed  bool // it came to a body that the excerpt lacks
}

// scope is where in the file the walker is.
type scope struct {
	parent  string
	kind    string // of the parent
	depth   int
	wrapper span // if not empty, the range of the definition inside
}

// isType reports whether functions in the scope are methods.
func (s scope) isType() bool { return s.kind != "" && s.kind != "module" && s.kind != "test" }

func (w *walker) visitChildren(node *sitter.Node, in scope) {
	if in.depth++; in.depth > maxDepth {
		return
	}
	nodes := children(node)
	if len(nodes) >= 2 && w.excerpt.endsCutBody(w.base+int(nodes[len(nodes)-1].StartByte())) {
		w.missed = true
	}
	var lead *sitter.Node
	for _, child := range nodes {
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
	whole := in.wrapper
	if whole.end == 0 && (act.wrap || len(act.rules) > 0) {
		whole = w.span(node)
		if lead != nil {
			whole.start = w.span(lead).start
		}
	}
	in.wrapper = span{}
	for i := range act.rules {
		if w.apply(&act.rules[i], node, whole, in) {
			return
		}
	}
	if act.wrap {
		in.wrapper = whole
	}
	if act.enter {
		w.visitChildren(node, in)
	}
}

// apply adds the definitions that a rule finds in a node, and reports whether it fitted.
func (w *walker) apply(r *rule, node *sitter.Node, whole span, in scope) bool {
	if !w.fits(r, node, in) {
		return false
	}
	var buffer [4]*sitter.Node
	var last definition
	for _, name := range w.all(buffer[:0], node, r.name) {
		d, ok := w.define(r, node, w.span(name), whole, in)
		if !ok {
			continue
		}
		isLocal := in.kind == "test" && (d.kind == "constant" || d.kind == "variable")
		if last = d; d.kind != "-" && !isLocal {
			w.found = append(w.found, d)
		}
	}
	if last.kind == "" {
		return false
	}
	if r.members {
		in.parent, in.kind = dotted(last.parent, last.name), last.kind
	}
	if r.into == nil && (r.members || r.through) {
		w.visitChildren(node, in)
	}
	for _, s := range r.into {
		for _, inside := range w.all(nil, node, s) {
			w.visitChildren(inside, in)
		}
	}
	return true
}

func (w *walker) fits(r *rule, node *sitter.Node, in scope) bool {
	if r.inType && !in.isType() || r.outsideType && in.isType() {
		return false
	}
	matches := func(s selector) bool { return w.first(node, s) != nil }
	return !slices.ContainsFunc(r.when, func(s selector) bool { return !matches(s) }) &&
		!slices.ContainsFunc(r.unless, matches)
}

func (w *walker) define(r *rule, node *sitter.Node, name, whole span, in scope) (definition, bool) {
	d := definition{name: unquoted(oneLine(w.src[name.start:name.end])), kind: r.kind, span: whole, nameAt: name.start}
	var qualifier string
	if r.qualified {
		qualifier, d.name = splitQualified(d.name)
	} else if r.parent != nil {
		if parent := w.first(node, r.parent); parent != nil {
			qualifier = oneLine(w.bytes(parent))
		}
	}
	if d.name == "" || d.name == "_" || r.capitals && !inCapitals(d.name) {
		return d, false
	}
	d.parent = dotted(in.parent, qualifier)
	if d.kind == "function" && (in.isType() || qualifier != "") {
		d.kind = "method"
	}
	if r.block {
		d.end = w.endOfCode(node)
	}
	head := w.endOfHead(node, r, name, d.end)
	if w.broken && (d.kind == "function" || d.kind == "method") && hasPrefix(w.src[head:], "{") && node.HasError() {
		d.end = w.endOfBroken(node, d)
	}
	d.signature = signature(w.src, d.start, name.start, head)
	return d, true
}

// endOfHead returns where a signature ends: at the body, else with the name's line.
func (w *walker) endOfHead(node *sitter.Node, r *rule, name span, end int) int {
	if r.body != nil {
		if body := w.first(node, r.body); body != nil {
			return w.span(body).start
		}
	}
	end = max(end, name.end)
	if r.kind == "function" || r.kind == "method" || r.kind == "prototype" {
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

// span is where a node stands in the source. Some grammars count the space before it in.
func (w *walker) span(node *sitter.Node) span {
	start, end := w.base+int(node.StartByte()), w.base+int(node.EndByte())
	for start < end && isSpace(w.excerpt.text[start]) {
		start++
	}
	return w.excerpt.inSource(start, start+len(trimEnd(w.excerpt.text[start:end])))
}

func (w *walker) bytes(node *sitter.Node) []byte {
	s := w.span(node)
	return w.src[s.start:s.end]
}
