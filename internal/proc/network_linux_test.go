package proc

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
)

func dial(address net.Addr) string {
	return Quote(probe("dial", address.Network(), address.String())...)
}

func TestHostPortsAreClosedUnlessAllowed(t *testing.T) {
	m := newMachine(t)
	database, other := hostService(t, "tcp", "127.0.0.1:0"), hostService(t, "tcp", "127.0.0.1:0")
	port := database.(*net.TCPAddr).Port
	advice := fmt.Sprint("--allow-port ", port)

	s := m.open(Policy{})
	s.fails(dial(database), advice)
	s.fails(dial(database)+" >/dev/null || { echo '[Errno 111] Connection refused'; false; }", advice)
	s.fails(dial(database)+" >/dev/null; echo 'assert 1 == 2'; false", "")
	s.fails("echo 'dial "+database.String()+": connection refused'; false", "")

	s = m.open(Policy{Ports: []int{port, port}})
	equal(t, s.passes(dial(database)), "host")
	s.fails(dial(other), fmt.Sprint("--allow-port ", other.(*net.TCPAddr).Port))
	equal(t, m.open(Policy{Network: true}).passes(dial(other)), "host")
}

func TestRefusalWhereNothingListensIsTheCommandsOwn(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	newMachine(t).open(Policy{}).fails(dial(listener.Addr()), "")
}

func TestThereIsNoRouteOut(t *testing.T) {
	s := newMachine(t).open(Policy{})
	// With no route at all, the dial below fails before it sends anything.
	if routes := s.passes("tail -n +2 /proc/net/route"); routes != "" {
		t.Fatal("the sandbox has routes:", routes)
	}
	outward := Quote(probe("dial", "tcp", "192.0.2.1:80")...)
	s.fails(outward, "--allow-network")
	s.fails(outward+" >/dev/null; echo 'ModuleNotFoundError, unreachable code, failed to resolve import'; false", "")
	s.fails("echo 'want: network is unreachable'; false", "")
}

func TestHostUnixSocketsAreClosed(t *testing.T) {
	for _, layers := range []string{"all", "no Landlock"} {
		t.Run(layers, func(t *testing.T) {
			m := newMachine(t)
			path := filepath.Join(m.home, "agent.sock")
			named, abstract := hostService(t, "unix", path), hostService(t, "unix", "@"+m.top)
			s := m.open(Policy{})
			s.passes("true")
			if layers == "no Landlock" {
				s.sandbox.landlock = 0
			}
			s.fails(dial(named), "--allow-write "+path)
			s.fails(dial(abstract), "")
			s.fails("touch ../marker", "--allow-write "+m.top)
			m.open(Policy{Network: true}).fails(dial(named), "--allow-write "+path)
			equal(t, m.open(Policy{Writable: []string{path}}).passes(dial(named)), "host")
		})
	}
}

func TestBackgroundServerIsReachable(t *testing.T) {
	m := newMachine(t)
	s := m.open(Policy{})
	server, address := s.background(Quote(probe("listen", "tcp", "127.0.0.1:0")...))
	line := Quote(probe("dial", "tcp", address)...)
	equal(t, s.passes(line), "inside")
	eventually(t, "the host reaches the server", func() bool {
		text, _ := fetch("tcp", address)
		return text == "inside"
	})
	equal(t, m.open(Policy{}).run(line).Exit, 1) // another session
	server.Stop()
	_, err := fetch("tcp", address)
	equal(t, err != nil && strings.Contains(err.Error(), "refused"), true)

	s.background(Quote(probe("listen", "unix", "server.sock")...))
	equal(t, s.passes(Quote(probe("dial", "unix", "server.sock")...)), "inside")
}
