package syntax

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// expressRoutes reads Express, and the routers that are called in the same way.
func expressRoutes() *routeSyntax { return &routeSyntax{suggestsExpressRoutes, readExpressCall} }

func suggestsExpressRoutes(src []byte) bool {
	usesExpress := containsAny(src, "express(", "Router(")
	return hasCall(src, func(before, arguments []byte) bool {
		name := methodName(before)
		if name == "" || name != "route" && httpMethod(name) == "" {
			return false
		}
		first := bytes.TrimLeft(arguments, " \t\r\n[")
		return usesExpress || len(first) > 1 && strings.IndexByte("\"'`", first[0]) >= 0 && (first[1] == '/' || first[1] == '*')
	})
}

func readExpressCall(r *routeReader, c *call) *router {
	first, isText := r.text(c.arg(0))
	isRouter := c.on.certain || r.named(c, "app", "router", "routes", "fastify")
	switch method := httpMethod(c.name); {
	case c.name == "express" || c.name == "Router":
		return &router{certain: true}
	case c.name == "use" && c.receiver != nil:
		if mounted := r.take(c, len(c.args)-1); mounted != nil && mounted != c.on {
			mounted.parent = &router{prefix: first, parent: c.on}
		}
		return c.on
	case c.name == "route" && isText && isRouter:
		return &router{prefix: first, parent: c.on, certain: true}
	case method == "" || !isRouter || len(c.args) == 0 ||
		r.is(c.args[len(c.args)-1], "object", "string", "template_string", "number"):
		return nil
	case c.on.prefix != "": // route("/x").get(handler)
		r.add(c, method, "")
	case len(c.args) >= 2:
		for _, path := range r.texts(c.args[0]) {
			if strings.HasPrefix(path, "/") || strings.HasPrefix(path, "*") {
				r.add(c, method, path)
			}
		}
	}
	return c.on
}

// addNextRoutes adds the routes that Next.js makes of a file's place and exports.
func addNextRoutes(f *file) {
	parts := strings.Split(strings.TrimSuffix(f.path, path.Ext(f.path)), "/")
	folders, name := parts[:len(parts)-1], parts[len(parts)-1]
	app, pages := routesFolder(folders, "app"), routesFolder(folders, "pages")
	switch {
	case app >= 0 && (name == "route" || name == "page"):
		segments := folders[app+1:]
		if slices.ContainsFunc(segments, isPrivate) {
			return
		}
		url := strings.Join(slices.DeleteFunc(segments, func(s string) bool {
			return strings.HasPrefix(s, "(") && strings.HasSuffix(s, ")") || strings.HasPrefix(s, "@")
		}), "/")
		if name == "page" {
			f.addDefaultExportRoute("GET", url)
			return
		}
		for _, d := range f.found {
			if d.parent == "" && d.name == httpMethod(d.name) {
				f.addRoute(d.name, url, d.span, d.signature)
			}
		}
	case pages >= 0 && !isPrivate(name) && !strings.Contains(strings.ReplaceAll(name, "...", ""), "."):
		url := strings.TrimSuffix("/"+strings.Join(parts[pages+1:], "/"), "/index")
		if strings.HasPrefix(url+"/", "/api/") {
			f.addDefaultExportRoute("ANY", url)
		} else if url == strings.ToLower(url) || strings.Contains(url, "[") || containsAny(f.src, `"next/`, `'next/`) {
			// Other React projects have a pages folder too, of files named like components.
			f.addDefaultExportRoute("GET", url)
		}
	}
}

// routesFolder returns the place of a folder of that name that may be at the top of a project, or -1.
func routesFolder(folders []string, name string) int {
	at := slices.Index(folders, name)
	if at < 0 || slices.Contains(folders[:at], "components") || name == "pages" && at > 0 && folders[at-1] == "app" {
		return -1
	}
	return at
}

func isPrivate(name string) bool { return strings.HasPrefix(name, "_") }

// addDefaultExportRoute adds a route for the definition that is exported by default, or for that line.
func (f *file) addDefaultExportRoute(method, url string) {
	start := bytes.LastIndex(f.src, []byte("export default "))
	if start < 0 {
		return
	}
	at := span{start, lineEnd(f.src, start)}
	handler := definition{span: at, signature: oneLine(f.src[at.start:at.end])}
	exported := string(lastWord(bytes.TrimRight(f.src[at.start:at.end], "); \r")))
	for _, d := range f.found {
		if d.start == start || d.name == exported && d.parent == "" {
			handler = d
		}
	}
	f.addRoute(method, url, handler.span, handler.signature)
}
