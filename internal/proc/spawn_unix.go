//go:build unix

package proc

import (
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// supervised is darn's end of the line to a supervisor. Hanging up is the one
// way to stop the program, so darn's death stops it too.
type supervised struct {
	line    *net.UnixConn
	reports *gob.Decoder
}

func shellProgram(line, dir string, env []string) program {
	return program{Path: "/bin/sh", Args: []string{"sh", "-c", line}, Dir: dir, Env: lastWins(env)}
}

// spawnHost starts a program under a supervisor, unconfined.
func spawnHost(p program, stdio streams) (child, error) {
	line, far, err := socketPair()
	if err != nil {
		return nil, err
	}
	cmd := helperCommand(supervisorName, far)
	cmd.Dir = "" // a relative program or folder is relative to darn's own
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdio[0], stdio[1], stdio[2]
	err = cmd.Start()
	_ = far.Close()
	if err != nil {
		_ = line.Close()
		return nil, fmt.Errorf("start %s: %w", p.Args[0], err)
	}
	go func() { _ = cmd.Wait() }()
	return instruct(line, order{Program: p})
}

// instruct gives a new supervisor its order and waits until the program runs.
func instruct(line *net.UnixConn, o order) (child, error) {
	s := &supervised{line: line, reports: gob.NewDecoder(line)}
	var started report
	err := errors.Join(gob.NewEncoder(line).Encode(o), s.reports.Decode(&started))
	if err == nil && started.Error != "" {
		err = errors.New(started.Error)
	}
	if err != nil {
		_ = line.Close()
		if started.Unconfined {
			return nil, fmt.Errorf("%w: %w", ErrCannotConfine, err)
		}
		return nil, fmt.Errorf("start %s: %w", o.Program.Args[0], err)
	}
	return s, nil
}

func (s *supervised) stop() { _ = s.line.CloseWrite() }

func (s *supervised) wait() (report, error) {
	defer s.line.Close()
	var ended report
	if err := s.reports.Decode(&ended); err != nil {
		return report{Exit: -1}, fmt.Errorf("the command's supervisor was killed: %w", err)
	}
	return ended, nil
}

// helperCommand re-executes this binary as a helper. Its own session keeps it
// from the terminal, and its empty environment gives nothing away.
func helperCommand(name string, line *os.File) *exec.Cmd {
	return &exec.Cmd{
		Path: executable(), Dir: "/", Args: []string{name}, Env: []string{"GOMAXPROCS=1"},
		ExtraFiles: []*os.File{line}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}

// socketPair returns a connection and its far end, for a helper.
func socketPair() (*net.UnixConn, *os.File, error) {
	// The lock keeps a concurrent fork from inheriting the pair.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, fmt.Errorf("make a socket pair: %w", err)
	}
	far := os.NewFile(uintptr(fds[1]), "line")
	near, err := unixConn(os.NewFile(uintptr(fds[0]), "line"))
	if err != nil {
		_ = far.Close()
		return nil, nil, err
	}
	return near, far, nil
}

// unixConn turns a socket into a connection, and closes the file.
func unixConn(f *os.File) (*net.UnixConn, error) {
	defer f.Close()
	conn, err := net.FileConn(f)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.New("not a unix socket")
	}
	return unixConn, nil
}

func canWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }
