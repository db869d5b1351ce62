// Command indexspeed times darn's index against ripgrep, ctags and zoekt,
// whichever are installed, and prints a Markdown table. Run it from the
// repository's root:
//
//	go run ./bench/indexspeed
//	go run ./bench/indexspeed -source ~/src/sympy -ext .py -copies 0
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

//go:embed report.txt
var bugReport string

const (
	oneWord    = "deadline"
	threeWords = "connection read deadline"
)

type options struct {
	source, ext, darn                 string
	builds, searches, updates, copies int
	cpu                               bool
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.source, "source", "", "the `folder` to copy files from (default: Go's own source)")
	flag.StringVar(&o.ext, "ext", ".go", "the `extensions` of the files to copy, with commas")
	flag.StringVar(&o.darn, "darn", "", "the `binary` to time (default: build ./cmd/darn)")
	flag.IntVar(&o.builds, "builds", 3, "rounds of building each index")
	flag.IntVar(&o.searches, "searches", 31, "rounds of each short command")
	flag.IntVar(&o.updates, "updates", 1000, "small updates to age the index with")
	flag.IntVar(&o.copies, "copies", 10, "copies of the files for the test of scale")
	flag.BoolVar(&o.cpu, "cpu", false, "report CPU time instead of wall time, for a machine that is busy")
	flag.Parse()
	if o.builds < 1 || o.searches < 1 {
		log.Fatal("-builds and -searches must be at least 1")
	}
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	scratch, err := os.MkdirTemp("", "indexspeed")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	b := &bench{options: o, scratch: scratch}
	if err := b.prepare(); err != nil {
		return err
	}
	for _, phase := range []func() error{b.build, b.search, b.start, b.age, b.scale} {
		if err := phase(); err != nil {
			return err
		}
	}
	fmt.Printf("%d files, %.0f MB; %d cores, %s/%s.\n\n", len(b.corpus.files), megabytes(b.corpus.bytes), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	b.table.print()
	return nil
}

type bench struct {
	options
	scratch string
	corpus  *corpus
	table   table
	full    sample // darn's build of one copy
}

func (b *bench) prepare() (err error) {
	if b.source == "" {
		root, err := exec.Command("go", "env", "GOROOT").Output()
		if err != nil {
			return fmt.Errorf("find Go's source: %w; name a folder with -source", err)
		}
		b.source = filepath.Join(strings.TrimSpace(string(root)), "src")
	}
	if b.darn == "" {
		b.darn = filepath.Join(b.scratch, "darn")
		if _, err := (command{args: []string{"go", "build", "-o", b.darn, "./cmd/darn"}}).time(); err != nil {
			return err
		}
	}
	if b.darn, err = filepath.Abs(b.darn); err != nil {
		return err
	}
	b.corpus, err = copyCorpus(b.source, filepath.Join(b.scratch, "corpus"), strings.Split(b.ext, ","))
	return err
}

// took is the time to report for a sample, in seconds.
func (b *bench) took(s sample) float64 {
	if b.cpu {
		return s.cpu
	}
	return s.wall
}

// in makes a command that runs in the corpus.
func (b *bench) in(args ...string) command { return command{dir: b.corpus.dir, args: args} }

func (b *bench) darnIn(dir string, args ...string) command {
	return command{dir: dir, args: append([]string{b.darn, "-w", dir}, args...)}
}
