package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"darn/internal/llm/llmtest"
)

// A first run, with empty caches, succeeds in a network namespace that holds
// only the model server. The kernel's counters show that it tried no other
// address and looked up no name, and a proxy in its environment hears nothing.
func TestWholeRunIsOffline(t *testing.T) {
	if os.Getenv(prebuiltKey) == "" {
		inside := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		inside.Env = append(os.Environ(), prebuiltKey+"="+binary)
		inside.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		if out, err := inside.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	raiseLoopback(t)
	server := llmtest.Start(llmtest.Config{},
		llmtest.Reply{Text: `{"steps":[{"action":"create","path":"hello.txt"}]}`}, llmtest.Reply{Text: "```\nhello\n```"})
	defer server.Close()
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	go func() {
		if conn, err := proxy.Accept(); err == nil {
			t.Error("the proxy got a connection")
			_ = conn.Close()
		}
	}()

	run := exec.CommandContext(t.Context(), binary, "Create hello.txt")
	run.Dir = t.TempDir()
	run.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "OLLAMA_BASE_URL=" + server.URL, "LINT_COMMAND=true",
		"HTTP_PROXY=http://" + proxy.Addr().String(), "HTTPS_PROXY=http://" + proxy.Addr().String(),
	}
	if out, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if text, _ := os.ReadFile(filepath.Join(run.Dir, "hello.txt")); string(text) != "hello\n" {
		t.Errorf("hello.txt holds %q", text)
	}
	counters := networkCounters(t)
	for _, name := range []string{"Ip:OutNoRoutes", "Tcp:AttemptFails", "Udp:OutDatagrams"} {
		if counters[name] != "0" {
			t.Errorf("%s is %q", name, counters[name])
		}
	}
	if counters["Tcp:ActiveOpens"] == "0" {
		t.Error("the counters missed the connection to the model server")
	}
}

func raiseLoopback(t *testing.T) {
	t.Helper()
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Close(socket) }()
	request, _ := unix.NewIfreq("lo") // the name is short enough
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		t.Fatal(err)
	}
}

func networkCounters(t *testing.T) map[string]string {
	t.Helper()
	text, err := os.ReadFile("/proc/self/net/snmp")
	if err != nil {
		t.Fatal(err)
	}
	counters := map[string]string{}
	lines := strings.Split(string(text), "\n")
	for i := 0; i+1 < len(lines); i += 2 {
		names, values := strings.Fields(lines[i]), strings.Fields(lines[i+1])
		for j := 1; j < len(names); j++ {
			counters[names[0]+names[j]] = values[j]
		}
	}
	return counters
}
