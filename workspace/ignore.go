package workspace

import (
	"path/filepath"
	"slices"
	"strings"
)

// ignoreScope holds the ignore rules in force in one folder. Rules match paths
// from the top of the repository, which may lie above or below the workspace's
// root: prefix and strip make up the difference.
type ignoreScope struct {
	repo   *repository
	rules  *ruleList
	prefix string
	strip  int
}

// ruleList is one ignore file, chained to those that it overrides.
type ruleList struct {
	rules  []ignoreRule
	base   int // length of the file's folder, as a prefix of the paths below it
	weaker *ruleList
}

type ignoreRule struct {
	pattern  string
	head     string // what every match starts with
	tail     string // what every match ends with
	negated  bool
	dirOnly  bool
	anchored bool // matches the path, not just the name
}

// rootScope gathers the rules that apply to root from outside it. A root that
// its own repository ignores is taken as a project by itself.
func rootScope(root string) ignoreScope {
	top := FindRoot(root)
	repo := openRepository(top)
	scope := ignoreScope{repo: repo, rules: repo.excludes}
	below, err := filepath.Rel(top, root)
	if err != nil || below == "." {
		return scope
	}
	for name := range strings.SplitSeq(filepath.ToSlash(below), "/") {
		scope = scope.with(filepath.Join(top, scope.prefix, ".gitignore"), "")
		if scope.ignores(name, true) {
			repo = openRepository(root)
			return ignoreScope{repo: repo, rules: repo.excludes}
		}
		scope.prefix += name + "/"
	}
	return scope
}

// nestedScope is the scope of the repository whose top is the workspace folder
// dir, if there is one. Its rules replace those of its parent.
func nestedScope(root, dir string) (ignoreScope, bool) {
	repo := openRepository(filepath.Join(root, dir))
	return ignoreScope{repo: repo, rules: repo.excludes, strip: len(dir)}, repo.gitDir != ""
}

// with adds the rules of the ignore file in the workspace folder dir.
func (s ignoreScope) with(file, dir string) ignoreScope {
	s.rules = readRules(file, len(s.fromTop(dir)), s.repo.foldCase, s.rules)
	return s
}

func (s ignoreScope) fromTop(path string) string { return s.prefix + path[s.strip:] }

func (s ignoreScope) tracks(path string, isDir bool) bool {
	return s.repo.tracks(s.fromTop(path), isDir)
}

// ignores applies git's order: the deepest file first, and in it the last rule.
func (s ignoreScope) ignores(path string, isDir bool) bool {
	if s.rules == nil {
		return false
	}
	path = s.fromTop(path)
	if s.repo.foldCase {
		path = foldASCII(path)
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	for list := s.rules; list != nil; list = list.weaker {
		for i := range slices.Backward(list.rules) {
			rule, text := &list.rules[i], name
			if rule.anchored {
				text = path[list.base:]
			}
			if (isDir || !rule.dirOnly) && rule.matches(text) {
				return !rule.negated
			}
		}
	}
	return false
}

func (r *ignoreRule) matches(text string) bool {
	return strings.HasSuffix(text, r.tail) && strings.HasPrefix(text, r.head) &&
		matchGlob(r.pattern[len(r.head):], text[len(r.head):])
}

func readRules(file string, base int, foldCase bool, weaker *ruleList) *ruleList {
	text := readGitFile(file)
	if foldCase {
		text = foldASCII(text)
	}
	list := &ruleList{base: base, weaker: weaker}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if rule, ok := parseRule(line); ok {
			list.rules = append(list.rules, rule)
		}
	}
	if len(list.rules) == 0 {
		return weaker
	}
	return list
}

func parseRule(line string) (rule ignoreRule, ok bool) {
	line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	if strings.HasPrefix(line, "#") {
		return rule, false
	}
	line, rule.negated = strings.CutPrefix(trimUnescapedSpaces(line), "!")
	line, rule.dirOnly = strings.CutSuffix(line, "/")
	rule.anchored = strings.Contains(line, "/")
	rule.pattern = strings.TrimPrefix(line, "/")
	rule.head = rule.pattern
	if i := strings.IndexAny(rule.pattern, `*?[\`); i >= 0 {
		rule.head = rule.pattern[:i]
		rule.tail = rule.pattern[strings.LastIndexAny(rule.pattern, `*?[]\/`)+1:]
	}
	return rule, rule.pattern != ""
}

func trimUnescapedSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && len(trimmed) < len(line) {
		return line[:len(trimmed)+1]
	}
	return trimmed
}

// foldASCII lowers case as git does, keeping every byte in its place.
func foldASCII(s string) string {
	folded := []byte(s)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c + 'a' - 'A'
		}
	}
	return string(folded)
}
