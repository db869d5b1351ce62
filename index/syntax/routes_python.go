package syntax

import (
	"cmp"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// pythonRoutes reads Flask, FastAPI and Django.
func pythonRoutes() *routeSyntax { return &routeSyntax{suggestsPythonRoutes, readPythonCall} }

func suggestsPythonRoutes(src []byte) bool {
	return isDjangoRouting(src) || containsAny(src, ".add_url_rule(", ".add_api_route(") ||
		hasCall(src, func(before, _ []byte) bool {
			name := methodName(before)
			if name == "" || decoratorMethod(name) == "" {
				return false
			}
			line := strings.TrimSpace(string(before[lineStart(before, len(before)):]))
			return strings.HasPrefix(line, "@") && !strings.HasSuffix(line, "mock.patch")
		})
}

func isDjangoRouting(src []byte) bool {
	return containsAny(src, "django.urls", "django.conf.urls") && containsAny(src, "urlpatterns")
}

// decoratorMethod returns the method of a route that a decorator of this name adds by default, or "".
func decoratorMethod(name string) string {
	if name == "route" || name == "api_route" || name == "websocket" {
		return "GET"
	}
	return httpMethod(name)
}

func readPythonCall(r *routeReader, c *call) *router {
	prefix, hasPrefix := r.text(cmp.Or(c.keywords["url_prefix"], c.keywords["prefix"]))
	switch c.name {
	case "Flask", "FastAPI", "Blueprint", "APIRouter":
		return &router{prefix: prefix, certain: true}
	case "register_blueprint", "include_router":
		if mounted := r.take(c, 0); mounted != nil {
			mounted.parent = &router{prefix: prefix, parent: c.on}
			if hasPrefix && c.name == "register_blueprint" { // Flask replaces the blueprint's own; FastAPI adds to it
				mounted.prefix = ""
			}
		}
	case "path", "re_path", "url":
		if len(c.args) >= 2 && (c.receiver == nil || r.named(c, "urls")) && isDjangoRouting(r.src) {
			addDjangoRoute(r, c)
		}
	case "add_url_rule", "add_api_route":
		addPythonRoutes(r, c, "GET")
	default:
		method := decoratorMethod(c.name)
		if method != "" && c.receiver != nil && r.is(c.node.Parent(), "decorator") && !r.named(c, "mock", "responses") {
			first := len(r.routes)
			addPythonRoutes(r, c, method)
			r.extendToHandler(r.routes[first:], c.node.Parent().Parent())
		}
	}
	return nil
}

func addPythonRoutes(r *routeReader, c *call, method string) {
	path, ok := r.text(cmp.Or(c.arg(0), c.keywords["path"], c.keywords["rule"]))
	if !ok || path != "" && path[0] != '/' {
		return
	}
	methods := r.texts(c.keywords["methods"])
	if len(methods) == 0 && c.keywords["methods"] != nil {
		method = "ANY"
	}
	if len(methods) == 0 {
		methods = []string{method}
	}
	for _, method := range methods {
		r.add(c, strings.ToUpper(method), path)
	}
}

// extendToHandler gives a decorator's routes the range and signature of the function under it.
func (r *routeReader) extendToHandler(routes []route, decorated *sitter.Node) {
	handler := decorated.ChildByFieldName("definition")
	if handler == nil {
		return
	}
	head := r.span(handler)
	if colon := r.first(handler, compileSelector("*:")); colon != nil {
		head.end = r.span(colon).start
	}
	for i := range routes {
		routes[i].span = span{r.span(decorated).start, r.endOfCode(decorated)}
		routes[i].signature = oneLine(r.src[head.start:head.end])
	}
}

func addDjangoRoute(r *routeReader, c *call) {
	path, ok := r.text(c.args[0])
	if !ok {
		return
	}
	if c.name != "path" {
		path = strings.TrimSuffix(strings.TrimPrefix(path, "^"), "$")
	}
	c.on = &router{parent: r.function}
	if included := r.first(c.args[1], compileSelector(":call/.arguments/^0/:list")); included != nil {
		outer := r.function
		r.function = &router{prefix: path, parent: outer}
		r.take(c, 1)
		r.function = outer
		return
	}
	r.add(c, "ANY", path)
}
