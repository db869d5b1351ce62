// Symbolrecall measures how many of the definitions that another tool finds
// in some folders are in darn's symbol map:
//
//	go run ./bench/symbolrecall [-missed] FOLDER...
//
// It needs python3 and Universal Ctags. docs/languages.md has the method.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"

	"darn/index/syntax"
)

// definition is what a reference tool found. With an end line, the range must
// match exactly; without, the line must lie in the symbol's range.
type definition struct {
	Path, Name string
	Line, End  int
}

type tally struct{ found, local, mistakes, missed int }

func main() {
	showMissed := flag.Bool("missed", false, "list the definitions that were not found")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() == 0 {
		log.Fatal("name the folders to measure")
	}
	if err := run(flag.Args(), *showMissed); err != nil {
		log.Fatal(err)
	}
}

func run(folders []string, showMissed bool) error {
	files, err := filesByLanguage(folders)
	if err != nil {
		return err
	}
	fmt.Println("| Language | Files | Definitions | Found | Recall | Inside functions | Not definitions |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, language := range slices.Sorted(maps.Keys(files)) {
		definitions, err := reference(language, files[language])
		if err != nil {
			return fmt.Errorf("read %s with the reference tool: %w", language, err)
		}
		n, err := compare(definitions, showMissed)
		if err != nil {
			return err
		}
		if total := n.found + n.missed; total > 0 {
			fmt.Printf("| %s | %d | %d | %d | %.2f%% | %d | %d |\n",
				language, len(files[language]), total, n.found, 100*float64(n.found)/float64(total), n.local, n.mistakes)
		}
	}
	return nil
}

func filesByLanguage(folders []string) (map[string][]string, error) {
	files := map[string][]string{}
	for _, folder := range folders {
		err := filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, err error) error {
			if language := syntax.Language(path); err == nil && language != "" && entry.Type().IsRegular() && !strings.Contains(path, ".min.") {
				files[language] = append(files[language], path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func compare(definitions []definition, showMissed bool) (tally, error) {
	var n tally
	var path string
	var symbols []syntax.Symbol
	var lines []string
	for _, d := range definitions {
		if d.Path != path {
			path = d.Path
			src, err := os.ReadFile(path)
			if err != nil {
				return n, err
			}
			lines = strings.Split(string(src), "\n")
			if symbols, err = syntax.Symbols(path, src); err != nil {
				log.Print(err) // and its definitions count as missed
			}
		}
		switch {
		case slices.ContainsFunc(symbols, d.matches):
			n.found++
		case d.End == 0 && d.isMistake(lines[min(d.Line, len(lines))-1]):
			n.mistakes++
		case d.End == 0 && isInFunction(path, lines, d.Line):
			n.local++
		default:
			n.missed++
			if showMissed {
				log.Printf("%s:%d: %s", d.Path, d.Line, d.Name)
			}
		}
	}
	return n, nil
}

func (d definition) matches(s syntax.Symbol) bool {
	if d.End > 0 {
		return s.Name == d.Name && s.StartLine == d.Line && s.EndLine == d.End
	}
	// ctags calls TEST(Cart, Adds) "TEST", and "add: function sum()" by both names.
	otherName := d.Line == s.StartLine && strings.Contains(s.Signature, d.Name+"(")
	return otherName || s.StartLine <= d.Line && d.Line <= s.EndLine && bare(s.Name) == bare(d.Name)
}

// isInFunction reports whether a line lies below the head of a function, with or
// without a name, where the map has no symbols by design. A function that the
// grammar failed on may have the wrong range, and excuses nothing.
func isInFunction(path string, lines []string, line int) bool {
	if syntax.Language(path) == "lua" {
		return isUnderLuaFunction(lines[:min(line, len(lines))])
	}
	tree, err := syntax.Parse(path, []byte(strings.Join(lines, "\n")))
	if err != nil {
		return false
	}
	defer tree.Close()
	text := lines[min(line, len(lines))-1]
	at := sitter.Point{Row: uint32(line - 1), Column: uint32(len(text) - len(strings.TrimLeft(text, " \t")))}
	for node := tree.Root().NamedDescendantForPointRange(at, at); node != nil; node = node.Parent() {
		if slices.Contains(strings.Fields(functionNodes), node.Type()) && node.StartPoint().Row < at.Row && !node.HasError() {
			return true
		}
	}
	return false
}

const functionNodes = `function_body function_definition function_declaration function_expression function_item
	arrow_function method method_declaration method_definition singleton_method lambda_literal lambda_expression`

// isUnderLuaFunction goes by the indentation of the last line, for want of a tree.
func isUnderLuaFunction(lines []string) bool {
	indent := math.MaxInt
	for i, line := range slices.Backward(lines) {
		code := strings.TrimLeft(line, " \t")
		if depth := len(line) - len(code); code != "" && depth < indent {
			if indent = depth; i < len(lines)-1 && strings.Contains(code, "function") && !strings.HasPrefix(code, "--") {
				return true
			}
		}
	}
	return false
}
