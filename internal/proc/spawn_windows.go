package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// jobbed is a program in a job object. Closing the job's handle, as darn's
// death does too, kills all that is in it.
type jobbed struct {
	cmd      *exec.Cmd
	closeJob func()
}

// shellProgram needs a POSIX shell in PATH, such as that of Git for Windows.
func shellProgram(line, dir string, env []string) program {
	return program{Path: "sh", Args: []string{"sh", "-c", line}, Dir: dir, Env: lastWins(env)}
}

func spawnHost(p program, stdio streams) (child, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", p.Args[0], err)
	}
	j := &jobbed{
		cmd:      exec.Command(p.Path, p.Args[1:]...),
		closeJob: sync.OnceFunc(func() { _ = windows.CloseHandle(job) }),
	}
	j.cmd.Dir, j.cmd.Env = p.Dir, p.Env
	j.cmd.Stdin, j.cmd.Stdout, j.cmd.Stderr = stdio[0], stdio[1], stdio[2]
	if err = j.cmd.Start(); err == nil {
		if err = assign(job, j.cmd.Process.Pid); err != nil {
			_ = j.cmd.Process.Kill()
		}
	}
	if err != nil {
		j.closeJob()
		return nil, fmt.Errorf("start %s: %w", p.Args[0], err)
	}
	return j, nil
}

func assign(job windows.Handle, pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	return errors.Join(windows.AssignProcessToJobObject(job, process), windows.CloseHandle(process))
}

func (j *jobbed) stop() {
	_ = j.cmd.Process.Kill() // gives a failing exit status, which closing the job does not
}

func (j *jobbed) wait() (report, error) {
	defer j.closeJob()
	if err := j.cmd.Wait(); j.cmd.ProcessState == nil {
		return report{Exit: -1}, err
	}
	return report{Exit: j.cmd.ProcessState.ExitCode()}, nil
}

func memoryLimit() int64 { return 0 }
