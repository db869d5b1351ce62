package proc

import (
	"os"
	"syscall"
)

// order is what darn asks of a supervisor.
type order struct {
	Program program
}

func executable() string {
	path, _ := os.Executable() // on failure, starting the helper reports the empty path
	return path
}

func startProgram(o order) (int, error) { return forkExec(o.Program) }

// signalFamily signals the program's process group.
func signalFamily(pid int, sig syscall.Signal) { _ = syscall.Kill(-pid, sig) }

func memoryLimit() int64 { return 0 }

func watchMemory(int64) (note func() string) { return func() string { return "" } }
