package proc

import (
	"os"
	"syscall"
)

func executable() string {
	path, _ := os.Executable() // on failure, starting the helper reports the empty path
	return path
}

func startProgram(o order) (int, error) { return forkExec(o.Program) }

// signalFamily signals the program's process group.
func signalFamily(pid int, sig syscall.Signal) { _ = syscall.Kill(-pid, sig) }
