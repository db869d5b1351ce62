package proc

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"darn/workspace"
)

// TestMain lets the test binary stand in for the programs that tests run.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "probe" {
		os.Exit(m.Run())
	}
	if err := act(os.Args[2], os.Args[3:]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func act(verb string, args []string) error {
	switch verb {
	case "dial":
		text, err := fetch(args[0], args[1])
		fmt.Print(text)
		return err
	case "listen":
		listener, err := net.Listen(args[0], args[1])
		if err != nil {
			return err
		}
		fmt.Println(listener.Addr())
		greet(listener, "inside")
	case "hoard":
		hoard := make([]byte, 96<<20)
		for i := 0; i < len(hoard); i += 4096 {
			hoard[i] = 1
		}
		time.Sleep(time.Minute)
		fmt.Println(hoard[0])
	case "session", "unconfined":
		ws, err := workspace.Open(args[0])
		if err != nil {
			return err
		}
		r := New(ws, Policy{Off: verb == "unconfined"})
		defer r.Close()
		result, err := r.Run(context.Background(), Command{Line: args[1], OnLine: func(line string) { fmt.Println(line) }})
		if err == nil && result.Exit != 0 {
			err = fmt.Errorf("exit %d", result.Exit)
		}
		return err
	case "host":
		_, err := Host(context.Background(), HostCommand{Args: []string{"sh", "-c", args[1]}, Dir: args[0], OnLine: func(line string) { fmt.Println(line) }})
		return err
	}
	return nil
}

func probe(args ...string) []string {
	self, _ := os.Executable()
	return append([]string{"env", "GORACE=atexit_sleep_ms=0", self, "probe"}, args...)
}

func fetch(network, address string) (string, error) {
	conn, err := net.Dial(network, address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	text, err := io.ReadAll(conn)
	return string(text), err
}

func greet(listener net.Listener, text string) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, _ = conn.Write([]byte(text))
		_ = conn.Close()
	}
}

// hostService listens outside the sandbox and returns its address.
func hostService(t *testing.T, network, address string) net.Addr {
	t.Helper()
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go greet(listener, "host")
	return listener.Addr()
}

// machine is a made-up user's folders, side by side in a temporary one.
type machine struct {
	t               *testing.T
	top, home, root string
}

func newMachine(t *testing.T) machine {
	t.Helper()
	top, err := os.MkdirTemp("", "m") // short, for the sake of socket names
	must(t, err)
	t.Cleanup(func() { must(t, removeAll(top)) })
	m := machine{t, top, filepath.Join(top, "home"), filepath.Join(top, "my project")}
	must(t, os.Mkdir(m.home, 0o755))
	must(t, os.Mkdir(m.root, 0o755))
	t.Setenv("HOME", m.home)
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "CARGO_HOME", "GRADLE_USER_HOME", "GOPATH"} {
		t.Setenv(name, "")
	}
	return m
}

func (m machine) write(dir, name, text string) string {
	m.t.Helper()
	path := filepath.Join(dir, name)
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(m.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

type session struct {
	*Runner
	t *testing.T
}

func (m machine) open(p Policy) session {
	p.Timeout = 5 * time.Minute
	r := New(workspaceAt(m.t, m.root), p)
	m.t.Cleanup(func() { must(m.t, r.Close()) })
	return session{r, m.t}
}

func workspaceAt(t testing.TB, root string) *workspace.Workspace {
	t.Helper()
	ws, err := workspace.Open(root)
	must(t, err)
	return ws
}

func (s session) run(line string) Result {
	s.t.Helper()
	result, err := s.Run(s.t.Context(), Command{Line: line})
	must(s.t, err)
	return result
}

func (s session) passes(line string) string {
	s.t.Helper()
	result := s.run(line)
	if result.Exit != 0 {
		s.t.Errorf("%s: exit %d: %s", line, result.Exit, result.Output)
	}
	return result.Output
}

// fails checks that a line fails, with advice that ends as given, or with none.
func (s session) fails(line, advice string) {
	s.t.Helper()
	result := s.run(line)
	if result.Exit == 0 || !strings.HasSuffix(result.Blocked, advice) || advice == "" && result.Blocked != "" {
		s.t.Errorf("%s: got %+v, want a failure with the advice %q", line, result, advice)
	}
}

// background starts a line and returns the first line that it prints.
func (s session) background(line string) (*Process, string) {
	s.t.Helper()
	lines := make(chan string, 100)
	p, err := s.Start(s.t.Context(), Command{Line: line, OnLine: func(line string) { lines <- line }})
	must(s.t, err)
	return p, <-lines
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
