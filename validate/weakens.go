package validate

import (
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"darn/index/syntax"
	"darn/workspace"
)

//go:embed weakens.json
var weakensJSON []byte

// A trick is text that a change must not add to a file.
type trick struct {
	Files, Pattern, Why string
	Code                bool // only in source files: prose may mention it
	New                 bool // in a new file too
}

var tricks = sync.OnceValue(func() []trick { return mustDecode[[]trick](weakensJSON) })

// Weakens says how a change weakens a test or the checks' configuration, or
// returns "". Adding a test or an assertion is fine. It cannot know what the
// task asks for, so a wanted edit to a test is reported too. Without a Base, a
// deleted or renamed file is judged by its name alone.
func Weakens(change workspace.Change) string {
	before := ""
	if change.Base != nil {
		before = change.Base.Text
	}
	var why string
	switch change.Op {
	case workspace.Write:
		why = addedTrick(change, before)
		if why == "" {
			why = weakenedText(change.Path, before, change.Text)
		}
	case workspace.Delete:
		why = weakenedText(change.Path, before, "")
		if workspace.IsTest(change.Path) || isCheckConfig(change.Path) {
			why = "deletes a file that the checks use"
		}
	case workspace.Rename:
		if isCheckConfig(change.Path) || workspace.IsTest(change.Path) && !stillFound(change.Path, change.To) ||
			isCheckConfig(change.To) || path.Base(change.To) == "conftest.py" {
			why = "renames it to " + change.To + ", which changes what the checks run"
		}
	}
	if why == "" {
		return ""
	}
	return change.Path + ": " + why
}

func addedTrick(change workspace.Change, before string) string {
	before, after := changedPart(before, change.Text)
	for _, t := range tricks() {
		if change.Base == nil && !t.New || t.Code && !isSource(change.Path) || !regexp.MustCompile(t.Files).MatchString(change.Path) {
			continue
		}
		pattern := regexp.MustCompile(t.Pattern)
		if now := pattern.FindAllStringIndex(after, -1); len(now) > len(pattern.FindAllStringIndex(before, -1)) {
			return fmt.Sprintf("%s (%s)", t.Why, firstNewLine(after, before, now))
		}
	}
	return ""
}

// changedPart leaves out the lines that two texts begin and end with alike.
func changedPart(before, after string) (string, string) {
	old, now := strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return strings.Join(old, ""), strings.Join(now, "")
}

func isSource(file string) bool {
	language := syntax.Language(file)
	return language != "" && language != "markdown"
}

// firstNewLine returns the first matching line that the old text lacks.
func firstNewLine(text, before string, matches [][]int) (line string) {
	for _, match := range matches {
		line, _, _ = strings.Cut(text[strings.LastIndexByte(text[:match[1]], '\n')+1:], "\n")
		if !strings.Contains(before, line) {
			break
		}
	}
	return shorten(strings.TrimSpace(line), detailLineBytes)
}

func weakenedText(file, before, after string) string {
	if why := weakenedConfig(file, before, after); why != "" {
		return why
	}
	switch extension := path.Ext(file); {
	case before == "":
		return ""
	case workspace.IsTest(file):
		return weakenedTests(file, before, after)
	case extension == ".rs":
		if why := weakenedTests(file, inlineTests(before), inlineTests(after)); why != "" {
			return why
		}
		return lostExample(rustExamples(before), rustExamples(after))
	case extension == ".py" || extension == ".rst":
		return lostExample(doctests(before), doctests(after))
	}
	return ""
}

// stillFound reports whether a test's runner would find it under a new name.
func stillFound(from, to string) bool {
	marks := regexp.MustCompile(`^test_|^test\.|^conftest\.|^Test|[._-](test|spec)\.|Tests?\.`)
	return workspace.IsTest(to) && path.Ext(from) == path.Ext(to) && !hasPrefix(path.Base(to), "_", ".") &&
		marks.MatchString(path.Base(from)) == marks.MatchString(path.Base(to)) &&
		path.Base(from) != "conftest.py" && (path.Dir(from) == path.Dir(to) || !inFolder(to, asideFolders()))
}

// inlineTests returns a Rust file's test modules and test functions.
func inlineTests(text string) string {
	var tests []string
	end := ""
	for line := range strings.SplitSeq(text, "\n") {
		if code := strings.TrimSpace(line); end == "" && (code == "#[cfg(test)]" || strings.HasSuffix(code, "test]") && strings.HasPrefix(code, "#[")) {
			end = line[:len(line)-len(strings.TrimLeft(line, " \t"))] + "}"
		}
		if end != "" {
			tests = append(tests, line)
			// An item on one line, such as "mod tests;", ends where it begins.
			if indent := strings.TrimSuffix(end, "}"); strings.HasPrefix(line, indent) && !hasPrefix(line[len(indent):], " ", "\t") &&
				(strings.HasSuffix(line, "}") || strings.HasSuffix(line, ";")) {
				end = ""
			}
		}
	}
	return strings.Join(tests, "\n")
}

// rustExamples lists the code blocks in a Rust file's doc comments.
func rustExamples(text string) []string {
	var examples []string
	inside := false
	for line := range strings.SplitSeq(text, "\n") {
		if line = strings.TrimSpace(line); !hasPrefix(line, "///", "//!") {
			continue
		}
		if line = strings.TrimSpace(line[len("///"):]); strings.HasPrefix(line, "```") {
			inside = !inside
		} else if inside && line != "" {
			examples = append(examples, line)
		}
	}
	return examples
}

// doctests lists Python's documented examples, each with its expected output.
func doctests(text string) []string {
	var examples []string
	inside := false
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(line)
		line, _, closed := strings.Cut(strings.ReplaceAll(line, "'''", `"""`), `"""`)
		switch {
		case strings.HasPrefix(line, ">>>"):
			examples, inside = append(examples, line), true
		case line == "":
			inside = false
		case inside:
			examples[len(examples)-1] += " " + line
		}
		inside = inside && !closed
	}
	return examples
}

func lostExample(before, after []string) string {
	kept := map[string]bool{}
	for _, example := range after {
		kept[squeeze(example)] = true
	}
	for _, example := range before {
		if !kept[squeeze(example)] {
			return fmt.Sprintf("changes or removes a documented example (%s)", shorten(example, detailLineBytes))
		}
	}
	return ""
}

// squeeze removes what a formatter may change: spacing and the kind of quote.
func squeeze(text string) string {
	var out strings.Builder
	var quote rune
	for _, c := range text {
		switch {
		case quote == 0 && (c == '"' || c == '\''):
			quote, c = c, '"'
		case c == quote:
			quote, c = 0, '"'
		case quote == 0 && (c == ' ' || c == '\t'):
			continue
		}
		out.WriteRune(c)
	}
	return out.String()
}
