package proc

import (
	"encoding/binary"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// sniffer is a raw socket that receives the sandbox's "connection refused"
// packets. Many programs do not print the port that they tried.
type sniffer struct {
	socket *os.File
	family string
}

// tcpOffset is where a raw socket's packet has its TCP header: IPv4 puts its own first.
func tcpOffset(family string) uint32 {
	if family == "ip4" {
		return 20
	}
	return 0
}

// watch returns a function that tells what the kernel has refused since this call.
func (n *network) watch() func() denials {
	refusedBefore, unroutedBefore := n.refused(), n.unrouted()
	return func() denials {
		d := denials{outside: n.unrouted() > unroutedBefore}
		for port, count := range n.refused() {
			if count > refusedBefore[port] {
				d.ports = append(d.ports, port)
			}
		}
		if len(d.ports) > 0 {
			// A port that is open inside by now was a server still starting.
			host, inside := listeningPorts("/proc/net/"), listeningPorts(n.tables)
			d.ports = slices.DeleteFunc(d.ports, func(port int) bool { return !slices.Contains(host, port) || slices.Contains(inside, port) })
			slices.Sort(d.ports)
		}
		return d
	}
}

// refused counts the connections refused so far, by port.
func (n *network) refused() map[int]int {
	n.mu.Lock()
	defer n.mu.Unlock()
	packet := make([]byte, 64)
	for _, s := range n.sniffers {
		for {
			if _, _, err := unix.Recvfrom(int(s.socket.Fd()), packet, unix.MSG_DONTWAIT); err != nil {
				break
			}
			n.refusals[int(binary.BigEndian.Uint16(packet[tcpOffset(s.family):]))]++
		}
	}
	return maps.Clone(n.refusals)
}

// unrouted counts tries to leave the machine: packets with no route, and
// look-ups sent to a local resolver that the sandbox does not have.
func (n *network) unrouted() (count int) {
	v4, _ := os.ReadFile(n.tables + "snmp")
	v6, _ := os.ReadFile(n.tables + "snmp6")
	add := func(name, value string) {
		if strings.HasSuffix(name, "OutNoRoutes") || strings.HasSuffix(name, "NoPorts") {
			number, _ := strconv.Atoi(value)
			count += number
		}
	}
	// IPv4 has lines of names over lines of values; IPv6 has a pair on each line.
	for pair := range slices.Chunk(strings.Split(string(v4), "\n"), 2) {
		names, values := strings.Fields(pair[0]), strings.Fields(pair[len(pair)-1])
		for i := range min(len(names), len(values)) {
			add(names[i], values[i])
		}
	}
	for pair := range slices.Chunk(strings.Fields(string(v6)), 2) {
		add(pair[0], pair[len(pair)-1])
	}
	return count
}

// openSniffers does without one that fails: IPv6 may be off, and only advice depends on them.
func openSniffers(k *keeper) []sniffer {
	var sniffers []sniffer
	for _, family := range []string{"ip4", "ip6"} {
		if socket, err := k.ask(request{Do: doSniff, Address: family}); err == nil {
			sniffers = append(sniffers, sniffer{socket, family})
		}
	}
	return sniffers
}

// sniffRefusals runs in the keeper. A refusal is a reset with sequence number 0.
func sniffRefusals(family string) (*os.File, error) {
	domain := unix.AF_INET6
	if family == "ip4" {
		domain = unix.AF_INET
	}
	fd, err := unix.Socket(domain, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.IPPROTO_TCP)
	if err != nil {
		return nil, err
	}
	const sequenceAt, flagsAt, reset = 4, 13, 0x04
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: tcpOffset(family) + flagsAt},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: reset, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: tcpOffset(family) + sequenceAt},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: 0, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 64},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
	}
	if err := unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "sniffer"), nil
}
