package syntax

import (
	"bytes"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// goRoutes reads net/http, chi, gin and echo.
func goRoutes() *routeSyntax { return &routeSyntax{suggestsGoRoutes, readGoCall} }

func suggestsGoRoutes(src []byte) bool {
	return importsGoRouter(src) || hasCall(src, func(before, arguments []byte) bool {
		if !hasPrefix(arguments, `"`) {
			return endsWith(before, ".HandleFunc") || endsWith(before, ".Handle")
		}
		name := methodName(before)
		return name == "Handle" || name == "HandleFunc" || hasPrefix(arguments, `"/`) && httpMethod(name) != ""
	})
}

func importsGoRouter(src []byte) bool {
	const maxImports = 8 << 10
	imports, _, _ := bytes.Cut(src[:min(len(src), maxImports)], []byte("\nfunc "))
	return containsAny(imports, "/go-chi/chi", "/gin-gonic/gin", "/labstack/echo")
}

func readGoCall(r *routeReader, c *call) *router {
	first, isText := r.text(c.arg(0))
	switch c.name {
	case "NewServeMux", "NewRouter", "NewMux":
		return &router{parent: r.function, certain: true}
	case "New", "Default":
		return &router{parent: r.function, certain: r.named(c, "gin", "echo")}
	case "With", "Use", "Subrouter":
		return c.on
	case "Group", "Route", "PathPrefix":
		group := &router{prefix: first, parent: c.on, certain: c.on.certain || strings.HasPrefix(first, "/")}
		r.parameter = group
		return group
	case "Mount":
		if mounted := r.take(c, 1); mounted != nil && isText {
			mounted.parent = &router{prefix: first, parent: c.on}
		}
		return nil
	}
	if c.receiver != nil && len(c.args) >= 2 && isGoHandler(r, c.args[len(c.args)-1]) {
		addGoRoute(r, c)
	}
	return r.madeBy(c.name)
}

func addGoRoute(r *routeReader, c *call) {
	method, at := httpMethod(c.name), 0
	switch c.name {
	case "Handle", "HandleFunc", "Method", "MethodFunc", "Add":
		method = "ANY"
		if len(c.args) >= 3 {
			method, at = httpMethod(strings.TrimPrefix(unquoted(string(r.bytes(c.args[0]))), "http.Method")), 1
		} else if !strings.HasPrefix(c.name, "Handle") {
			return
		}
	}
	path, isText := r.text(c.args[at])
	isPattern := strings.HasPrefix(c.name, "Handle") && at == 0
	if word, rest, ok := strings.Cut(path, " "); ok && isPattern && httpMethod(word) != "" {
		method, path = word, rest
	}
	isRouter := c.on.certain || r.named(c, "router", "mux", "engine", "group") || !r.named(c, "client", "http") && importsGoRouter(r.src)
	capitals := c.name == strings.ToUpper(c.name)
	host, afterHost, hasSlash := strings.Cut(path, "/")
	switch {
	case method == "" || !isText:
	case isPattern && (c.name == "HandleFunc" || isRouter) && hasSlash && host != "":
		r.add(c, method, "/"+afterHost)
	case isPattern && strings.HasPrefix(path, "/"),
		isRouter && (c.unused || capitals) && (strings.HasPrefix(path, "/") || capitals && !strings.Contains(path, "://")):
		r.add(c, method, path)
	}
}

func isGoHandler(r *routeReader, node *sitter.Node) bool {
	return !r.is(node, "nil", "interpreted_string_literal", "raw_string_literal", "int_literal", "true", "false")
}
