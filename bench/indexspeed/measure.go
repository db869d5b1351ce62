package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// command is a whole process to time.
type command struct {
	dir, stdin string
	args, env  []string
	before     func() error // not timed
}

// from makes the command start without the folder that it writes.
func (c command) from(dir string) command {
	c.before = func() error { return os.RemoveAll(dir) }
	return c
}

// sample is in seconds and megabytes. It is zero for a missing program.
type sample struct{ wall, cpu, memory float64 }

// interleave runs the commands in turn, so that a busy spell falls on them all
// alike, and returns the medians of each.
func interleave(rounds int, commands ...command) ([]sample, error) {
	samples := make([][]sample, len(commands))
	for round := range rounds {
		for i, c := range commands {
			if _, err := exec.LookPath(c.args[0]); err != nil {
				if round == 0 {
					log.Printf("%s is not installed, and left out", c.args[0])
				}
				continue
			}
			s, err := c.time()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	medians := make([]sample, len(commands))
	for i, list := range samples {
		medians[i] = sample{
			wall:   median(list, func(s sample) float64 { return s.wall }),
			cpu:    median(list, func(s sample) float64 { return s.cpu }),
			memory: median(list, func(s sample) float64 { return s.memory }),
		}
	}
	return medians, nil
}

func (c command) time() (sample, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return sample{}, err
		}
	}
	var stderr bytes.Buffer
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), c.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), io.Discard, &stderr
	started := time.Now()
	err := cmd.Run()
	wall := time.Since(started)
	// A search that finds nothing ends with 1 and, in rg's case, says nothing.
	if err != nil && (c.args[0] != "rg" || stderr.Len() > 0) {
		return sample{}, fmt.Errorf("%s: %w\n%s", strings.Join(c.args, " "), err, &stderr)
	}
	state := cmd.ProcessState
	return sample{wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), megabytes(peakMemory(state))}, nil
}

func median(samples []sample, value func(sample) float64) float64 {
	if len(samples) == 0 {
		return 0
	}
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = value(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func megabytes(size int64) float64 { return float64(size) / 1e6 }

// table is the rows of the result.
type table []string

// add compares darn with a peer, if that ran, and with a target, if there is one.
func (t *table) add(work, unit string, darn float64, peer string, theirs, target float64) {
	against, ratio, verdict := "", "", ""
	if theirs > 0 {
		against, ratio = fmt.Sprintf("%s: %s %s", peer, figure(theirs), unit), fmt.Sprintf("%.2f", darn/theirs)
		if target > 0 {
			verdict = fmt.Sprintf("%.4g, met", target)
			if darn/theirs > target {
				verdict = fmt.Sprintf("%.4g, **missed**", target)
			}
		}
	}
	*t = append(*t, fmt.Sprintf("| %s | %s %s | %s | %s | %s |", work, figure(darn), unit, against, ratio, verdict))
}

func (t table) print() {
	fmt.Println("| Work | darn | Against | Ratio | Target |\n|---|---|---|---|---|")
	fmt.Println(strings.Join(t, "\n"))
}

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
