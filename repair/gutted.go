package repair

import (
	"fmt"
	"slices"
	"strings"

	"darn/coder"
	"darn/index/syntax"
	"darn/internal/intent"
	"darn/validate"
	"darn/workspace"
)

// gutted finds a function that the change stripped of its work: one that now
// ignores an input, or a value that it works out, or has lost most of its body.
func gutted(d changed) string {
	after := functions(d.path, d.after)
	for name, old := range functions(d.path, d.before) {
		fresh, ok := after[name]
		if !ok || slices.Equal(old, fresh) || len(old) == 0 || len(fresh) == 0 {
			continue
		}
		if len(old) > 6 && 3*len(fresh) <= len(old) {
			return fmt.Sprintf("drops most of what %s did", name)
		}
		for _, input := range inputs(fresh) {
			if uses(old, input) > 1 && uses(fresh, input) == 1 {
				return fmt.Sprintf("makes %s ignore %s", name, input)
			}
		}
	}
	return ""
}

// WithoutItsLine returns, for a change that rewrites one line, the change that deletes
// that line instead, if that leaves sound code.
func WithoutItsLine(changes []workspace.Change) (without workspace.Change, line validate.Location, ok bool) {
	if len(changes) != 1 || changes[0].Op != workspace.Write {
		return without, line, false
	}
	without = changes[0]
	hunks := workspace.DiffLines(without.Before(), without.Text)
	if len(hunks) != 1 || hunks[0].Old.Count != 1 || hunks[0].New.Count != 1 {
		return without, line, false
	}
	without.Text = strings.Join(slices.Delete(strings.SplitAfter(without.Text, "\n"), hunks[0].New.From(), hunks[0].New.To()), "")
	return without, validate.Location{Path: without.Path, Line: hunks[0].Old.Start}, validate.CheckChange(without) == nil
}

// functions maps each function's name to its lines of code, less docstrings.
func functions(path, text string) map[string][]string {
	symbols, _ := syntax.Symbols(path, []byte(text)) // an unparsable file has none
	lines := strings.Split(text, "\n")
	bodies := map[string][]string{}
	for _, s := range symbols {
		if s.Kind != "function" && s.Kind != "method" {
			continue
		}
		bodies[s.Qualified()] = append(bodies[s.Qualified()], bodyOf(lines, s)...)
	}
	return bodies
}

func bodyOf(lines []string, s syntax.Symbol) []string {
	var body strings.Builder
	for i, part := range strings.Split(strings.ReplaceAll(strings.Join(lines[s.StartLine-1:s.EndLine], "\n"), `'''`, `"""`), `"""`) {
		if i%2 == 0 {
			body.WriteString(part)
		}
	}
	return code(strings.Split(body.String(), "\n"))
}

func ignoresAnInput(function []string) bool {
	return len(function) > 1 && slices.ContainsFunc(inputs(function), func(name string) bool {
		return uses(function, name) == 1 && name[0] != '_' && name != "args" && name != "kwargs"
	})
}

// inputs are a function's parameters, and the variables that it assigns or loops with.
func inputs(function []string) []string {
	var names []string
	_, parameters, _ := strings.Cut(function[0], "(")
	for parameter := range strings.SplitSeq(parameters, ",") {
		if words := intent.Identifiers(parameter); len(words) > 0 && words[0] != "self" && words[0] != "cls" && !isLiteral(words[0]) {
			names = append(names, words[0])
		}
	}
	for _, line := range function[1:] {
		_, loop, _ := strings.Cut(" "+line, " for ")
		if variables, _, found := strings.Cut(loop, " in "); found {
			names = append(names, intent.Identifiers(variables)...)
		}
		if words := coder.Units(line); len(words) > 2 && words[1] == "=" && !strings.HasSuffix(line, ",") && strings.Contains(line, " = ") {
			names = append(names, words[0])
		}
	}
	return names
}

func uses(function []string, name string) int {
	count := 0
	for _, word := range intent.Identifiers(strings.Join(function, "\n")) {
		if word == name {
			count++
		}
	}
	return count
}
