package proc

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// order is what darn asks of a supervisor.
type order struct {
	Program program
	Jail    *jail // nil for a program on the host
}

// executable names this binary even after an upgrade has replaced its file.
func executable() string { return "/proc/self/exe" }

// startProgram makes the supervisor adopt the program's orphans, so that
// neither setsid nor a double fork takes a process out of its reach.
func startProgram(o order) (int, error) {
	if o.Program.Memory > 0 {
		// If memory runs out all the same, the kernel is to pick the command first.
		_ = os.WriteFile("/proc/self/oom_score_adj", []byte("900"), 0)
	}
	if o.Jail != nil {
		return o.Jail.start(o.Program)
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	return forkExec(o.Program)
}

// signalFamily signals all that descend from the supervisor.
func signalFamily(_ int, sig syscall.Signal) {
	if os.Getpid() == 1 {
		// In a PID namespace of its own, this is the command's processes and no others.
		_ = syscall.Kill(-1, sig)
		return
	}
	for _, pid := range descendants(os.Getpid()) {
		_ = syscall.Kill(pid, sig)
	}
}

func descendants(pid int) []int {
	var all []int
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(field); err == nil {
				all = append(append(all, child), descendants(child)...)
			}
		}
	}
	return all
}
