package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
)

// build times full indexes, each from nothing.
func (b *bench) build() error {
	log.Print("building indexes")
	state := filepath.Join(b.corpus.dir, ".darn")
	darn := b.darnIn(b.corpus.dir, "index").from(state)
	ctags := b.in("ctags", "-R", "--exclude=.darn", "-f", filepath.Join(b.scratch, "tags"), ".")
	stock := b.zoektIndex("stock")
	tuned := b.zoektIndex("tuned", "-shard_limit", "20000000", "-parallelism", strconv.Itoa(runtime.NumCPU()))
	s, err := interleave(b.builds, darn, stock, tuned, ctags)
	if err != nil {
		return err
	}
	b.full = s[0]
	b.table.add("Full index", "s", b.took(s[0]), "stock zoekt", b.took(s[1]), 0.5)
	b.table.add("Full index", "s", b.took(s[0]), "tuned zoekt", b.took(s[2]), 0.75)
	b.table.add("Full index", "s", b.took(s[0]), "ctags, symbols only", b.took(s[3]), 0)
	b.table.add("Peak memory", "MB", s[0].memory, "stock zoekt", s[1].memory, 0.75)
	b.table.add("Size on disk", "MB", sizeOf(state), "stock zoekt", sizeOf(filepath.Join(b.scratch, "stock")), 0.25)
	return nil
}

func (b *bench) zoektIndex(name string, flags ...string) command {
	ctags, err := exec.LookPath("ctags")
	if err != nil {
		return command{args: []string{"ctags"}} // zoekt without symbols does another job, so it is left out too
	}
	dir := filepath.Join(b.scratch, name)
	args := append([]string{"zoekt-index", "-index", dir, "-require_ctags", "-ignore_dirs", ".darn"}, flags...)
	c := b.in(append(args, b.corpus.dir)...).from(dir)
	c.env = []string{"CTAGS_COMMAND=" + ctags}
	return c
}

func (b *bench) search() error { return b.shortCommands("") }

// shortCommands times searches of an unchanged corpus, then small updates.
func (b *bench) shortCommands(when string) error {
	log.Print("searching", when)
	rg := b.in("rg", "-n", oneWord, ".")
	long := b.darnIn(b.corpus.dir, "search", "-")
	long.stdin = bugReport
	s, err := interleave(b.searches, rg, b.darnIn(b.corpus.dir, "search", threeWords), long,
		b.darnIn(b.corpus.dir, "search", "--regex", "-n", "100000", oneWord))
	if err != nil {
		return err
	}
	b.table.add("Search, three words"+when, "ms", b.took(s[1])*1000, "rg", b.took(s[0])*1000, 1)
	b.table.add("Search, 150 words"+when, "ms", b.took(s[2])*1000, "rg", b.took(s[0])*1000, 2)
	if when == "" {
		b.table.add("Search, `--regex`", "ms", b.took(s[3])*1000, "rg", b.took(s[0])*1000, 0)
	}
	if s, err = interleave(b.searches, rg, b.update()); err != nil {
		return err
	}
	b.table.add("Index after one edit"+when, "ms", b.took(s[1])*1000, "rg", b.took(s[0])*1000, 1.5)
	return nil
}

func (b *bench) update() command {
	c := b.darnIn(b.corpus.dir, "index")
	c.before = b.corpus.edit
	return c
}

// start times a process that does nothing but start.
func (b *bench) start() error {
	source, empty := filepath.Join(b.scratch, "empty.go"), filepath.Join(b.scratch, "empty")
	if err := os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o600); err != nil {
		return err
	}
	if _, err := (command{dir: b.scratch, args: []string{"go", "build", "-o", empty, source}}).time(); err != nil {
		return err
	}
	s, err := interleave(3*b.searches, b.in(b.darn, "--version"), b.in(empty))
	if err != nil {
		return err
	}
	b.table.add("`darn --version`", "ms", b.took(s[0])*1000, "empty Go program", b.took(s[1])*1000, 10)
	return nil
}

// age repeats the short commands after many small updates.
func (b *bench) age() error {
	if b.updates == 0 {
		return nil
	}
	log.Print("making small updates")
	var total, slowest float64
	for range b.updates {
		s, err := b.update().time()
		if err != nil {
			return err
		}
		total, slowest = total+b.took(s), max(slowest, b.took(s))
	}
	when := fmt.Sprintf(", after %d updates", b.updates)
	b.table.add(fmt.Sprintf("Mean of %d updates", b.updates), "ms", total/float64(b.updates)*1000, "", 0, 0)
	b.table.add(fmt.Sprintf("Slowest of %d updates", b.updates), "ms", slowest*1000, "", 0, 0)
	b.table.add("Size on disk"+when, "MB", sizeOf(filepath.Join(b.corpus.dir, ".darn")), "stock zoekt", sizeOf(filepath.Join(b.scratch, "stock")), 0.25)
	return b.shortCommands(when)
}

// scale indexes and searches many copies of the corpus.
func (b *bench) scale() error {
	if b.copies == 0 {
		return nil
	}
	log.Printf("indexing %d copies", b.copies)
	dir := filepath.Join(b.scratch, "copies")
	for n := range b.copies {
		if err := b.corpus.linkInto(filepath.Join(dir, strconv.Itoa(n))); err != nil {
			return err
		}
	}
	full, err := b.darnIn(dir, "index").time()
	if err != nil {
		return err
	}
	name := fmt.Sprintf(", %d copies", b.copies)
	b.table.add("Full index"+name, "s", b.took(full), "one copy", b.took(b.full), 1.1*float64(b.copies))
	b.table.add("Peak memory"+name, "MB", full.memory, "one copy", b.full.memory, 2)
	s, err := interleave(b.searches/4+1, command{dir: dir, args: []string{"rg", "-n", oneWord, "."}}, b.darnIn(dir, "search", threeWords))
	if err != nil {
		return err
	}
	b.table.add("Search, three words"+name, "ms", b.took(s[1])*1000, "rg", b.took(s[0])*1000, 0)
	return nil
}
