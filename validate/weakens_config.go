package validate

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const (
	// checkConfigs matches the files whose only job is to configure a check.
	checkConfigs = `^(\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|` +
		`\.golangci\.\w+|\.eslint(rc.*|ignore)|(eslint|jest|vitest)\.config\.\w+|\.mocharc.*|tsconfig.*\.json|\.?clippy\.toml)$`
	// checkSections matches the sections that do so in files with other jobs too.
	checkSections = `^\[+(tool[.:](pytest|ruff|mypy|pyright|pylint|tox)|flake8|mypy|pycodestyle|(workspace\.)?lints)`
	// narrowing matches settings that make a check see less, in a configuration that is new.
	narrowing = `(?i)ignore|exclude|deselect|norecurse|testpaths|python_(files|functions|classes)|testMatch|testRegex|` +
		`disable|"?allow"?$|passWithNoTests|collect-only|--co\b|[\s"'=]-[kmp] `
	checkNames = `^(pre|post)?(test|lint|check|typecheck|vet)`
)

func isCheckConfig(file string) bool {
	return regexp.MustCompile(checkConfigs).MatchString(path.Base(file))
}

// weakenedConfig objects to any change in how an existing check is set up,
// since what a setting does cannot be told from outside its tool.
func weakenedConfig(file, before, after string) string {
	var old, now []string
	switch name := path.Base(file); {
	case isCheckConfig(file):
		old, now = settings(before, ""), settings(after, "")
	case name == "pyproject.toml" || name == "setup.cfg" || name == "Cargo.toml":
		old, now = settings(before, checkSections), settings(after, checkSections)
	case name == "package.json":
		return weakenedPackage(before, after)
	case strings.EqualFold(name, "Makefile") || name == "GNUmakefile":
		return weakenedMakefile(before, after)
	}
	narrows := func(line string) bool { return regexp.MustCompile(narrowing).MatchString(line) }
	same := slices.EqualFunc(old, now, func(a, b string) bool { return squeeze(a) == squeeze(b) })
	if same || len(old) == 0 && !slices.ContainsFunc(now, narrows) {
		return ""
	}
	return "changes how the checks are configured"
}

// settings lists a file's lines less comments: all, or those in the sections that match.
func settings(text, sections string) []string {
	var lines []string
	wanted, header := regexp.MustCompile(sections), regexp.MustCompile(`^\[+[\w.:*, -]+\]+`)
	inside := sections == ""
	for line := range strings.SplitSeq(text, "\n") {
		if header.MatchString(line) {
			inside = wanted.MatchString(line)
		}
		if line = strings.TrimSpace(line); inside && line != "" && !hasPrefix(line, "#", ";", "//") {
			lines = append(lines, line)
		}
	}
	return lines
}

func weakenedPackage(before, after string) string {
	var old, now struct {
		Scripts                                 map[string]string
		Jest, Mocha, EslintConfig, EslintIgnore any
	}
	if json.Unmarshal([]byte(before), &old) != nil {
		return "" // new, or damaged already
	}
	_ = json.Unmarshal([]byte(after), &now) // if it is damaged now, its scripts count as gone
	isCheck := regexp.MustCompile(checkNames)
	for _, name := range slices.Sorted(maps.Keys(old.Scripts)) {
		if script := old.Scripts[name]; isCheck.MatchString(name) && now.Scripts[name] != script && !strings.Contains(script, "no test specified") {
			return "changes the " + name + " script"
		}
	}
	old.Scripts, now.Scripts = nil, nil
	if !reflect.DeepEqual(old, now) {
		return "changes how the checks are configured"
	}
	return ""
}

// weakenedMakefile objects to a change in a check's rule, or in a rule or variable that it uses.
func weakenedMakefile(before, after string) string {
	old, now := makeEntries(before), makeEntries(after)
	isCheck := regexp.MustCompile(checkNames)
	queue := slices.DeleteFunc(slices.Sorted(maps.Keys(old)), func(name string) bool { return !isCheck.MatchString(name) })
	for i := 0; i < len(queue); i++ {
		name := queue[i]
		if lostWords(old[name], now[name], isCheck.MatchString(name)) {
			return "changes " + name + ", which the checks use"
		}
		for _, used := range regexp.MustCompile(`[\w.-]+`).FindAllString(old[name], -1) {
			if _, defined := old[used]; defined && !slices.Contains(queue, used) {
				queue = append(queue, used)
			}
		}
	}
	return ""
}

// lostWords reports whether an entry changed other than by gaining file names, as a new source file needs.
func lostWords(before, after string, exact bool) bool {
	old := strings.Fields(before)
	now := slices.DeleteFunc(strings.Fields(after), func(word string) bool {
		return !exact && path.Ext(word) != "" && !strings.HasPrefix(word, "-") && !slices.Contains(old, word)
	})
	return !slices.Equal(old, now)
}

// makeEntries maps each target and variable to all the text that defines it.
func makeEntries(text string) map[string]string {
	entries := map[string]string{}
	start := regexp.MustCompile(`^(?:export |override )?([\w.-]+)\s*(?:[:?+]*=|:)`)
	name := ""
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		if m := start.FindStringSubmatch(line); m != nil {
			name = m[1]
		} else if strings.HasPrefix(line, "#") || line == "" {
			continue
		} else if !strings.HasPrefix(line, "\t") {
			name = ""
		}
		if name != "" && name != ".PHONY" {
			entries[name] += line + "\n"
		}
	}
	return entries
}
