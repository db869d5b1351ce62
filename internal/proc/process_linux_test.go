package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// escapers starts processes that try to outlive their command. They hold a
// lock on the file "held" for as long as any of them lives.
const escapers = `exec 9>held; flock 9; setsid sleep 300 & nohup sleep 300 >/dev/null 2>&1 & (setsid sh -c 'trap "" TERM; sleep 300 &' &); `

func released(t *testing.T, root string) bool {
	t.Helper()
	held, err := os.Open(filepath.Join(root, "held"))
	must(t, err)
	defer held.Close()
	return syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func eitherWay(t *testing.T, test func(t *testing.T, m machine, s session)) {
	for name, off := range map[string]bool{"sandbox": false, "no sandbox": true} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			test(t, m, m.open(Policy{Off: off}))
		})
	}
}

func TestStatusOutputAndEnvironment(t *testing.T) {
	eitherWay(t, func(t *testing.T, m machine, s session) {
		t.Setenv("PYTHONPATH", "src")
		t.Setenv("LLM_API_KEY", "1")
		result, err := s.Run(t.Context(), Command{Line: `echo "$PYTHONPATH,$A,$LLM_API_KEY"; pwd >&2; printf end; exit 3`, Env: []string{"A=1", "A=2"}})
		must(t, err)
		equal(t, result.Output, "src,2,\n"+m.root+"\nend")
		equal(t, result.Exit, 3)
		equal(t, s.run("kill -9 $$").Exit, 137)
		equal(t, s.run("no-such-program").Exit, 127)
	})
}

func TestFilesLeftOpenByDarnsParentAreNotInherited(t *testing.T) {
	m := newMachine(t)
	printed, err := exec.Command("sh", "-c", Quote(probe("session", m.root, "ls /proc/self/fd")...)+" 7>"+m.top+"/log").CombinedOutput()
	must(t, err)
	equal(t, string(printed), "0\n1\n2\n3\n") // 3 is the listing's own
}

func TestNothingWaitsForAPerson(t *testing.T) {
	eitherWay(t, func(t *testing.T, _ machine, s session) {
		t.Setenv("EDITOR", "vi")
		t.Setenv("PAGER", "less")
		equal(t, s.passes(`cat; (: </dev/tty) 2>/dev/null || echo no terminal; echo $EDITOR $PAGER`), "no terminal\ntrue cat\n")
	})
}

func TestNoProcessOutlivesItsCommand(t *testing.T) {
	eitherWay(t, func(t *testing.T, m machine, s session) {
		s.passes(escapers)
		equal(t, released(t, m.root), true)

		p, _ := s.background(escapers + "echo up; sleep 300")
		equal(t, p.Running(), true)
		equal(t, released(t, m.root), false)
		must(t, s.Close())
		equal(t, p.Running(), false)
		equal(t, p.Output(), "up\n")
		equal(t, released(t, m.root), true)
	})
}

func TestNoProcessOutlivesDarn(t *testing.T) {
	for _, verb := range []string{"session", "unconfined", "host"} {
		t.Run(verb, func(t *testing.T) {
			m := newMachine(t)
			args := probe(verb, m.root, escapers+`echo "$TMPDIR"; sleep 300`)
			darn := exec.Command(args[0], args[1:]...)
			darn.Env = append(os.Environ(), "TMPDIR="+m.top)
			printed, err := darn.StdoutPipe()
			must(t, err)
			must(t, darn.Start())
			temp, err := bufio.NewReader(printed).ReadString('\n')
			must(t, err)
			must(t, darn.Process.Kill())
			_ = darn.Wait()
			eventually(t, "all processes end", func() bool { return released(t, m.root) })
			if verb == "session" {
				eventually(t, "the temporary folder goes", func() bool { return !exists(filepath.Dir(strings.TrimSpace(temp))) })
			}
		})
	}
}

func TestTimeLimitAndCancellation(t *testing.T) {
	eitherWay(t, func(t *testing.T, _ machine, s session) {
		result, err := s.Run(t.Context(), Command{Line: "sleep 300", Timeout: 10 * time.Millisecond})
		must(t, err)
		equal(t, result.TimedOut, true)

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		result, err = s.Run(ctx, Command{Line: "echo up; sleep 300", OnLine: func(string) { cancel() }})
		equal(t, err, context.Canceled)
		equal(t, result.TimedOut, false)
	})
}

func TestStopAsksFirstAndThenKills(t *testing.T) {
	s := newMachine(t).open(Policy{})
	p, _ := s.background(`trap 'echo asked' TERM; echo up; while :; do sleep 1 & wait; done`)
	p.Stop()
	result, err := p.Wait()
	must(t, err)
	equal(t, result.Output, "up\nasked\n")
	equal(t, result.Exit, 137)
}

func TestHugeOutputIsBoundedAndEveryLineIsSeen(t *testing.T) {
	lines, found := 0, false
	flood := "yes " + strings.Repeat("x", 999) + " | head -n 25000"
	result, err := newMachine(t).open(Policy{}).Run(t.Context(), Command{
		Line:   "echo first; " + flood + "; echo FAIL; " + flood + "; echo last",
		OnLine: func(line string) { lines, found = lines+1, found || line == "FAIL" },
	})
	must(t, err)
	equal(t, lines, 50003)
	equal(t, found, true)
	out := result.Output
	if len(out) > 66<<10 || !strings.HasPrefix(out, "first\n") || !strings.HasSuffix(out, "last\n") || !strings.Contains(out, " bytes cut ...]\n") {
		t.Errorf("kept %d bytes: %.40q", len(out), out)
	}
}

func TestRunawayMemoryIsKilled(t *testing.T) {
	m := newMachine(t)
	s := m.open(Policy{})
	s.passes("true")
	j := job{program: shellProgram(Quote(probe("hoard")...), m.root, nil)}
	j.program.Memory = 64 << 20
	must(t, s.confine(t.Context(), &j, nil, false))
	p, err := launch(t.Context(), j)
	must(t, err)
	result, err := p.Wait()
	must(t, err)
	equal(t, result.Exit, 137)
	equal(t, strings.Contains(result.Output, "more than 64 MiB of memory"), true)
}

func TestRefusedCommandNeverStarts(t *testing.T) {
	eitherWay(t, func(t *testing.T, m machine, s session) {
		_, err := s.Run(t.Context(), Command{Line: "touch started; rm -rf " + Quote(m.root)})
		equal(t, errors.Is(err, ErrRefused), true)
		equal(t, exists(filepath.Join(m.root, "started")) || !exists(m.root), false)
	})
}

func TestCommandsRunSideBySide(t *testing.T) {
	s := newMachine(t).open(Policy{})
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			result, err := s.Run(t.Context(), Command{Line: fmt.Sprint("exit ", i)})
			equal(t, err, nil)
			equal(t, result.Exit, i)
		})
	}
	all.Wait()
}

func BenchmarkRun(b *testing.B) {
	r := New(workspaceAt(b, b.TempDir()), Policy{})
	defer r.Close()
	for b.Loop() {
		if result, err := r.Run(b.Context(), Command{Line: "true"}); err != nil || result.Exit != 0 {
			b.Fatal(result, err)
		}
	}
}

func TestHost(t *testing.T) {
	result, err := Host(t.Context(), HostCommand{Args: []string{"echo", "$HOME; *"}})
	must(t, err)
	equal(t, result.Output, "$HOME; *\n")

	_, err = Host(t.Context(), HostCommand{Args: []string{"no-such-program"}})
	equal(t, errors.Is(err, exec.ErrNotFound), true)

	p, err := StartHost(t.Context(), HostCommand{Args: []string{"sh", "-c", "echo log >&2; cat"}, Pipes: true})
	must(t, err)
	defer p.Stdout.Close()
	_, err = p.Stdin.Write([]byte("ping"))
	must(t, errors.Join(err, p.Stdin.Close()))
	echoed, err := io.ReadAll(p.Stdout)
	must(t, err)
	equal(t, string(echoed), "ping")
	<-p.Done()
	equal(t, p.Output(), "log\n")
}
