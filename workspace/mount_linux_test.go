package workspace

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// smallDisk runs the test again in a mount namespace of its own, and there
// returns the path of a 2 MiB file system. Outside it returns "".
func smallDisk(t *testing.T) string {
	if dir := os.Getenv("SMALL_DISK"); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=2m"); err != nil {
			t.Skipf("cannot mount a tmpfs: %v", err)
		}
		return dir
	}
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-rounds=", *rounds))
	cmd.Env = append(os.Environ(), "SMALL_DISK="+t.TempDir(), "GORACE=atexit_sleep_ms=0")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("needs user namespaces: %v\n%s", err, out)
	}
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
	return ""
}

// Another program fills the disk at a random write, leaving a few blocks or none.
func TestAFullDiskLosesNothing(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	j, r := newCrashJudge(t), rand.New(rand.NewPCG(6, 6))
	filler, dir := filepath.Join(disk, "filler"), filepath.Join(disk, "project")
	var failures, atOnce, tries uint64
	for ; failures < roundsOr(60); tries++ {
		noError(t, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)))
		p, left, spare := crashProject(t, dir), 1+r.IntN(90), int64(r.IntN(4))*4096
		p.boundary = countdown(&left, func() {
			_ = os.WriteFile(filler, make([]byte, 2<<20), 0o600)
			if info, err := os.Stat(filler); err == nil {
				_ = os.Truncate(filler, max(0, info.Size()-spare))
			}
		})
		want, err := j.before, p.crashRun(func() {})
		if err == nil {
			want = j.after
			_, err = p.Undo("")
		}
		if j.wantWhole(p); err != nil {
			if failures++; differ(p.picture(), want) == "" {
				atOnce++
			} else if !strings.Contains(err.Error(), "next darn command") {
				t.Fatalf("the files are not back, and the error does not say so: %v", err)
			}
		}
		noError(t, os.RemoveAll(filler))
		j.wantRecovery(p)
	}
	t.Logf("%d of %d runs failed for lack of space; %d were rolled back while the disk was still full", failures, tries, atOnce)
	if atOnce < failures*9/10 {
		t.Error("the reserved space is not doing its job")
	}
}

func TestRecoverLeavesAReadOnlyCheckoutAlone(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	p := crashProject(t, disk)
	tx := p.start()
	noError(t, tx.Apply(p.edit("d", "d", "D")))
	abort(tx)
	noError(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	if runs, err := p.Recover(); runs != nil || err != nil {
		t.Errorf("got %v, %v", runs, err)
	}
	if runs, err := p.Runs(); len(runs) != 1 {
		t.Errorf("got %v, %v", runs, err)
	}
}
