package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"darn/index/syntax"
)

//go:embed definitions.py
var pythonScript string

// ctagsKinds gives, for each language, ctags's parser and those of its kinds
// that the map sets out to hold: no fields, parameters or imports.
var ctagsKinds = map[string][2]string{
	"bash":       {"Sh", "f"},
	"c":          {"C++", "cdefgstuv"},
	"cpp":        {"C++", "cdefgnstuv"},
	"csharp":     {"C#", "cEegimnpst"},
	"java":       {"Java", "acegim"},
	"javascript": {"JavaScript", "cfgGmS"},
	"kotlin":     {"Kotlin", "cimoT"},
	"lua":        {"Lua", "f"},
	"markdown":   {"Markdown", "csStTu"},
	"php":        {"PHP", "cdfint"},
	"protobuf":   {"Protobuf", "egmrs"},
	"ruby":       {"Ruby", "cfmS"},
	"rust":       {"Rust", "efgiMnPstv"},
	"sql":        {"SQL", "DfipPtTV"},
	"tsx":        {"TypeScript", "acefgGimn"},
	"typescript": {"TypeScript", "acefgGimn"},
}

// patterns stand in for ctags where it has no parser: a keyword that starts a
// line, after any modifiers, and then the name.
var patterns = map[string]string{
	"scala":  `^\s*(?:(?:@\w+|[a-z]+(?:\[\w+\])?) )*(?:def|class|object|trait|enum|type) ([A-Za-z_]\w*)`,
	"swift":  `^\s*(?:(?:@\w+|[a-z]+) )*(?:func|class|struct|enum|protocol|actor|typealias) ([A-Za-z_]\w*)\s*[(<:{=]`,
	"svelte": scriptPattern,
	"vue":    scriptPattern,
}

const scriptPattern = `^\s*(?:export )?(?:async )?(?:(?:function )?(\w+)\([^()]*\)(?:: [^=]+)? \{$|const (\w+) = (?:async )?\([^()]*\) =>)`

func reference(language string, files []string) ([]definition, error) {
	switch {
	case language == "go":
		return goDefinitions(files), nil
	case language == "python":
		out, err := output(files, "python3", "-W", "ignore", "-c", pythonScript)
		if err != nil {
			return nil, err
		}
		var found []definition
		err = json.Unmarshal(out, &found)
		return found, err
	case patterns[language] != "":
		return matchingLines(regexp.MustCompile(patterns[language]), files)
	}
	return tags(ctagsKinds[language][0], ctagsKinds[language][1], files)
}

func goDefinitions(files []string) []definition {
	var found []definition
	for _, path := range files {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		line := func(at token.Pos) int { return positions.PositionFor(at, false).Line }
		add := func(node ast.Node, names ...*ast.Ident) bool {
			for _, name := range names {
				if name.Name != "_" {
					found = append(found, definition{Path: path, Name: name.Name, Line: line(node.Pos()), End: line(node.End() - 1)})
				}
			}
			return false
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				return add(node, node.Name)
			case *ast.TypeSpec:
				return add(node, node.Name)
			case *ast.ValueSpec:
				return add(node, node.Names...)
			}
			return true
		})
	}
	return found
}

func tags(language, kinds string, files []string) ([]definition, error) {
	out, err := output(files, "ctags", "--options=NONE", "--language-force="+language, "--kinds-"+language+"="+kinds,
		"--extras=-{anonymous}", "--sort=no", "-x", "--_xformat=%F\t%n\t%N", "-L", "-")
	var found []definition
	for row := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimSpace(row), "\t", 3)
		if len(fields) < 3 || isAnonymous(fields[2]) {
			continue
		}
		line, err := strconv.Atoi(fields[1])
		if err != nil {
			return nil, err
		}
		found = append(found, definition{
			Path: fields[0], Line: line, Name: strings.ReplaceAll(fields[2], `\\`, `\`),
		})
	}
	return found, err
}

// isMistake recognises what ctags takes for a definition and is none: an import,
// an annotation, a lambda's parameter, the type in Rust's &'static str, or a
// JavaScript object of data, which it calls a class.
func (d definition) isMistake(line string) bool {
	name := d.Name
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "export {") || strings.HasPrefix(line, "} from ") ||
		strings.HasPrefix(line, "type ") && strings.HasSuffix(line, ",") && !strings.ContainsAny(line, "<=") ||
		strings.HasPrefix(line, "@"+name) || strings.Contains(line, "{ "+name+" ->") || strings.Contains(line, "'static "+name) ||
		syntax.Language(d.Path) == "javascript" && (strings.Contains(line, name+": {") || strings.Contains(line, name+" = {"))
}

func isAnonymous(name string) bool {
	return strings.HasPrefix(name, "__anon") || strings.HasPrefix(name, "Anonymous") || name == "<lambda>"
}

func matchingLines(pattern *regexp.Regexp, files []string) ([]definition, error) {
	var found []definition
	for _, path := range files {
		src, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(string(src), "\n") {
			if m := pattern.FindStringSubmatch(line); m != nil {
				found = append(found, definition{Path: path, Name: strings.Join(m[1:], ""), Line: i + 1})
			}
		}
	}
	return found, nil
}

// output runs a program with the names of files as its input.
func output(files []string, program string, arguments ...string) ([]byte, error) {
	command := exec.CommandContext(context.Background(), program, arguments...)
	command.Stdin = bytes.NewBufferString(strings.Join(files, "\n") + "\n")
	return command.Output()
}

// bare drops what tools spell differently: qualifiers, quotes, spaces and the word "operator".
func bare(name string) string {
	name = name[strings.LastIndexAny(strings.TrimRight(name, ".:"), ".:")+1:]
	return strings.NewReplacer(" ", "", "`", "", `"`, "", "'", "", "[", "", "]", "", "operator", "").Replace(name)
}
