//go:build unix

package workspace_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"darn/workspace"
)

// walkTree is a folder to walk, with a home folder and git settings of its own.
type walkTree struct {
	*testing.T
	dir string
}

func newWalkTree(t *testing.T) walkTree {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, ".gitconfig"))
	walkTree{t, home}.put(".gitconfig", "[user]\nname = t\nemail = t@example.com\n[protocol \"file\"]\nallow = always\n")
	return walkTree{t, t.TempDir()}
}

func (w walkTree) in(dir string) walkTree { return walkTree{w.T, filepath.Join(w.dir, dir)} }

func (w walkTree) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w walkTree) put(name, text string) {
	w.Helper()
	name = filepath.Join(w.dir, name)
	w.must(errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)))
}

func (w walkTree) touch(names ...string) {
	w.Helper()
	for _, name := range names {
		w.put(name, "")
	}
}

func (w walkTree) git(args ...string) string {
	w.Helper()
	out, err := exec.Command("git", append([]string{"-C", w.dir}, args...)...).CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (w walkTree) list() []string {
	w.Helper()
	ws, err := workspace.Open(w.dir)
	w.must(err)
	entries, err := ws.Walk(w.Context())
	w.must(err)
	var paths []string
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	return paths
}

func (w walkTree) want(paths ...string) {
	w.Helper()
	if got := w.list(); !slices.Equal(got, paths) {
		w.Errorf("walked %q\n  want %q", got, paths)
	}
}

func (w walkTree) wantAsGit() {
	w.Helper()
	paths := strings.FieldsFunc(w.git("ls-files", "-zco", "--exclude-standard"), func(r rune) bool { return r == 0 })
	slices.Sort(paths)
	w.want(paths...)
}

func TestWalkAgreesWithGitOnRandomRules(t *testing.T) {
	w := newWalkTree(t)
	w.git("init", "-q")
	folders := []string{"", "a/", "a/b/", "a/b/a/", "b/", "a.b/", "ab/", "ab/c d/", "B/a/"}
	for _, folder := range folders {
		for _, name := range []string{"c", "a.c", "abc", "x.C", "c ", "#c", "!c", "[c]", "*", "é.c", `c\`, "1", "-"} {
			w.touch(folder + name)
		}
	}
	pieces := []string{"a", "a", "b", "c", "c", "/", "/", "/", "*", "*", "**", "**/", "/**", "?", ".", ".c", "C", " ", `\ `, `\`, `\#`, `\!`, `\*`,
		"#", "!", "[a-c]", "[!a]", "[^b-c]", "[]c]", "[c-]", `[\-]`, "[[:digit:]]", "[[:upper:]a]", "[[:no:]]", "[", "]", "[[:a]", "é", "{a,b}", "[/]"}
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		var all strings.Builder
		for _, file := range []string{".gitignore", "a/.gitignore", "a/b/.gitignore", "ab/.gitignore", ".git/info/exclude"} {
			text := []string{"", "", "\ufeff"}[random.IntN(3)]
			for range random.IntN(7) {
				text += []string{"", "", "!"}[random.IntN(3)]
				for range 1 + random.IntN(4) {
					text += pieces[random.IntN(len(pieces))]
				}
				text += []string{"\n", "\n", "\r\n"}[random.IntN(3)]
			}
			text = strings.TrimSuffix(text, []string{"", "\n"}[random.IntN(2)])
			w.put(file, text)
			fmt.Fprintf(&all, "%s: %q\n", file, text)
		}
		if w.wantAsGit(); t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, &all)
		}
	}
}

func TestWalkNeedsNoGit(t *testing.T) {
	w := newWalkTree(t)
	w.put("web/.gitignore", "/out/\n")
	w.touch("web/out/x.js", "out/y.js", "web/src/out/z.js", ".darn/index/manifest")
	w.want("out/y.js", "web/.gitignore", "web/src/out/z.js")
}

func TestWalkKeepsIgnoredFilesThatGitTracks(t *testing.T) {
	for name, steps := range map[string][][]string{
		"version 2":   {{"init", "-q"}},
		"version 3":   {{"init", "-q"}, {"add", "-fN", "later.log"}},
		"version 4":   {{"init", "-q"}, {"update-index", "--index-version", "4"}},
		"SHA-256":     {{"init", "-q", "--object-format=sha256"}},
		"split index": {{"init", "-q"}, {"update-index", "--split-index"}, {"add", "-f", "later.log"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWalkTree(t)
			long := strings.Repeat("long", 50) + ".log"
			w.put(".gitignore", "*.log\nlib/\n")
			w.touch("a.log", "b.log", "later.log", long, "lib/deep/kept.go", "lib/deep/new.go", "lib/other/new.go", "z.log")
			w.git(steps[0]...)
			w.git("add", "-f", "a.log", long, "lib/deep/kept.go", "z.log")
			for _, step := range steps[1:] {
				w.git(step...)
			}
			w.wantAsGit()
		})
	}
}

func TestWalkReadsGitSettings(t *testing.T) {
	w := newWalkTree(t)
	home := walkTree{t, os.Getenv("HOME")}
	w.git("init", "-q")
	w.touch("a.one", "a.two", "a.three", "A.THREE")
	home.put(".config/git/ignore", "*.one\n")
	w.want("A.THREE", "a.three", "a.two")

	home.put("my rules", "*.two\n")
	home.put(".gitconfig", "[include]\n\tpath = more\n")
	home.put("more", "[Core] ; note\n\texcludesFile = \"~/my rules\" # note\n")
	w.want("A.THREE", "a.one", "a.three")
	w.wantAsGit()

	home.put("third", "*.three\n")
	home.put("work", "[core]\nexcludesfile=~/third\n")
	home.put(".gitconfig", "[includeIf \"gitdir:"+w.dir+"/\"]\npath=work\n[includeIf \"gitdir:/elsewhere/\"]\npath=more\n")
	w.git("config", "core.ignorecase", "true")
	w.want("a.one", "a.two")
	w.wantAsGit()
}

func TestWalkInWorktreeAndSubmodule(t *testing.T) {
	w := newWalkTree(t)
	lib, repo := w.in("lib"), w.in("repo")
	lib.touch("lib.go", "lib.gen")
	repo.put(".gitignore", "*.gen\n")
	repo.touch("main.go")
	for _, r := range []walkTree{lib, repo} {
		r.git("init", "-q")
		r.git("add", ".")
		r.git("commit", "-qm", "start")
	}
	repo.git("worktree", "add", "-q", "../linked")
	repo.put(".git/info/exclude", "*.tmp\n")
	linked := w.in("linked")
	linked.git("submodule", "add", "-q", lib.dir, "sub")
	linked.touch("a.tmp", "a.gen", "sub/new.gen")
	linked.want(".gitignore", ".gitmodules", "main.go", "sub/lib.gen", "sub/lib.go", "sub/new.gen")
}

func TestWalkBelowTheTopOfARepository(t *testing.T) {
	w := newWalkTree(t)
	w.git("init", "-q")
	w.put(".gitignore", "/app/web/out\n*.log\n/scratch\n")
	w.put("app/.gitignore", "/web/*.tmp\n")
	w.touch("app/web/out/x.js", "app/web/a.log", "app/web/b.log", "app/web/a.tmp", "app/web/a.js", "scratch/a.go")
	w.git("add", "-f", "app/web/b.log")
	w.in("app/web").want("a.js", "b.log")
	w.in("scratch").want("a.go")
}

func TestWalkTellsDependenciesFromSource(t *testing.T) {
	w := newWalkTree(t)
	w.git("init", "-q")
	w.put(".gitignore", "/dist\n/data\n*.log\n")
	source := []string{".gitignore", "build/rules.py", "env/config.go", "py/app.py", "target/arch.rs", "test/node_modules/fixture.js"}
	w.touch(source[1:]...)
	w.touch("node_modules/x/index.js", "py/pyvenv.cfg", "py/bin/activate", "lib/python3/site-packages/a.py", "crate/target/CACHEDIR.TAG", "crate/target/out.rs",
		"env/__pycache__/a.pyc", "dist/app.js", "data/notes.db", "data/node_modules/y.js", "run.log")
	w.git("add", "test")
	w.want(source...)
}

func TestWalkFollowsNoLinkAndOpensNoPipe(t *testing.T) {
	w := newWalkTree(t)
	outside := walkTree{t, t.TempDir()}
	outside.put("rules", "*\n")
	w.touch("a/a.go", "b/b.go")
	w.must(errors.Join(
		os.Symlink(outside.dir, w.in("out").dir),
		os.Symlink("..", w.in("a/loop").dir),
		os.Symlink(outside.in("rules").dir, w.in("a/.gitignore").dir),
		syscall.Mkfifo(w.in("b/.gitignore").dir, 0o600),
		syscall.Mkfifo(w.in("b/.git").dir, 0o600),
	))
	w.want("a/.gitignore", "a/a.go", "a/loop", "b/b.go", "out")
}

func TestWalkStopsWhenCancelled(t *testing.T) {
	w := newWalkTree(t)
	w.touch("a/a.go")
	ws, err := workspace.Open(w.dir)
	w.must(err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if entries, err := ws.Walk(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", entries, err)
	}
}
