package syntax

import (
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// routeSyntax is how one language's web frameworks register routes.
type routeSyntax struct {
	// suggested says from the text alone whether a file may have routes, and so needs a full parse.
	suggested func(src []byte) bool
	// call reads one call, and returns the router that it yields, if any.
	call func(*routeReader, *call) *router
}

// router is something that routes are added to: an app, a group or a blueprint.
type router struct {
	prefix  string
	parent  *router
	certain bool // it was seen to come from a framework
}

type route struct {
	on           *router
	method, path string
	span
	signature string
}

// call is a call of a function or method, whatever the language.
type call struct {
	node     *sitter.Node
	name     string
	receiver *sitter.Node // nil for a plain function
	on       *router      // what the receiver is, as far as is known; never nil
	args     []*sitter.Node
	keywords map[string]*sitter.Node
	unused   bool // nothing is done with its result, except to call methods on it
}

// routeReader follows routers through a file's variables, in source order.
// Paths are put together at the end, since a router may be mounted after it is filled.
type routeReader struct {
	*walker
	scopes    []map[string]*router // innermost last
	constants map[string]*sitter.Node
	functions map[string]*router // stands for the routers made in each function
	function  *router            // that of the function being read
	parameter *router            // what the first parameter of the next function is
	routes    []route
	depth     int
}

func (w *walker) addRoutes(root *sitter.Node) {
	r := &routeReader{
		walker: w, scopes: []map[string]*router{{}},
		constants: map[string]*sitter.Node{}, functions: map[string]*router{},
	}
	r.read(root, false)
	for _, found := range r.routes {
		path := found.path
		for on, n := found.on, 0; on != nil && n < maxDepth; on, n = on.parent, n+1 {
			path = joinRoute(on.prefix, path)
		}
		w.addRoute(found.method, path, found.span, found.signature)
	}
}

func (f *file) addRoute(method, path string, at span, signature string) {
	name := oneLine([]byte(method + " " + joinRoute("/", path)))
	f.found = append(f.found, definition{name: name, kind: "route", span: at, signature: signature})
}

// read visits a node, and returns the router that is its value, if any.
func (r *routeReader) read(node *sitter.Node, unused bool) *router {
	if node == nil || r.depth >= maxDepth {
		return nil
	}
	r.depth++
	defer func() { r.depth-- }()
	switch kind := r.query.typeOf(node); kind {
	case "identifier", "selector_expression", "member_expression", "attribute":
		return r.variable(node)
	case "call_expression", "call", "new_expression":
		return r.readCall(node, unused)
	case "short_var_declaration", "assignment_statement", "assignment_expression", "assignment":
		r.assign(node.ChildByFieldName("left"), node.ChildByFieldName("right"))
	case "var_spec", "const_spec", "variable_declarator":
		r.assign(node.ChildByFieldName("name"), node.ChildByFieldName("value"))
	case "function_declaration", "method_declaration", "func_literal", "function_definition",
		"function_expression", "arrow_function":
		r.readFunction(node)
	default:
		for _, child := range children(node) {
			r.read(child, kind == "expression_statement")
		}
	}
	return nil
}

// variable returns the router that a name stands for, a new one if it is not known yet.
func (r *routeReader) variable(node *sitter.Node) *router {
	name := oneLine(r.bytes(node))
	if strings.Contains(name, "(") { // a field of a call's result
		return r.read(operand(node, 0), true)
	}
	for _, scope := range slices.Backward(r.scopes) {
		if scope[name] != nil {
			return scope[name]
		}
	}
	return r.bind(name, &router{parent: r.function})
}

func (r *routeReader) bind(name string, to *router) *router {
	r.scopes[len(r.scopes)-1][name] = to
	return to
}

func (r *routeReader) assign(target, value *sitter.Node) {
	if r.is(target, "expression_list") {
		target = operand(target, 0)
	}
	if r.is(value, "expression_list") {
		value = operand(value, 0)
	}
	if target == nil || value == nil {
		return
	}
	name := oneLine(r.bytes(target))
	if strings.Contains(name, "(") { // echo's e.GET(...).Name = "x"
		r.read(target, true)
	}
	r.constants[name] = value
	if made := r.read(value, false); made != nil {
		r.bind(name, made)
	}
}

func (r *routeReader) readFunction(node *sitter.Node) {
	outer := r.function
	if name := node.ChildByFieldName("name"); name != nil {
		r.function = r.madeBy(oneLine(r.bytes(name)))
	}
	r.scopes = append(r.scopes, map[string]*router{})
	if parameters := node.ChildByFieldName("parameters"); parameters != nil && r.parameter != nil {
		if first := r.descendant(parameters, []string{"identifier"}, 0); first != nil {
			r.bind(oneLine(r.bytes(first)), r.parameter)
		}
	}
	r.parameter = nil
	r.read(node.ChildByFieldName("body"), true)
	r.scopes, r.function = r.scopes[:len(r.scopes)-1], outer
}

// madeBy returns the parent of the routers in a function, through which its result can be mounted.
func (r *routeReader) madeBy(function string) *router {
	if r.functions[function] == nil {
		r.functions[function] = &router{}
	}
	return r.functions[function]
}

func (r *routeReader) readCall(node *sitter.Node, unused bool) *router {
	c := &call{node: node, unused: unused, keywords: map[string]*sitter.Node{}}
	callee := operand(node, 0)
	if r.is(callee, "selector_expression", "member_expression", "attribute") {
		c.receiver, callee = operand(callee, 0), callee.NamedChild(int(callee.NamedChildCount())-1)
		c.on = r.read(c.receiver, unused)
	} else {
		r.read(callee, false)
	}
	if c.on == nil {
		c.on = &router{parent: r.function}
	}
	arguments := node.ChildByFieldName("arguments")
	if callee == nil || arguments == nil {
		return nil
	}
	c.name = oneLine(r.bytes(callee))
	for _, argument := range children(arguments) {
		if r.is(argument, "keyword_argument") {
			c.keywords[oneLine(r.bytes(argument.Child(0)))] = argument.ChildByFieldName("value")
		} else if argument.IsNamed() && !argument.IsExtra() {
			c.args = append(c.args, argument)
		}
	}
	made := r.lang.routes.call(r, c)
	for _, argument := range c.args {
		r.read(argument, false)
	}
	r.parameter = nil
	return made
}

// take removes an argument from a call and reads it, so that it is read only once.
func (r *routeReader) take(c *call, i int) *router {
	argument := c.arg(i)
	if argument == nil {
		return nil
	}
	c.args[i] = nil
	return r.read(argument, false)
}

func (c *call) arg(i int) *sitter.Node {
	if i < 0 || i >= len(c.args) {
		return nil
	}
	return c.args[i]
}

func (r *routeReader) add(c *call, method, path string) {
	at := r.span(c.node)
	signature := strings.TrimRight(oneLine(firstLine(r.src[at.start:at.end])), " {")
	r.routes = append(r.routes, route{c.on, method, path, at, signature})
}

// text returns the value of a string, of a name for one in this file, or of a
// sum of those, in which the unknown parts are left out.
func (r *routeReader) text(node *sitter.Node) (text string, ok bool) {
	budget := 50 // names may refer to one another without end
	var value func(*sitter.Node) string
	value = func(node *sitter.Node) string {
		if budget--; budget < 0 {
			return ""
		}
		switch {
		case r.is(node, "string", "template_string", "interpreted_string_literal", "raw_string_literal"):
			ok = true
			return unquoted(strings.TrimLeft(oneLine(r.bytes(node)), "rRfFuU"))
		case r.is(node, "identifier"):
			return value(r.constants[string(r.bytes(node))])
		case r.is(node, "binary_expression", "binary_operator"):
			return value(operand(node, 0)) + value(operand(node, 1))
		}
		return ""
	}
	text = value(node)
	return text, ok
}

// texts returns the strings in a list, or the one string that node is.
func (r *routeReader) texts(node *sitter.Node) []string {
	items := []*sitter.Node{node}
	if r.is(node, "list", "tuple", "set", "array") {
		items = children(node)
	}
	var found []string
	for _, item := range items {
		if text, ok := r.text(item); ok {
			found = append(found, text)
		}
	}
	return found
}

// named reports whether a call's receiver is called like one of these, as in "s.apiRouter".
func (r *routeReader) named(c *call, endings ...string) bool {
	if c.receiver == nil {
		return false
	}
	name := strings.ToLower(string(lastWord(r.bytes(c.receiver))))
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
