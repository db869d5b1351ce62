package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"darn/internal/llm/llmtest"
)

// site is one workspace, and the times taken on it.
type site struct {
	options
	size       int
	home, root string
	model      *llmtest.Server

	names []string // in the order of their first step
	times map[string][]time.Duration
	err   error // after which no step runs
}

func (s *site) measure() (err error) {
	groups := map[string]func(){
		"first": s.first, "commands": s.commands, "chat": s.chat, "data": s.data, "browser": s.browser,
		"http": s.http, "mcp": s.mcp, "acp": s.acp,
	}
	if s.root, err = filepath.Abs(filepath.Join(s.dir, strconv.Itoa(s.size))); err != nil {
		return err
	}
	s.model = llmtest.Start(llmtest.Config{})
	defer s.model.Close()
	s.err = s.create()
	for range s.rounds {
		for name := range strings.SplitSeq(s.only, ",") {
			if groups[name] == nil {
				return fmt.Errorf("there is no group %q; see -help", name)
			}
			s.step("", "", func() (string, error) { return "", s.reset() })
			groups[name]()
		}
	}
	return s.err
}

// step times some work, unless it has no name. The result must hold want, so
// that no failure passes for speed.
func (s *site) step(name, want string, work func() (string, error)) (result string) {
	if s.err != nil {
		return ""
	}
	started := time.Now()
	result, err := work()
	took := time.Since(started)
	if err == nil && !strings.Contains(result, want) {
		err = fmt.Errorf("%q is not in the result: %.1000s", want, result)
	}
	if err != nil {
		s.err = fmt.Errorf("%s: %w", name, err)
	} else if name != "" {
		s.record(name, took)
	}
	return result
}

func (s *site) record(name string, took time.Duration) {
	if s.times[name] == nil {
		s.names = append(s.names, name)
	}
	s.times[name] = append(s.times[name], took)
}

// says queues the model's replies, as llmtest.Parse reads them.
func (s *site) says(script string) {
	replies, err := llmtest.Parse(script)
	s.err = errors.Join(s.err, err)
	s.model.Queue(replies...)
}

func (s *site) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.root, []string{
		"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "OLLAMA_BASE_URL=" + s.model.URL,
		"BUILD_COMMAND=true", "LINT_COMMAND=true",
	}
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return string(out), err
}

// peer is a darn that goes on running, and speaks in lines.
type peer struct {
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	stderr bytes.Buffer
}

// start times a darn from its start to its first line that holds want. The caller stops it.
func (s *site) start(name, greeting, want string, args ...string) (p *peer, reply string) {
	p = &peer{cmd: s.command(s.darn, args...)}
	p.cmd.Stderr = &p.stderr
	return p, s.step(name, want, func() (string, error) {
		in, inErr := p.cmd.StdinPipe()
		out, outErr := p.cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil {
			return "", err
		}
		p.in, p.out = in, bufio.NewReader(out)
		return p.ask(greeting, want)
	})
}

// ask sends a line, and returns the first line of the reply that holds marker.
func (p *peer) ask(line, marker string) (reply string, err error) {
	for _, err = fmt.Fprintln(p.in, line); err == nil; {
		if reply, err = p.out.ReadString('\n'); err == nil && strings.Contains(reply, marker) {
			return reply, nil
		}
	}
	p.stop()
	return "", fmt.Errorf("%s: %w\n%s", p.cmd, err, &p.stderr)
}

func (p *peer) stop() {
	if p.cmd.Process != nil {
		_ = p.cmd.Process.Signal(os.Interrupt) // it may have ended already
		_ = p.cmd.Wait()                       // with the status of an interruption
	}
}
