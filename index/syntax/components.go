package syntax

import (
	"bytes"
	"path"
	"regexp"
	"strings"
	"sync"
)

var (
	scriptBlock = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<!--.*?-->|<script(?:\s(?:"[^"]*"|'[^']*'|[^>"'])*)?>(.*?)</script>`)
	})
	rendersMarkup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:return|=>|[(?:=&\n])\s*(?:<[A-Za-z>](?s:.*?)(?:/>|</)|(?:React\.)?createElement\()`)
	})
)

// scriptsOnly blanks a Vue or Svelte file but for its scripts, which stay in their places.
func scriptsOnly(src []byte) []byte {
	code := blanked(src, span{0, len(src)})
	for _, m := range scriptBlock().FindAllSubmatchIndex(src, -1) {
		if m[2] >= 0 {
			copy(code[m[2]:], src[m[2]:m[3]])
		}
	}
	return code
}

// addFileComponent adds the component that a Vue or Svelte file is.
func addFileComponent(f *file) {
	f.found = append(f.found, definition{
		name: componentName(f.path), kind: "component", span: span{0, len(f.src)}, signature: path.Base(f.path),
	})
}

// markReactComponents changes the kind of what React would accept as a component.
func markReactComponents(f *file) {
	for i := range f.found {
		d := &f.found[i]
		if d.name != "default" && (d.name[0] < 'A' || d.name[0] > 'Z') || !isComponent(d, f.src[d.start:d.end]) {
			continue
		}
		d.kind = "component"
		if d.name == "default" {
			d.name = componentName(f.path)
		}
	}
}

func isComponent(d *definition, text []byte) bool {
	switch d.kind {
	case "function":
		if bytes.Contains(text, []byte("/>")) || bytes.Contains(text, []byte("</")) || bytes.Contains(text, []byte("createElement(")) {
			return rendersMarkup().Match(text)
		}
		return strings.Contains(d.signature, "FC<") || strings.Contains(d.signature, "FC =")
	case "class":
		_, base, _ := strings.Cut(d.signature, " extends ")
		base, _, _ = strings.Cut(strings.TrimPrefix(base, "React."), "<")
		return base == "Component" || base == "PureComponent"
	}
	return false
}

// componentName is the file's name, or its folder's where the file's says nothing.
func componentName(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if folder := path.Dir(file); name == "index" && folder != "." {
		return path.Base(folder)
	}
	return name
}
