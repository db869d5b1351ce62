//go:build unix

package proc

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

const (
	supervisorName = "darn-supervisor"
	lineDescriptor = 3 // a helper's connection to darn
)

// setupError is a failure to confine, as against one to start the program.
type setupError struct{ error }

// init turns the process into a helper when it was started as one.
func init() {
	if len(os.Args) == 1 && os.Args[0] == supervisorName {
		supervise()
		syscall.Exit(0)
	}
}

// supervise runs one program, and ends all that it started once it has ended
// or darn has hung up. It reports twice: at the start and at the end.
func supervise() {
	line := os.NewFile(lineDescriptor, "line")
	withholdDescriptors()
	// Caught, not ignored: the program would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	var o order
	if gob.NewDecoder(line).Decode(&o) != nil {
		return
	}
	reports := gob.NewEncoder(line)
	pid, err := startProgram(o)
	if err != nil {
		_ = reports.Encode(report{Error: err.Error(), Unconfined: errors.As(err, new(setupError))})
		return
	}
	// Only the program holds its streams now, so their readers see them end with it.
	streams{os.Stdin, os.Stdout, os.Stderr}.close()
	_ = reports.Encode(report{})

	go func() {
		_, _ = io.Copy(io.Discard, line)
		signalFamily(pid, syscall.SIGTERM)
		time.Sleep(stopGrace)
		signalFamily(pid, syscall.SIGKILL)
	}()
	note := watchMemory(o.Program.Memory)
	exit := waitFor(pid)
	killFamily(pid)
	_ = reports.Encode(report{Exit: exit, Note: note()})
}

// withholdDescriptors keeps from the program the line to darn, and any file
// that darn's own parent left open, which would be a way out of the sandbox.
func withholdDescriptors() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > lineDescriptor {
			syscall.CloseOnExec(fd)
		}
	}
	syscall.CloseOnExec(lineDescriptor)
}

// forkExec starts a program in a session of its own, with no controlling terminal.
func forkExec(p program) (int, error) {
	return syscall.ForkExec(p.Path, p.Args, &syscall.ProcAttr{
		Dir: p.Dir, Env: p.Env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
}

// waitFor returns a child's exit status, reaping adopted orphans meanwhile.
func waitFor(pid int) int {
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return -1
		case ended != pid:
		case status.Signaled():
			return 128 + int(status.Signal())
		default:
			return status.ExitStatus()
		}
	}
}

// killFamily kills until no child is left, since one may fork as it is killed.
func killFamily(pid int) {
	for {
		signalFamily(pid, syscall.SIGKILL)
		if _, err := syscall.Wait4(-1, nil, 0, nil); errors.Is(err, syscall.ECHILD) {
			return
		}
	}
}
