package index

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"darn/index/syntax"
)

// Filter narrows a listing. An empty field lets everything through.
type Filter struct {
	Name     string // part of a name, in any case; "Index.Close" names the parent too
	Exact    bool   // Name is the whole name, in its case
	Kind     string
	Path     string // a file, a folder or a glob
	Language string
	Limit    int // Symbols reads no further file once it has this many; 0 for no limit
}

// filesMatching applies the filter's Path and Language to the indexed files.
func (x *Index) filesMatching(filter Filter) (files []int) {
	prefix := path.Clean(filter.Path)
	if prefix == "." || isGlob(prefix) {
		prefix = ""
	}
	file, _ := slices.BinarySearchFunc(x.files, prefix, func(f File, prefix string) int { return strings.Compare(f.Path, prefix) })
	for ; file < len(x.files) && strings.HasPrefix(x.files[file].Path, prefix); file++ {
		if filter.MatchesFile(x.files[file].Path) {
			files = append(files, file)
		}
	}
	return files
}

// MatchesFile applies the filter's Path and Language.
func (f Filter) MatchesFile(file string) bool {
	return (f.Path == "" || matchesPath(path.Clean(f.Path), file)) && (f.Language == "" || matchesLanguage(f.Language, file))
}

func matchesPath(pattern, file string) bool {
	if rest, ok := strings.CutPrefix(file, pattern); pattern == "." || ok && (rest == "" || rest[0] == '/') {
		return true
	}
	if !isGlob(pattern) {
		return false
	}
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}

// isGlob leaves out brackets, which are common in the names of route folders.
func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?{") }

// matchesLanguage takes a language by its name or by a file extension.
func matchesLanguage(want, file string) bool {
	want = strings.ToLower(want)
	language := syntax.Language(file)
	if language == "" {
		return strings.EqualFold(path.Ext(file), "."+want)
	}
	want = cmp.Or(syntax.Language("file."+want), want)
	return language == want || language == "tsx" && want == "typescript"
}

// MatchesKind applies the filter's Kind.
func (f Filter) MatchesKind(s syntax.Symbol) bool {
	return f.Kind == "" || strings.EqualFold(f.Kind, s.Kind)
}

// Resolve takes a filter as a user types it. It refuses a kind, a language or a
// path that nothing could match, which would otherwise look like no results.
func (x *Index) Resolve(f Filter) (_ Filter, err error) {
	if kinds := strings.Fields(syntax.Kinds); f.Kind != "" && !slices.Contains(kinds, strings.ToLower(f.Kind)) {
		return f, fmt.Errorf("there is no kind %q; use one of %s", f.Kind, strings.Join(kinds, ", "))
	}
	f.Language = strings.TrimPrefix(f.Language, ".")
	known := f.Language == "" || slices.Contains(syntax.Languages(), strings.ToLower(f.Language)) || syntax.Language("file."+f.Language) != ""
	if !known && len(x.filesMatching(Filter{Language: f.Language})) == 0 {
		return f, fmt.Errorf("there is no language %q; use a file's extension, or one of %s", f.Language, strings.Join(syntax.Languages(), ", "))
	}
	f.Path, err = x.ResolvePath(f.Path)
	return f, err
}

// ResolvePath turns a path as a user types it into one for a Filter. It may be
// absolute, or start from the workspace's root or from the current folder.
func (x *Index) ResolvePath(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	candidates := []string{typed}
	if absolute, err := filepath.Abs(typed); err == nil {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			absolute = resolved
		}
		if local, err := filepath.Rel(x.ws.Root(), absolute); err == nil && filepath.IsLocal(local) {
			candidates = append(candidates, local)
		}
	}
	if first, _, _ := strings.Cut(filepath.ToSlash(typed), "/"); first == "." {
		slices.Reverse(candidates) // "." is where the user is
	}
	for _, candidate := range candidates {
		filter := Filter{Path: path.Clean(filepath.ToSlash(candidate))}
		if len(x.filesMatching(filter)) > 0 {
			return filter.Path, nil
		}
	}
	for _, candidate := range candidates {
		if _, err := os.Lstat(filepath.Join(x.ws.Root(), candidate)); err == nil && filepath.IsLocal(candidate) {
			return path.Clean(filepath.ToSlash(candidate)), nil // there, but with nothing indexed
		}
	}
	return "", fmt.Errorf("nothing in %s matches the path %s; name a folder, file or glob in it", x.ws.Root(), typed)
}
