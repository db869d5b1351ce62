package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// repository is what git's own files add to the .gitignore files of one work
// tree. A folder without git has one too, with the user's global rules.
type repository struct {
	gitDir   string // "" without git
	excludes *ruleList
	foldCase bool
	tracked  func() []string // sorted; read only once something is ignored
}

func openRepository(top string) *repository {
	repo := &repository{gitDir: gitDirOf(top)}
	home, _ := os.UserHomeDir() // without one there are no global rules
	userDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	config := gitConfig{home: home, gitDir: repo.gitDir, values: map[string]string{"core.excludesfile": filepath.Join(userDir, "ignore")}}
	if !gitTruth(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		config.read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), 0)
	}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		config.read(global, 0)
	} else {
		config.read(filepath.Join(userDir, "config"), 0)
		config.read(filepath.Join(home, ".gitconfig"), 0)
	}
	// A linked worktree shares its settings and excludes with the main one.
	common := resolveFrom(repo.gitDir, strings.TrimSpace(readGitFile(filepath.Join(repo.gitDir, "commondir"))))
	if repo.gitDir != "" {
		config.read(filepath.Join(common, "config"), 0)
	}
	repo.foldCase = gitTruth(config.values["core.ignorecase"])
	repo.excludes = readRules(config.path(top, config.values["core.excludesfile"]), 0, repo.foldCase, nil)
	repo.tracked = func() []string { return nil }
	if repo.gitDir != "" {
		repo.excludes = readRules(filepath.Join(common, "info", "exclude"), 0, repo.foldCase, repo.excludes)
		repo.tracked = sync.OnceValue(func() []string {
			return readTracked(repo.gitDir, config.values["extensions.objectformat"])
		})
	}
	return repo
}

// tracks reports whether git tracks path or, for a folder, anything in it.
func (r *repository) tracks(path string, isDir bool) bool {
	tracked := r.tracked()
	if _, found := slices.BinarySearch(tracked, path); found || !isDir {
		return found
	}
	i, _ := slices.BinarySearch(tracked, path+"/")
	return i < len(tracked) && strings.HasPrefix(tracked[i], path+"/")
}

// gitDirOf follows the .git file of a linked worktree or a submodule.
func gitDirOf(top string) string {
	dir := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(readGitFile(dir), "gitdir:"); ok {
		dir = resolveFrom(top, strings.TrimSpace(target))
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	return dir
}

func resolveFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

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
