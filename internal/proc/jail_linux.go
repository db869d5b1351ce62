package proc

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// jail is the confinement that a supervisor, already in new namespaces, sets
// up for its command.
type jail struct {
	Mounts   []mount
	Sockets  []string // places whose unix sockets may be connected to
	Landlock int      // the version to use; 0 for none
}

// start confines and starts the program. Capabilities and Landlock belong to a
// thread, so one is spent on it and the supervisor keeps its own rights.
func (j *jail) start(p program) (pid int, err error) {
	// Not dumpable: the command cannot reach the supervisor's memory or files.
	if err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), mountAll(j.Mounts)); err != nil {
		return 0, setupError{err}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		// Leave the login's kernel keyring, where there is one.
		_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
		if err = dropPrivileges(); err != nil {
			err = setupError{fmt.Errorf("drop privileges: %w", err)}
		} else if err = j.restrict(); err != nil {
			err = setupError{fmt.Errorf("apply Landlock: %w", err)}
		} else {
			pid, err = forkExec(p)
		}
	}()
	<-done
	return pid, err
}

// dropPrivileges leaves root only its say over files and users, none of which
// undoes a mount, and leaves other users nothing.
func dropPrivileges() error {
	var kept uint32
	if os.Geteuid() == 0 {
		kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
			1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_NET_BIND_SERVICE
	}
	for capability := range uintptr(64) {
		if uint64(kept)>>capability&1 == 1 {
			continue
		}
		// EINVAL: beyond the last one that this kernel has.
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil && !errors.Is(err, unix.EINVAL) {
			return err
		}
	}
	sets := [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return errors.Join(
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
	)
}

const (
	writeFiles   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	writeFolders = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
)

// landlockVersion is 0 where the kernel has no Landlock that builds can live
// with: version 1 forbids renames between folders.
func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < 2 {
		return 0
	}
	return int(version)
}

// restrict adds Landlock as a second wall behind the mounts. It also closes
// named pipes, and sockets that no mount covers. The system calls are made
// directly, because libraries for them restrict every thread.
func (j *jail) restrict() error {
	if j.Landlock == 0 {
		return nil
	}
	handled := unix.LandlockRulesetAttr{Handled_access_fs: writeFolders | unix.LANDLOCK_ACCESS_FS_WRITE_FILE}
	if j.Landlock >= 3 {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if j.Landlock >= 6 {
		handled.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if j.Landlock >= 9 {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	err := allow(ruleset, "/dev", writeFiles&handled.Handled_access_fs)
	for _, m := range j.Mounts {
		if m.Kind == bindWritable || m.Kind == sharedMemory || m.Kind == writableProcesses {
			err = errors.Join(err, allow(ruleset, m.Path, (writeFiles|writeFolders)&handled.Handled_access_fs))
		}
	}
	for _, path := range j.Sockets {
		err = errors.Join(err, allow(ruleset, path, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX&handled.Handled_access_fs))
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return err
}

func allow(ruleset uintptr, path string, access uint64) error {
	if access == 0 {
		return nil
	}
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if outOfReach(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		access &^= writeFolders
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
