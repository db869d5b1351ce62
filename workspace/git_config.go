package workspace

import (
	"path/filepath"
	"slices"
	"strings"
)

// gitConfig collects "section.key" values; later files override earlier ones.
type gitConfig struct {
	home, gitDir string
	values       map[string]string
}

func (c gitConfig) read(file string, depth int) {
	const maxIncludeDepth = 10
	section := ""
	for line := range strings.Lines(strings.TrimPrefix(readGitFile(file), "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section, line, _ = strings.Cut(line[1:], "]")
		}
		key, value, hasValue := strings.Cut(line, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), unquoteGitValue(value)
		if !hasValue {
			value = "true"
		}
		if key == "path" && depth < maxIncludeDepth && c.includes(section, filepath.Dir(file)) {
			c.read(c.path(filepath.Dir(file), value), depth+1)
		}
		c.values[strings.ToLower(section)+"."+key] = value
	}
}

// includes reports whether section is [include], or an [includeIf "gitdir:…"] that applies.
func (c gitConfig) includes(section, dir string) bool {
	name, condition, _ := strings.Cut(section, " ")
	pattern, byFolder := strings.CutPrefix(unquoteGitValue(condition), "gitdir:")
	if !byFolder || !strings.EqualFold(name, "includeIf") {
		return strings.EqualFold(section, "include")
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "./") || filepath.IsAbs(pattern) {
		pattern = filepath.ToSlash(c.path(dir, pattern))
	} else {
		pattern = "**/" + pattern
	}
	return matchGlob(pattern, filepath.ToSlash(c.gitDir))
}

func (c gitConfig) path(dir, value string) string {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return filepath.Join(c.home, rest)
	}
	return resolveFrom(dir, value)
}

func unquoteGitValue(raw string) string {
	var value []byte
	quoted := false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(raw):
			i++
			value = append(value, raw[i])
		case (c == '#' || c == ';') && !quoted:
			i = len(raw)
		default:
			value = append(value, c)
		}
	}
	return strings.TrimSpace(string(value))
}

func gitTruth(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}
