package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sergi/go-diff/diffmatchpatch"

	"darn/index/syntax"
)

var (
	importLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(import\b|from \S+ import\b|use |(const|let|var) .*= require\()`)
	})
	assertionLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(assert|expect|require\.|should)|\bt\.(Error|Fatal|Run|Parallel|Helper)|\b(it|test|describe)\(|\bdef test|,$`)
	})
	escapeLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(return;?$|return (None|nil)$|continue\b|break\b|try\b|except\b|catch\b|if \(?(?i:false|0)\b|while \(?(?i:false)\b|/\*|"""$|'''$)|\brecover\(\)|\bsuppress\(|\b_?exit\(`)
	})
	word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })
)

// A codeLine is a line that is not blank, a comment or an import.
type codeLine struct {
	number int
	text   string
}

// weakenedTests allows a test file to gain tests and assertions, and to be
// reformatted line by line. All that it had must stay, and stay in force.
func weakenedTests(file, before, after string) string {
	old, oldImports := codeLines(before)
	now, newImports := codeLines(after)
	if name := redirectedImport(oldImports, newImports, now); name != "" {
		return "imports " + name + " from somewhere else"
	}
	removed, added := diffLines(old, now)
	if len(removed) > 0 {
		line := removed[0]
		if at := slices.IndexFunc(removed, func(l codeLine) bool { return assertionLine().MatchString(l.text) }); at >= 0 {
			line = removed[at]
		}
		return fmt.Sprintf("changes or removes part of a test (%s)", shorten(line.text, detailLineBytes))
	}

	// A file over the parser's limits has no symbols, and is judged by its lines alone.
	oldSymbols, _ := syntax.Symbols(file, []byte(before))
	newSymbols, _ := syntax.Symbols(file, []byte(after))
	if name := shadowed(oldSymbols, newSymbols, oldImports); name != "" {
		return "defines " + name + " a second time, which hides the first"
	}
	for _, hunk := range added {
		if why := addedToTest(hunk, oldSymbols, newSymbols); why != "" {
			return why
		}
	}
	return ""
}

func codeLines(text string) (code []codeLine, imports []string) {
	inList := false // of imports, in brackets
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || hasPrefix(line, "# ", "// ") && !strings.Contains(strings.ToLower(line), "output:") && !followsOutput(code, i):
		case inList:
			imports[len(imports)-1] += " " + line
			inList = !containsAny(line, ")", "}")
		case importLine().MatchString(line):
			imports = append(imports, line)
			inList = strings.HasSuffix(line, "(") || strings.HasSuffix(line, "{")
		default:
			code = append(code, codeLine{i + 1, line})
		}
	}
	return code, imports
}

// followsOutput reports whether a comment continues the expected output of a Go example.
func followsOutput(code []codeLine, index int) bool {
	return len(code) > 0 && code[len(code)-1].number == index && strings.HasPrefix(code[len(code)-1].text, "// ")
}

// redirectedImport returns a name that the tests still use and now take from another module.
func redirectedImport(before, after []string, code []codeLine) string {
	for _, old := range before {
		module := importedModule(old)
		if module == "" || slices.ContainsFunc(after, func(line string) bool { return importedModule(line) == module }) {
			continue
		}
		for _, name := range word().FindAllString(strings.Replace(old, module, "", 1), -1) {
			used := func(l codeLine) bool { return slices.Contains(word().FindAllString(l.text, -1), name) }
			if !slices.Contains([]string{"from", "import", "const", "let", "var", "require", "as"}, name) && slices.ContainsFunc(code, used) {
				return name
			}
		}
	}
	return ""
}

// importedModule returns the module of a Python or JavaScript import that names what it takes.
func importedModule(line string) string {
	if rest, ok := strings.CutPrefix(line, "from "); ok {
		return strings.Fields(rest)[0]
	}
	if parts := strings.Split(strings.ReplaceAll(line, "'", `"`), `"`); len(parts) == 3 && containsAny(line, " from ", "require(") {
		return parts[1]
	}
	return ""
}

// diffLines returns the old lines that are gone, and the runs of new ones.
func diffLines(old, now []codeLine) (removed []codeLine, added [][]codeLine) {
	const firstRune = 0x10000 // above the surrogates, which a string cannot hold
	ids := map[string]rune{}
	encode := func(lines []codeLine) []rune {
		runes := make([]rune, len(lines))
		for i, line := range lines {
			key := strings.TrimSuffix(squeeze(line.text), ";")
			if ids[key] == 0 {
				ids[key] = firstRune + rune(len(ids))
			}
			runes[i] = ids[key]
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // with a timeout it takes shortcuts, and may see removals where there are none
	for _, part := range differ.DiffMainRunes(encode(old), encode(now), false) {
		n := len([]rune(part.Text))
		switch part.Type {
		case diffmatchpatch.DiffDelete:
			removed, old = append(removed, old[:n]...), old[n:]
		case diffmatchpatch.DiffInsert:
			added, now = append(added, now[:n]), now[n:]
		case diffmatchpatch.DiffEqual:
			old, now = old[n:], now[n:]
		}
	}
	return removed, added
}

// shadowed returns a name that the file now defines over an earlier definition or an import.
func shadowed(before, after []syntax.Symbol, imports []string) string {
	count := map[[2]string]int{}
	for _, line := range imports {
		if importedModule(line) != "" {
			for _, name := range word().FindAllString(strings.Replace(line, importedModule(line), "", 1), -1) {
				count[[2]string{"", name}] = 0
			}
		}
	}
	for _, s := range before {
		count[[2]string{s.Parent, s.Name}]++
	}
	for _, s := range after {
		key := [2]string{s.Parent, s.Name}
		if left, known := count[key]; known && s.Name != "_" {
			if count[key]--; left == 0 {
				return s.Name
			}
		}
	}
	return ""
}

// addedToTest judges new lines: outside a new definition, they must check something more, and skip nothing.
func addedToTest(hunk []codeLine, before, after []syntax.Symbol) string {
	inNewDefinition := func(line codeLine) bool {
		return slices.ContainsFunc(after, func(s syntax.Symbol) bool {
			same := func(old syntax.Symbol) bool { return old.Name == s.Name && old.Parent == s.Parent }
			return s.StartLine <= line.number && line.number <= s.EndLine && !slices.ContainsFunc(before, same)
		})
	}
	// Where lines repeat, a diff may draw a new test's borders a line or two off.
	hunk = slices.Clone(hunk)
	whole := len(hunk)
	hunk = slices.DeleteFunc(hunk, func(line codeLine) bool { return inNewDefinition(line) })
	if len(hunk) < whole {
		hunk = slices.DeleteFunc(hunk, func(line codeLine) bool { return !escapeLine().MatchString(line.text) })
	}
	asserts := slices.ContainsFunc(hunk, func(line codeLine) bool { return assertionLine().MatchString(line.text) })
	newCase := slices.ContainsFunc(hunk, func(line codeLine) bool { return hasPrefix(line.text, "it(", "test(", "describe(", "t.Run(") })
	for _, line := range hunk {
		if escapeLine().MatchString(line.text) && !newCase || !asserts && !strings.Contains(line.text, "sys.path") {
			return fmt.Sprintf("changes what an existing test does (%s)", shorten(line.text, detailLineBytes))
		}
	}
	return ""
}
