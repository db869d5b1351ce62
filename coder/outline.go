package coder

import (
	"slices"
	"strings"

	"darn/index/syntax"
	"darn/internal/intent"
)

// definition is a symbol with the definitions inside it. Its span leaves out
// the comments above, which start at doc.
type definition struct {
	syntax.Symbol
	span
	doc     int
	members []*definition
}

// outline lists the outermost definitions in lines of the placer's file.
func (p *placer) outline(lines []string) []*definition {
	symbols, _ := syntax.Symbols(p.path, []byte(joinLines(lines))) // an unparsable file is plain text
	root := &definition{span: span{0, len(lines)}}
	for _, symbol := range symbols {
		if symbol.Kind != "route" && symbol.Kind != "heading" && symbol.EndLine <= len(lines) {
			root.adopt(&definition{Symbol: symbol, span: span{symbol.StartLine - 1, symbol.EndLine}, doc: symbol.FirstDocLine(lines) - 1})
		}
	}
	return root.members
}

func (d *definition) adopt(child *definition) {
	if len(d.members) > 0 {
		if last := d.members[len(d.members)-1]; child.start < last.end {
			if child.start > last.start && child.end <= last.end { // else they share a line and move as one
				last.adopt(child)
			}
			return
		}
	}
	d.members = append(d.members, child)
}

// outlineReply reads a block that may be indented, or hold methods without
// the class that some grammars need around them.
func (p *placer) outlineReply(block []string) []*definition {
	flat := withoutImports(block)
	if first := firstText(flat); first < len(flat) {
		flat = outdent(flat, indentOf(flat[first]))
	}
	bare := p.outline(flat)
	if !slices.Contains([]string{"javascript", "typescript", "tsx", "java", "csharp", "php"}, syntax.Language(p.path)) || len(bare) > 0 && p.parses(flat) {
		return bare
	}
	opening := "class Wrapper {"
	if syntax.Language(p.path) == "php" {
		opening = "<?php " + opening
	}
	wrapped := slices.Concat([]string{opening}, flat, []string{"}"})
	outer := p.outline(wrapped)
	if len(outer) != 1 || !p.parses(wrapped) {
		return bare
	}
	for _, member := range flatten(outer[0].members) {
		member.start, member.end, member.doc = member.start-1, member.end-1, member.doc-1
		member.Parent = strings.TrimPrefix(strings.TrimPrefix(member.Parent, "Wrapper"), ".")
	}
	return outer[0].members
}

func (p *placer) parses(lines []string) bool {
	return len(syntax.Errors(p.path, []byte(joinLines(lines)))) == 0
}

func flatten(definitions []*definition) []*definition {
	var all []*definition
	for _, d := range definitions {
		all = append(append(all, d), flatten(d.members)...)
	}
	return all
}

func (d *definition) isValue() bool { return d.Kind == "constant" || d.Kind == "variable" }

// find returns the definition that a plan or a ranking names. Among several
// of one name, line decides.
func find(definitions []*definition, name string, line int) *definition {
	name = strings.Join(intent.Identifiers(name), ".")
	var found *definition
	for _, d := range flatten(definitions) {
		full := strings.Join(intent.Identifiers(d.Qualified()), ".")
		if name == "" || full != name && !strings.HasSuffix(full, "."+name) {
			continue
		}
		if found == nil || found.Kind == "prototype" || d.doc < line && line <= d.end {
			found = d
		}
	}
	return found
}

// looseLines are the lines of code in within that belong to no definition.
func looseLines(lines []string, definitions []*definition, within span) []string {
	var loose []string
	from := within.start
	for _, d := range definitions {
		loose = append(loose, lines[min(from, d.start):d.start]...)
		from = d.end
	}
	loose = append(loose, lines[min(from, within.end):within.end]...)
	inside := InsideString(loose)
	var code []string
	for i, line := range loose {
		if !inside[i] && !isBlank(line) && !isComment(line) && !hasAnyPrefix(strings.TrimSpace(line), `"""`, `'''`) {
			code = append(code, line)
		}
	}
	return code
}

func words(lines []string) []string { return intent.Identifiers(joinLines(lines)) }
