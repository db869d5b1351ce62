//go:build unix

package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// countdown calls act before the write at which left reaches zero.
func countdown(left *int, act func()) func() error {
	var mu sync.Mutex
	return func() error {
		mu.Lock()
		defer mu.Unlock()
		if *left--; *left == 0 {
			act()
		}
		return nil
	}
}

func crashProject(t testing.TB, dir string) project {
	p := projectAt(t, dir)
	p.save("a.go", strings.Repeat("old a\n", 3000), "b.sh", "old b\r\n", "dir/c", "c\n", "d", "d\n", "data/e", "e\n", "f", "f\n")
	noError(t, os.Chmod(p.abs("b.sh"), 0o755))
	return p
}

// crashRun is a task with every kind of write. passed is called after each
// state that the files go through.
func (p project) crashRun(passed func()) (err error) {
	tx, err := p.Begin("crash")
	if err != nil {
		return err
	}
	for _, step := range []func() error{
		func() error { return tx.Apply(p.edit("a.go", "old a\n", ""), Change{Op: Delete, Path: "d"}) },
		func() error { return tx.Revert(0) },
		func() error {
			return tx.Apply(p.edit("a.go", "old", "new"), p.edit("b.sh", "old", "new"), Change{Op: Rename, Path: "dir/c", To: "new/dir/c"})
		},
		func() error {
			return tx.Track(context.Background(), func() error {
				return errors.Join(os.RemoveAll(p.abs("data")), os.Symlink("f", p.abs("data")), os.Truncate(p.abs("f"), 0))
			})
		},
	} {
		if err = step(); err != nil {
			err = errors.Join(err, tx.Rollback())
			break
		}
		passed()
	}
	_, finishErr := tx.Finish(map[bool]string{true: "passed", false: "failed"}[err == nil], []byte("report"))
	return errors.Join(err, finishErr)
}

// crashJudge knows every state that crashRun can leave a file in.
type crashJudge struct {
	before, after map[string]string
	whole         map[[2]string]bool
}

func newCrashJudge(t *testing.T) crashJudge {
	p := crashProject(t, t.TempDir())
	j := crashJudge{before: p.picture(), whole: map[[2]string]bool{}}
	note := func() {
		j.after = p.picture()
		for name, about := range j.after {
			j.whole[[2]string{name, about}] = true
		}
	}
	note()
	noError(t, p.crashRun(note))
	return j
}

// wantWhole checks that no file is half-written.
func (j crashJudge) wantWhole(p project) {
	p.t.Helper()
	for name, about := range p.picture() {
		if about[0] != 'd' && !strings.HasPrefix(path.Base(name), ".darn-") && !j.whole[[2]string{name, about}] {
			p.t.Fatalf("%s is half-written: %.80q", name, about)
		}
	}
}

// wantRecovery checks that the next start leaves the files as the stored runs say.
func (j crashJudge) wantRecovery(p project) (recovered bool) {
	p.t.Helper()
	p = projectAt(p.t, p.root)
	taken, err := p.Recover()
	noError(p.t, err)
	runs, err := p.Runs()
	noError(p.t, err)
	if n := len(runs); n > 0 && runs[n-1].Status == "passed" && runs[n-1].UndoneBy == "" {
		p.wantPicture(j.after)
		_, err = p.Undo("")
		noError(p.t, err)
	}
	p.wantPicture(j.before)
	return len(taken) > 0
}

// TestVictim is the process that the other tests kill.
func TestVictim(t *testing.T) {
	dir := os.Getenv("VICTIM_DIR")
	if dir == "" {
		t.Skip("runs only as a child of the kill tests")
	}
	p := projectAt(t, dir)
	left, _ := strconv.Atoi(os.Getenv("VICTIM_WRITES"))
	p.boundary = countdown(&left, func() {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	})
	fmt.Println("ready")
	var err error
	if exists(p.abs(stateFolder)) {
		_, err = p.Recover()
	} else if err = p.crashRun(func() {}); err == nil {
		_, err = p.Undo("")
	}
	noError(t, err)
	fmt.Println("done")
}

// kill runs the victim until its given write or, if that is 0, for a delay.
func (p project) kill(write int, delay time.Duration) (killed bool, lived time.Duration) {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), os.Args[0], "-test.run=^TestVictim$")
	cmd.Env = append(os.Environ(), "VICTIM_DIR="+p.root, fmt.Sprint("VICTIM_WRITES=", write), "GORACE=atexit_sleep_ms=0")
	pipe, err := cmd.StdoutPipe()
	noError(p.t, errors.Join(err, cmd.Start()))
	out := bufio.NewReader(pipe)
	_, _ = out.ReadString('\n')
	start := time.Now()
	if write == 0 {
		defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	}
	rest, _ := io.ReadAll(out)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() > 0 {
		p.t.Fatalf("the victim failed: %s", rest)
	}
	return !strings.Contains(string(rest), "done"), time.Since(start)
}

func TestAKillAtEveryWriteLosesNothing(t *testing.T) {
	t.Parallel()
	j, r := newCrashJudge(t), rand.New(rand.NewPCG(4, 4))
	for write := 1; ; write++ {
		p := crashProject(t, t.TempDir())
		if killed, _ := p.kill(write, 0); !killed {
			t.Logf("killed at each of %d writes", write-1)
			if write < 50 {
				t.Fatal("the victim is not reaching its writes")
			}
			return
		}
		j.wantWhole(p)
		p.kill(1+r.IntN(20), 0) // the recovery is killed too
		j.wantWhole(p)
		j.wantRecovery(p)
	}
}

func TestRandomKillsLoseNothing(t *testing.T) {
	t.Parallel()
	j, r := newCrashJudge(t), rand.New(rand.NewPCG(5, 5))
	_, life := crashProject(t, t.TempDir()).kill(0, time.Minute)
	recoveries := 0
	for kills := uint64(0); kills < roundsOr(10); {
		p := crashProject(t, t.TempDir())
		killed, lived := p.kill(0, time.Duration(r.Int64N(int64(life))))
		if !killed {
			life = (life + lived) / 2
			continue
		}
		kills++
		if j.wantWhole(p); j.wantRecovery(p) {
			recoveries++
		}
	}
	t.Logf("%d kills, of which %d left a run to recover", roundsOr(10), recoveries)
}

func TestAFailureAtEveryWriteLosesNothing(t *testing.T) {
	t.Parallel()
	j := newCrashJudge(t)
	for write, reached := 1, true; reached; write++ {
		// Odd writes fail once; from an even one on, all fail.
		p, left := crashProject(t, t.TempDir()), write
		var mu sync.Mutex
		p.boundary = func() error {
			mu.Lock()
			defer mu.Unlock()
			if left--; left == 0 || left < 0 && write%2 == 0 {
				return syscall.ENOSPC
			}
			return nil
		}
		err := p.crashRun(func() {})
		if err != nil && write%2 == 1 && !strings.Contains(err.Error(), "next darn command") {
			p.wantPicture(j.before)
		} else if err == nil {
			_, _ = p.Undo("")
		}
		reached = left <= 0
		j.wantWhole(p)
		j.wantRecovery(p)
	}
}
