package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"darn/index/syntax"
)

const sample = "package a\n\nfunc alphaOne() { betaTwos() }\n"

func TestADamagedIndexRebuildsItself(t *testing.T) {
	rewrite := func(change func([]byte) []byte) func(string) error {
		return func(file string) error {
			data, err := os.ReadFile(file)
			return errors.Join(err, os.WriteFile(file, change(data), 0o600))
		}
	}
	for name, damage := range map[string]func(file string) error{
		"missing":   os.Remove,
		"empty":     rewrite(func([]byte) []byte { return nil }),
		"truncated": rewrite(func(data []byte) []byte { return data[:len(data)/2] }),
		"flipped":   rewrite(func(data []byte) []byte { data[len(data)/2] ^= 0xff; return data }),
		"a folder":  func(file string) error { return errors.Join(os.Remove(file), os.Mkdir(file, 0o700)) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "a.go", sample)
			first := p.open()
			want := p.dump(first, vocabulary...)
			p.must(first.Close())
			for n := range len(p.stateFiles()) {
				p.must(damage(p.stateFiles()[n]))
				x := p.open()
				p.equal(x.Update(), Update{Changed: 1})
				p.equal(p.dump(x, vocabulary...), want)
				p.must(x.Close())
			}
			p.equal(p.open().Update(), Update{})
		})
	}
}

func TestAnIndexInAnotherFormatIsRebuilt(t *testing.T) {
	p := newProject(t, "a.go", sample)
	p.open()
	data, err := os.ReadFile(p.path(".darn/index/manifest"))
	p.must(err)
	p.put(".darn/index/manifest", withChecksum(strings.Replace(string(data[8:]), "darn index", "darn older", 1)))
	p.equal(p.open().Update(), Update{Changed: 1})
}

func TestAnIndexThatCameWithTheFilesIsNotTrusted(t *testing.T) {
	p, clone := newProject(t, "a.go", sample), newProject(t)
	p.open()
	p.must(os.CopyFS(clone.dir, os.DirFS(p.dir)))
	p.equal(clone.open().Update(), Update{Changed: 1})
}

func TestASnapshotOutlivesUpdates(t *testing.T) {
	p := newProject(t, "a.go", sample)
	x := p.open()
	want := p.dump(x, vocabulary...)
	p.put("a.go", "package a\nfunc gammaRay() {}\n")
	p.equal(p.names(p.openWith(Options{Rebuild: true})), "gammaRay")
	p.equal(p.dump(x, vocabulary...), want)
}

func TestASearchIsCurrentWhileAWriterIsStuck(t *testing.T) {
	p := newProject(t, "a.go", sample)
	p.open()
	writer := flock.New(p.path(".darn/index/lock"))
	p.must(writer.Lock())
	defer writer.Close()
	before := p.stateFiles()
	p.put("b.go", "package a\nfunc gammaRay() {}\n")
	x := p.open()
	p.equal(p.names(x), "alphaOne gammaRay")
	p.equal(x.Temporary(), true)
	p.equal(p.stateFiles(), before)
	p.must(x.Close())
	if _, err := os.Stat(x.private); err == nil {
		t.Errorf("the private folder %q is left", x.private)
	}
}

func TestConcurrentUpdatesEachSeeTheirOwnEdit(t *testing.T) {
	p := newProject(t)
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for round := range 12 {
				name := fmt.Sprintf("Worker%dRound%d", worker, round)
				p.put(fmt.Sprintf("w%d.go", worker), "package p\nfunc "+name+"() {}\n")
				x := p.openWith(Options{Rebuild: round%5 == worker})
				if !strings.Contains(p.names(x), name) {
					t.Errorf("%s is not among %s", name, p.names(x))
				}
			}
		})
	}
	group.Wait()
	p.equal(p.names(p.open()), "Worker0Round11 Worker1Round11 Worker2Round11 Worker3Round11")
}

func TestAWorkspaceThatCannotHoldAnIndex(t *testing.T) {
	p, home := newProject(t, "a.go", sample, ".darn", "in the way, even of root"), newProject(t)
	t.Setenv("HOME", home.dir)
	t.Setenv("XDG_CACHE_HOME", home.dir)
	p.equal(p.names(p.open()), "alphaOne")
	p.equal(p.open().Update(), Update{}) // kept in the cache folder

	t.Setenv("HOME", p.path("a.go"))
	t.Setenv("XDG_CACHE_HOME", p.path("a.go"))
	p.equal(p.names(p.open()), "alphaOne")
}

func TestPlantedLinksAreNotWrittenThrough(t *testing.T) {
	p, outside := newProject(t, "a.go", sample, ".darn/index/x", ""), newProject(t, "kept", "mine")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	p.must(os.Symlink(outside.path("kept"), p.path(".darn/index/manifest")))
	p.must(os.Symlink(outside.dir, p.path(".darn/index/0000000000000001")))
	p.equal(p.names(p.open()), "alphaOne")
	p.must(errors.Join(os.Remove(p.path(".darn/index/lock")), os.Symlink(outside.path("new"), p.path(".darn/index/lock"))))
	p.equal(p.names(p.open()), "alphaOne")
	left, _ := filepath.Glob(outside.path("*"))
	data, _ := os.ReadFile(outside.path("kept"))
	p.equal(fmt.Sprint(len(left), string(data)), "1mine")
}

// hangingOn is a parser that never returns from one file.
func hangingOn(t *testing.T, name string, deadline time.Duration, reached func()) *parser {
	p := newParser()
	p.deadline = deadline
	p.symbols = func(path string, _ []byte) ([]syntax.Symbol, error) {
		if path == name {
			reached()
			<-t.Context().Done()
		}
		return []syntax.Symbol{{Name: path, Kind: "function", StartLine: 1, EndLine: 1, DocLine: 1}}, nil
	}
	return p
}

func TestAParseThatNeverEndsLeavesPlainText(t *testing.T) {
	p := newProject(t, "a.go", "package a\n", "hang.go", sample, "z.go", "package a\n")
	p.openWith(Options{parser: hangingOn(t, "hang.go", 500*time.Millisecond, func() {})})
	x := p.open()
	p.equal(p.names(x), "a.go z.go")
	p.equal(x.Unparsed(), []Omission{{"hang.go", "parse hang.go: not done after 500ms"}})
	p.equal(x.Frequency(Body, "alpha"), 1)
}

func TestAParseThatPanicsLeavesPlainText(t *testing.T) {
	p := newProject(t, "odd.go", sample)
	x := p.openWith(Options{parser: hangingOn(t, "odd.go", time.Hour, func() { panic("odd") })})
	p.equal(x.Unparsed(), []Omission{{"odd.go", "parse odd.go: odd"}})
}

func TestAnInterruptedBuildIsNeverTakenForWhole(t *testing.T) {
	p := newProject(t, "a.go", sample, "hang.go", "package a\nfunc Hang() {}\n")
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Open(ctx, p.workspace(), Options{parser: hangingOn(t, "hang.go", time.Hour, cancel)}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	p.equal(p.names(p.open()), "alphaOne Hang")
}

func TestSkippedFilesSayWhy(t *testing.T) {
	p := newProject(t, "a.go", sample, "bundle.js", strings.Repeat("f(x);", 600_000), "backup.tar", "", ".env", "A=1\n",
		"rows.csv", strings.Repeat("1,2\n", 600_000), "notes.md", strings.Repeat("A long paragraph. ", 2000),
		"wide.py", "\xff\xfed\x00e\x00f\x00 \x00w\x00(\x00)\x00:\x000\x00", "empty.go", "")
	p.must(errors.Join(os.Truncate(p.path("backup.tar"), 5<<30), os.Symlink("a.go", p.path("link.go"))))
	x := p.open()
	p.equal(x.Skipped(), []Omission{{".env", "holds secrets"}, {"backup.tar", "binary"}, {"bundle.js", "minified"},
		{"link.go", "symbolic link"}, {"rows.csv", skippedLarge.String()}})
	p.equal(p.names(x), "alphaOne w")
	p.equal(len(x.Files()), 4)
}

func TestALargeGeneratedFileKeepsItsSymbolsAndReferences(t *testing.T) {
	const header = "// Code generated by a tool. DO NOT EDIT.\n\n"
	p := newProject(t, "big.go", header+sample+strings.Repeat("// gammaRay\n", 20_000), "small.go", header+sample,
		"yarn.lock", strings.Repeat("gammaRay\n", 20_000))
	p.open()
	x := p.open()
	p.equal(len(x.Skipped()), 2)
	p.equal(p.names(x), "alphaOne alphaOne")
	p.equal([]int{x.Frequency(Body, "alpha"), x.Frequency(Body, "beta"), x.Frequency(Body, "gamma")}, "[2 1 0]")
	matches, err := x.References(t.Context(), "betaTwos")
	p.must(err)
	p.equal(len(matches), 2)
}

func TestSecretsStayOutOfTheIndex(t *testing.T) {
	const canary = "zqxcanary9731vault"
	p := newProject(t, "a.go", "package a\n\nconst Key = \""+canary+"\" // TOKEN\n", "b.go", strings.Repeat(sample, 20))
	stored := func() bool {
		for _, file := range p.stateFiles() {
			if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(canary)) {
				return true
			}
		}
		return false
	}
	time.Sleep(60 * time.Millisecond) // so that only the new secret can make a.go stale
	p.open()
	p.equal(stored(), true)

	p.put(".env", "TOKEN="+canary+"\n")
	x := p.open()
	p.equal(stored(), false)
	p.equal(x.Frequency(Body, "zqxcanary")+x.Frequency(Body, "vault"), 0)
	for pattern, want := range map[string]int{"TOKEN": 1, "zqx": 0} {
		matches, err := x.Grep(t.Context(), regexp.MustCompile(pattern), Filter{}, 0)
		p.must(err)
		if len(matches) != want || strings.Contains(fmt.Sprint(matches), canary) {
			t.Errorf("%s matched %v", pattern, matches)
		}
	}
}
