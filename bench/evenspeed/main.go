// Command evenspeed times the commands, chat tools and endpoints of darn on a
// small and a large workspace, and prints a Markdown table. The model is scripted
// and the checks are trivial, so the time is darn's own. Run it from the
// repository's root; it needs git and make:
//
//	go run ./bench/evenspeed
//	go run ./bench/evenspeed -only first -rounds 1
//	go run ./bench/evenspeed -only data -files 50 -rows 1000000
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

type options struct {
	darn, dir, files, only string
	rounds, rows           int
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.darn, "darn", "", "the `binary` to time (default: build ./cmd/darn)")
	flag.StringVar(&o.dir, "dir", filepath.Join(os.TempDir(), "darn-evenspeed"), "the `folder` that keeps the workspaces between runs")
	flag.StringVar(&o.files, "files", "50,80000", "the workspaces' `sizes`")
	flag.StringVar(&o.only, "only", "commands,chat,data,browser,http,mcp,acp", "the `groups` to time; first is one more, which starts with no index or snapshot")
	flag.IntVar(&o.rounds, "rounds", 3, "how often to time each")
	flag.IntVar(&o.rows, "rows", 1000, "the rows of the data tools' table")
	flag.Parse()
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) (err error) {
	home, err := os.MkdirTemp("", "evenspeed")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	if o.darn == "" { // with no version stamp, so that a kept index outlasts a commit
		o.darn = filepath.Join(home, "darn")
		if _, err := output(exec.Command("go", "build", "-buildvcs=false", "-o", o.darn, "./cmd/darn")); err != nil {
			return err
		}
	}
	if o.darn, err = filepath.Abs(o.darn); err != nil {
		return err
	}
	var sites []*site
	for size := range strings.SplitSeq(o.files, ",") {
		s := &site{options: o, home: home, times: map[string][]time.Duration{}}
		if s.size, err = strconv.Atoi(size); err != nil || s.size < 10 {
			return fmt.Errorf("-files has %q; give numbers from 10, with commas", size)
		}
		if err := s.measure(); err != nil {
			return fmt.Errorf("on %d files: %w", s.size, err)
		}
		sites = append(sites, s)
	}
	fmt.Printf("Medians of %d, in milliseconds of wall time; %d cores, %s/%s.\n\n", o.rounds, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	printTable(sites)
	return nil
}

func printTable(sites []*site) {
	fmt.Print("| Work |")
	for _, s := range sites {
		fmt.Printf(" %d files |", s.size)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(sites)))
	for _, name := range sites[0].names {
		fmt.Printf("| %s |", name)
		for _, s := range sites {
			times := slices.Sorted(slices.Values(s.times[name]))
			median, decimals := times[len(times)/2].Seconds()*1000, 0
			if median < 10 {
				decimals = 1
			}
			fmt.Printf(" %.*f |", decimals, median)
		}
		fmt.Println()
	}
}
