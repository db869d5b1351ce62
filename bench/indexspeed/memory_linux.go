package main

import (
	"os"
	"syscall"
)

// peakMemory is the resident size of the process, or of its largest child.
func peakMemory(state *os.ProcessState) int64 {
	return state.SysUsage().(*syscall.Rusage).Maxrss << 10
}
