package index

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"darn/workspace"
)

var vocabulary = []string{"alphaOne", "betaTwos", "gammaRay", "deltaJob", "omegaEnd", "sigmaSum"} // of one length

// mutator changes a project at random.
type mutator struct {
	project
	random *rand.Rand
	branch map[string]string // the files of the branch that is not checked out
}

func (m *mutator) word() string { return vocabulary[m.random.IntN(len(vocabulary))] }

func (m *mutator) name() string {
	return fmt.Sprintf("%sf%d%s", []string{"", "a/", "b/"}[m.random.IntN(3)], m.random.IntN(5), []string{".go", ".py", ".txt"}[m.random.IntN(3)])
}

func (m *mutator) text(name string) string {
	text := []byte("package p\n")
	for range m.random.IntN(5) {
		if filepath.Ext(name) == ".py" {
			text = fmt.Appendf(text, "class %s:\n    def %s(self):\n        if %s: pass\n", m.word(), m.word(), m.word())
		} else {
			text = fmt.Appendf(text, "// %s\nfunc %s() {\n\t%s()\n}\nconst %s = 1\n", m.word(), m.word(), m.word(), m.word())
		}
	}
	return string(text)
}

func (m *mutator) files() map[string]string {
	files := map[string]string{}
	m.must(fs.WalkDir(os.DirFS(m.dir), ".", func(name string, item fs.DirEntry, err error) error {
		if name == ".darn" {
			return fs.SkipDir
		}
		if err == nil && !item.IsDir() {
			data, _ := os.ReadFile(m.path(name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}

func (m *mutator) mutate() {
	name := m.name()
	old, missing := os.ReadFile(m.path(name))
	switch choice := m.random.IntN(20); {
	case missing != nil || choice < 5:
		m.put(name, m.text(name))
	case choice < 11: // the same size, and the same time as far as a program can see to it
		info, err := os.Stat(m.path(name))
		m.must(err)
		m.put(name, strings.Replace(string(old), m.word(), m.word(), 1))
		m.must(os.Chtimes(m.path(name), info.ModTime(), info.ModTime()))
	case choice < 13:
		m.must(os.Remove(m.path(name)))
	case choice < 15:
		m.must(os.Rename(m.path(name), m.path(filepath.Join(filepath.Dir(name), filepath.Base(m.name())))))
	case choice == 15:
		m.put(name, "\x00"+m.word())
	case choice == 16:
		m.put(".gitignore", m.name()+"\n"+m.name()+"\n")
	case choice == 17:
		m.must(os.MkdirAll(m.path("a"), 0o755))
		m.must(os.MkdirAll(m.path("b"), 0o755))
		for _, move := range [][2]string{{"a", "c"}, {"b", "a"}, {"c", "b"}} {
			m.must(os.Rename(m.path(move[0]), m.path(move[1])))
		}
	case choice == 18:
		current := m.files()
		for name := range current {
			m.must(os.Remove(m.path(name)))
		}
		for name, text := range m.branch {
			m.put(name, text)
		}
		m.branch = current
	default:
		m.put(name, string(old))
	}
}

func TestAnyChangesGiveTheSameIndexAsARebuild(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := &mutator{project: newProject(t), random: rand.New(rand.NewPCG(seed, 0))}
			for range 30 {
				m.mutate()
			}
			m.branch = m.files()
			for step := range 80 {
				for range 1 + m.random.IntN(2) {
					m.mutate()
				}
				if m.random.IntN(10) == 0 {
					time.Sleep(60 * time.Millisecond) // from here on, stamps vouch for the files
				}
				x := m.open()
				fresh := newProject(t)
				for name, text := range m.files() {
					fresh.put(name, text)
				}
				if m.equal(m.dump(x, vocabulary...), m.dump(fresh.open(), vocabulary...)); t.Failed() {
					t.Fatalf("after step %d", step)
				}
			}
		})
	}
}

func TestAStampVouchesOnlyOnceItsClockTickIsOver(t *testing.T) {
	now := time.Unix(1000, 500_000_000)
	r := refresh{started: now}
	for changed, want := range map[time.Time]bool{
		now.Add(-4 * time.Millisecond): false,
		now.Add(time.Hour):             false,
		now.Add(-time.Second):          true,
		time.Unix(999, 0):              false, // a file system that counts whole seconds, or twos
		time.Unix(997, 0):              true,
	} {
		if got := r.settled(workspace.Entry{ChangeTime: changed.UnixNano()}); got != want {
			t.Errorf("changed at %v: settled = %v", changed.Sub(now), got)
		}
	}
}

func TestTouchedFilesAreNotIndexedAgain(t *testing.T) {
	p := newProject(t, "a.go", "package a\nfunc A() {}\n", "b.go", "package a\nfunc B() {}\n", "c.bin", "\x00")
	p.equal(p.open().Update(), Update{Changed: 3})
	before := p.stateFiles()
	p.put("a.go", "package a\nfunc A() {}\n")
	p.put("c.bin", "\x00\x01")
	p.equal(p.open().Update(), Update{})
	p.equal(p.stateFiles(), before)

	p.put("a.go", "package a\nfunc Z() {}\n")
	p.must(os.Remove(p.path("b.go")))
	p.equal(p.open().Update(), Update{Changed: 1, Removed: 1})
	p.equal(p.openWith(Options{Rebuild: true}).Update(), Update{Changed: 2})
}

func TestSmallUpdatesDoNotPileUpShards(t *testing.T) {
	p := newProject(t)
	var want []string
	for n := range 60 {
		want = append(want, fmt.Sprintf("F%02d", n))
		p.put(want[n]+".go", "package p\nfunc "+want[n]+"() {}\n")
		x := p.open()
		p.equal(p.names(x), strings.Join(want, " "))
		stored, err := os.ReadDir(p.path(".darn/index"))
		p.must(err)
		if len(x.live) > spareShards || len(stored) != len(x.live)+2 {
			t.Fatalf("update %d: %d shards in use, %d entries stored", n, len(x.live), len(stored))
		}
	}
}

func TestFilesSpreadOverFullShards(t *testing.T) {
	p := newProject(t)
	const files, functions = 30, 400
	var body strings.Builder
	for n := range 50 {
		fmt.Fprintf(&body, "w%c%c ", 'a'+n/10, 'p'+n%10)
	}
	for file := range files {
		p.put(fmt.Sprintf("f%02d.go", file), "package p\n"+strings.Repeat(fmt.Sprintf("// %s\nfunc Item%d() {}\n", &body, file), functions))
	}
	x := p.open()
	if len(x.live) < 2 {
		t.Fatalf("%d shards", len(x.live))
	}
	perFile := map[int]int{}
	p.must(x.Postings(Name, "item", func(file, doc, count int) { perFile[file] += doc * count }))
	for file := range files {
		p.equal(perFile[file], functions*(functions+1)/2)
	}
}
