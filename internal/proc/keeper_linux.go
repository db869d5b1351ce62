package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const keeperName = "darn-sandbox"

// What darn can ask of the keeper.
const (
	doIsolate = "isolate" // bring up the loopback
	doSpawn   = "spawn"   // start a supervisor on the streams and the line that come along
	doListen  = "listen"  // these three return a socket in the sandbox's network
	doDial    = "dial"
	doSniff   = "sniff"
)

type request struct {
	Do      string
	Address string
}

// keeper is darn's end of the helper that lives in the session's namespaces.
// A Go program has threads and so cannot enter a user namespace itself.
type keeper struct {
	cmd  *exec.Cmd
	mu   sync.Mutex
	line *net.UnixConn
}

// init turns the process into the keeper when it was started as one.
func init() {
	if len(os.Args) == 2 && os.Args[0] == keeperName {
		keep(os.Args[1])
		syscall.Exit(0)
	}
}

func startKeeper(scratch string, isolated bool) (*keeper, error) {
	line, far, err := socketPair()
	if err != nil {
		return nil, err
	}
	k := &keeper{cmd: helperCommand(keeperName, far), line: line}
	k.cmd.Args = append(k.cmd.Args, scratch)
	attr := k.cmd.SysProcAttr
	attr.Cloneflags = unix.CLONE_NEWUSER
	if isolated {
		attr.Cloneflags |= unix.CLONE_NEWNET | unix.CLONE_NEWUTS
	}
	attr.UidMappings, attr.GidMappings = sameIDs("uid_map", os.Geteuid()), sameIDs("gid_map", os.Getegid())
	attr.GidMappingsEnableSetgroups = os.Geteuid() == 0 && !strings.HasPrefix(readSmall("/proc/self/setgroups"), "deny")
	attr.AmbientCaps = []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP, unix.CAP_SYS_PTRACE,
		unix.CAP_NET_ADMIN, unix.CAP_NET_RAW, unix.CAP_NET_BIND_SERVICE,
	}
	err = k.cmd.Start()
	_ = far.Close()
	if errors.Is(err, unix.ENOSPC) { // which would read as a full disk
		err = errors.New("the system allows no more of them")
	}
	if err != nil {
		_ = line.Close()
		return nil, fmt.Errorf("create a user namespace: %w", err)
	}
	if isolated {
		if _, err := k.ask(request{Do: doIsolate}); err != nil {
			k.close()
			return nil, fmt.Errorf("set up a private network: %w", err)
		}
	}
	return k, nil
}

// sameIDs maps IDs to themselves: the user's own, or for root all there are,
// since root often works in a checkout that another user owns.
func sameIDs(file string, own int) []syscall.SysProcIDMap {
	if os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var ranges []syscall.SysProcIDMap
	for line := range strings.Lines(readSmall("/proc/self/" + file)) {
		var first, outer, size int
		if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ranges
}

// ask returns the socket that the request yields, if any.
func (k *keeper) ask(r request, files ...*os.File) (*os.File, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := send(k.line, r, files...); err != nil {
		return nil, err
	}
	var failure string
	files, err := receive(k.line, &failure)
	if failure != "" {
		err = errors.New(failure)
	}
	if len(files) == 0 {
		return nil, err
	}
	return files[0], err
}

func (k *keeper) close() {
	_ = k.line.Close()
	_ = k.cmd.Wait()
}

// keep serves darn until it hangs up or dies, then clears up after it.
func keep(scratch string) {
	line, err := unixConn(os.NewFile(lineDescriptor, "line"))
	var supervisors sync.WaitGroup
	for err == nil {
		var r request
		var files []*os.File
		if files, err = receive(line, &r); err != nil {
			break
		}
		socket, failure := serve(r, files, &supervisors)
		switch {
		case failure != nil:
			err = send(line, failure.Error())
		case socket != nil:
			err = errors.Join(send(line, "", socket), socket.Close())
		default:
			err = send(line, "")
		}
	}
	supervisors.Wait()
	if exists(scratch + "/" + blankName) { // else darn may try again with the same folder
		_ = removeAll(scratch)
	}
}

func serve(r request, files []*os.File, supervisors *sync.WaitGroup) (*os.File, error) {
	switch r.Do {
	case doIsolate:
		return nil, isolate()
	case doListen:
		return fileOf(net.Listen("tcp", r.Address))
	case doDial:
		return fileOf(net.DialTimeout("tcp", r.Address, time.Second))
	case doSniff:
		return sniffRefusals(r.Address)
	}
	cmd := helperCommand(supervisorName, files[3])
	cmd.Stdin, cmd.Stdout, cmd.Stderr = files[0], files[1], files[2]
	cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	err := cmd.Start()
	for _, f := range files {
		_ = f.Close()
	}
	if err == nil {
		supervisors.Go(func() { _ = cmd.Wait() })
	}
	return nil, err
}

// isolate brings up the loopback, and names the machine so that programs which
// look up their own host, as Java's do, find an address that exists.
func isolate() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback); err != nil {
		return err
	}
	return unix.Sethostname([]byte("localhost"))
}

// fileOf trades a TCP listener or connection for its file.
func fileOf(socket interface{ Close() error }, err error) (*os.File, error) {
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return socket.(interface{ File() (*os.File, error) }).File()
}

// send passes a small message with open files. The two ends take turns, so one
// write is one read.
func send(line *net.UnixConn, message any, files ...*os.File) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	var rights []byte
	if len(files) > 0 {
		descriptors := make([]int, len(files))
		for i, f := range files {
			descriptors[i] = int(f.Fd())
		}
		rights = unix.UnixRights(descriptors...)
	}
	_, _, err = line.WriteMsgUnix(data, rights, nil)
	return err
}

func receive(line *net.UnixConn, message any) ([]*os.File, error) {
	data, rights := make([]byte, 4096), make([]byte, unix.CmsgSpace(4*4))
	n, rightsLength, _, _, err := line.ReadMsgUnix(data, rights)
	if err != nil {
		return nil, err
	}
	controls, err := unix.ParseSocketControlMessage(rights[:rightsLength])
	if err != nil {
		return nil, err
	}
	var files []*os.File
	for _, control := range controls {
		descriptors, _ := unix.ParseUnixRights(&control)
		for _, fd := range descriptors {
			files = append(files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	return files, json.Unmarshal(data[:n], message)
}
