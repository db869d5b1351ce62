package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// FindRoot returns the top of the git work tree that holds dir, or else dir.
func FindRoot(dir string) string {
	start, err := filepath.Abs(dir)
	if err != nil {
		return dir
	}
	for at := start; ; at = filepath.Dir(at) {
		// In a linked work tree or a submodule, .git is a file.
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			return start
		}
	}
}

// repository is what git's own files add to the .gitignore files of one work
// tree. A folder without git has one too, with the user's global rules.
type repository struct {
	gitDir   string // "" without git
	excludes *ruleList
	foldCase bool
	tracked  func() []string // sorted; read only once something is ignored
}

func openRepository(top string) *repository {
	own, common := gitFolders(top)
	repo := &repository{gitDir: own}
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

// gitFolders follows the .git file of a linked worktree or a submodule. The
// first folder is the work tree's own; the second, which holds the settings, it
// may share with others. Both are "" without git.
func gitFolders(top string) (own, common string) {
	dir := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(readGitFile(dir), "gitdir:"); ok {
		dir = resolveFrom(top, strings.TrimSpace(target))
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", ""
	}
	return dir, resolveFrom(dir, strings.TrimSpace(readGitFile(filepath.Join(dir, "commondir"))))
}

func resolveFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// readGitFile returns "" for a file that is missing, or that reading could hang on.
func readGitFile(file string) string {
	const limit = 256 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return ""
	}
	data, _ := os.ReadFile(file) // like git, go on without an unreadable file
	return string(data)
}
