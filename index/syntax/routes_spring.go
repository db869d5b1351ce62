package syntax

import (
	"regexp"
	"strings"
	"sync"
)

type springPatterns struct{ mapping, comment, otherArgument, path, method *regexp.Regexp }

var spring = sync.OnceValue(func() springPatterns {
	const text = `"(?:[^"\\]|\\.)*"`
	const list = `[{\[](?:` + text + `|[^"}\]])*[}\]]`
	return springPatterns{
		mapping:       regexp.MustCompile(`@(Get|Post|Put|Patch|Delete|Request)Mapping\b(?:\s*\(((?:` + text + `|[^")])*)\))?`),
		comment:       regexp.MustCompile(`(?m)^\s*//.*`),
		otherArgument: regexp.MustCompile(`\b(?:method|params|headers|consumes|produces|name|version)\s*=\s*(?:` + list + `|(?:` + text + `|[^",])*)|\b(?:value|path)\s*=`),
		path:          regexp.MustCompile(text + `|[\w.]+|,`),
		method:        regexp.MustCompile(`\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE)\b`),
	}
})

// addSpringRoutes reads the mapping annotations of Java and Kotlin classes and their methods.
func addSpringRoutes(f *file) {
	if !containsAny(f.src, "Mapping") || containsAny(f.src, "@FeignClient") { // a client is annotated like a server
		return
	}
	prefixes := map[string][]string{}
	for _, d := range f.found {
		m := spring().mapping.FindSubmatch(spring().comment.ReplaceAll(f.src[d.start:max(d.start, d.nameAt)], nil))
		if m == nil {
			continue
		}
		paths := f.springPaths(m[2])
		if d.kind != "method" {
			prefixes[dotted(d.parent, d.name)] = paths
			continue
		}
		if prefixes[d.parent] == nil {
			prefixes[d.parent] = []string{""}
		}
		for _, method := range springMethods(string(m[1]), string(m[2])) {
			for _, prefix := range prefixes[d.parent] {
				for _, path := range paths {
					f.addRoute(method, joinRoute(prefix, path), d.span, d.signature)
				}
			}
		}
	}
}

func springMethods(annotation, arguments string) []string {
	if annotation != "Request" {
		return []string{strings.ToUpper(annotation)}
	}
	if methods := spring().method.FindAllString(arguments, maxAlternatives); methods != nil {
		return methods
	}
	return []string{"ANY"}
}

// maxAlternatives bounds the methods and paths of one annotation, whose routes are their product.
const maxAlternatives = 16

// springPaths returns at least one path. A constant from another file stays as ${NAME}.
func (f *file) springPaths(arguments []byte) []string {
	var paths []string
	separate := true
	for _, token := range spring().path.FindAllString(string(spring().otherArgument.ReplaceAll(arguments, nil)), -1) {
		if token == "," {
			separate = true
			continue
		}
		if separate {
			paths, separate = append(paths, ""), false
		}
		paths[len(paths)-1] += f.springText(token)
	}
	if paths == nil {
		return []string{""}
	}
	return paths[:min(len(paths), maxAlternatives)]
}

func (f *file) springText(token string) string {
	if token[0] == '"' {
		return unquoted(token)
	}
	_, name := splitQualified(token)
	for _, d := range f.found {
		if d.kind != "constant" || d.name != name {
			continue
		}
		if _, value, _ := strings.Cut(d.signature, "= "); strings.Count(value, `"`) == 2 && value != unquoted(value) {
			return unquoted(value)
		}
	}
	return "${" + token + "}"
}
