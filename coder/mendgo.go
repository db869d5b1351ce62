package coder

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// goPackages are the standard packages whose name leaves no doubt about their path.
const goPackages = "bufio bytes cmp context encoding/hex encoding/json errors fmt io maps math math/bits net/http os " +
	"path/filepath reflect regexp slices sort strconv strings sync testing time unicode unicode/utf8"

type goFile struct {
	*ast.File
	positions *token.FileSet
}

func parseGo(text string) *goFile {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", text, parser.ParseComments)
	if err != nil {
		return nil
	}
	return &goFile{file, positions}
}

// mendGo adds the imports that an edit needs, drops those that it left
// unused, and formats the file if it was formatted before.
func (p *placer) mendGo(before, after string) string {
	file := parseGo(after)
	if file == nil {
		return after
	}
	used, usedBefore, importedBefore := file.qualifiers(), map[string]bool{}, map[string]bool{}
	if old := parseGo(before); old != nil {
		usedBefore = old.qualifiers()
		for _, spec := range old.Imports {
			importedBefore[importName(spec)] = true
		}
	}
	imported := map[string]bool{}
	for _, spec := range slices.Clone(file.Imports) {
		name := importName(spec)
		imported[name] = true
		isStandard := slices.Contains(strings.Fields(goPackages), importPath(spec)) && spec.Name == nil
		if !used[name] && (usedBefore[name] || isStandard && !importedBefore[name]) && astutil.DeleteNamedImport(file.positions, file.File, alias(spec), importPath(spec)) {
			p.note("removed the unused import of %s from %s", name, p.path)
			after = file.withImportsIn(after)
		}
	}
	for pkg := range strings.FieldsSeq(goPackages) {
		// A name that the file used without importing it is a variable of the package.
		if name := path.Base(pkg); used[name] && !imported[name] && usedBefore[name] == importedBefore[name] && astutil.AddImport(file.positions, file.File, pkg) {
			p.note("added the missing import of %s to %s", pkg, p.path)
			after = file.withImportsIn(after)
		}
	}
	if clean, err := format.Source([]byte(before)); before == "" || err == nil && string(clean) == before {
		if formatted, err := format.Source([]byte(after)); err == nil {
			return string(formatted)
		}
	}
	return after
}

// withGoImports adds a block's imports to the file's own group.
func withGoImports(lines []string, statements [][]string) []string {
	text := joinLines(lines)
	file, wanted := parseGo(text), parseGo("package p\n"+joinLines(slices.Concat(statements...)))
	if wanted == nil {
		return lines
	}
	for _, spec := range wanted.Imports {
		if astutil.AddNamedImport(file.positions, file.File, alias(spec), importPath(spec)) {
			text = file.withImportsIn(text)
		}
	}
	return splitLines(text)
}

// withImportsIn copies the tree's imports into text. Printing the whole tree
// would reformat lines that the edit did not touch.
func (f *goFile) withImportsIn(text string) string {
	var printed strings.Builder
	if err := format.Node(&printed, f.positions, f.File); err != nil {
		return text
	}
	section := func(lines []string) span {
		start := headerEnd(lines)
		if spans := importSpans(lines); len(spans) > 0 {
			return span{start, spans[len(spans)-1].end}
		}
		return span{start, start}
	}
	old, fresh := splitLines(text), splitLines(printed.String())
	to, from := section(old), section(fresh)
	return joinLines(slices.Concat(old[:to.start], fresh[from.start:from.end], old[to.end:]))
}

// qualifiers are the names before a dot that the file does not declare.
func (f *goFile) qualifiers() map[string]bool {
	names := map[string]bool{}
	ast.Inspect(f.File, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				names[name.Name] = true
			}
		}
		return true
	})
	return names
}

func importPath(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	return unquoted
}

func alias(spec *ast.ImportSpec) string {
	if spec.Name == nil {
		return ""
	}
	return spec.Name.Name
}

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(importPath(spec))
}
