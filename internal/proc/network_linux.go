package proc

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// publishInterval is how soon a background process's new port shows on the host.
const publishInterval = 50 * time.Millisecond

// network carries TCP between the sandbox's loopback and the host's, for the
// ports that the user lets in and those that background processes open.
type network struct {
	keeper   *keeper
	tables   string // the sandbox's /proc/net
	allowed  []int
	inward   []net.Listener
	sniffers []sniffer

	mu         sync.Mutex
	publishers int
	published  map[int][]net.Listener
	refusals   map[int]int // port -> connections refused
}

// publishing is a background process whose ports are on the host.
type publishing struct {
	child
	withdraw func()
}

func (p *publishing) wait() (report, error) {
	defer p.withdraw()
	return p.child.wait()
}

func newNetwork(k *keeper, ports []int) (*network, error) {
	n := &network{
		keeper: k, tables: fmt.Sprintf("/proc/%d/net/", k.cmd.Process.Pid), allowed: slices.Compact(slices.Sorted(slices.Values(ports))),
		sniffers: openSniffers(k), published: map[int][]net.Listener{}, refusals: map[int]int{},
	}
	for _, port := range n.allowed {
		listeners, err := forward(port, n.listenInside, func(address string) (net.Conn, error) { return net.Dial("tcp", address) })
		if err != nil {
			n.close()
			return nil, fmt.Errorf("--allow-port %d: %w", port, err)
		}
		n.inward = append(n.inward, listeners...)
	}
	return n, nil
}

// publish mirrors the sandbox's listening ports on the host until withdrawn.
func (n *network) publish() (withdraw func()) {
	n.mirror(+1)
	ticker, stop := time.NewTicker(publishInterval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				return
			case <-ticker.C:
				n.mirror(0)
			}
		}
	}()
	return func() {
		close(stop)
		n.mirror(-1)
	}
}

func (n *network) mirror(morePublishers int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	var ports []int
	if n.publishers += morePublishers; n.publishers > 0 {
		ports = listeningPorts(n.tables)
	}
	for port, listeners := range n.published {
		if !slices.Contains(ports, port) {
			closeAll(listeners)
			delete(n.published, port)
		}
	}
	for _, port := range ports {
		if n.published[port] == nil && !slices.Contains(n.allowed, port) {
			// A port that is taken on the host is tried again at the next tick.
			n.published[port], _ = forward(port, func(address string) (net.Listener, error) { return net.Listen("tcp", address) }, n.dialInside)
		}
	}
}

func (n *network) close() {
	closeAll(n.inward)
	for _, s := range n.sniffers {
		_ = s.socket.Close()
	}
}

func (n *network) listenInside(address string) (net.Listener, error) {
	socket, err := n.keeper.ask(request{Do: doListen, Address: address})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return net.FileListener(socket)
}

func (n *network) dialInside(address string) (net.Conn, error) {
	socket, err := n.keeper.ask(request{Do: doDial, Address: address})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return net.FileConn(socket)
}

// forward listens on one side's loopback and relays to the same port on the
// other's. Either side may use IPv4, IPv6 or both.
func forward(port int, listen func(string) (net.Listener, error), dial func(string) (net.Conn, error)) ([]net.Listener, error) {
	v4, v6 := fmt.Sprintf("127.0.0.1:%d", port), fmt.Sprintf("[::1]:%d", port)
	first, err := listen(v4)
	if err != nil {
		return nil, err
	}
	listeners := []net.Listener{first}
	if second, err := listen(v6); err == nil {
		listeners = append(listeners, second)
	}
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := dial(v4)
		if err != nil {
			if server, err = dial(v6); err != nil {
				return
			}
		}
		defer server.Close()
		var both sync.WaitGroup
		both.Go(func() { pour(server, client) })
		pour(client, server)
		both.Wait()
	}
	for _, listener := range listeners {
		go func() {
			for {
				client, err := listener.Accept()
				if err != nil {
					return
				}
				go relay(client)
			}
		}()
	}
	return listeners, nil
}

// pour copies one direction and passes its end on, leaving the other open.
func pour(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	if tcp, ok := to.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
}

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		_ = listener.Close()
	}
}

// listeningPorts reads the TCP ports being listened on from a /proc/net folder.
func listeningPorts(tables string) []int {
	const listening = "0A"
	var ports []int
	for _, name := range []string{"tcp", "tcp6"} {
		table, err := os.Open(tables + name)
		if err != nil {
			continue
		}
		lines := bufio.NewScanner(table)
		lines.Scan() // the heading
		for lines.Scan() {
			fields := strings.Fields(lines.Text())
			if len(fields) < 4 || fields[3] != listening {
				break // the kernel lists listeners first
			}
			_, hex, _ := strings.Cut(fields[1], ":")
			if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
				ports = append(ports, int(port))
			}
		}
		_ = table.Close()
	}
	return ports
}
