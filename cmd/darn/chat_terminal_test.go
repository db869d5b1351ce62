package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"darn/internal/llm/llmtest"
	"darn/internal/proc"
)

// screen is darn in a real terminal: a tmux server of the test's own.
type screen struct {
	*testing.T
	home, dir, socket string
	server            *llmtest.Server
	seen              int // how much of the screen earlier waits have used up
}

func newScreen(t *testing.T, script string, files map[string]string) *screen {
	t.Helper()
	if lacks("tmux") {
		t.Skip("needs tmux")
	}
	t.Parallel()
	replies, err := llmtest.Parse(script)
	if err != nil {
		t.Fatal(err)
	}
	s := &screen{T: t, home: t.TempDir(), dir: t.TempDir(), server: llmtest.Start(llmtest.Config{}, replies...)}
	s.socket = filepath.Join(s.home, "s")
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(s.server.Close)
	s.tmux("-u", "-f", os.DevNull, "new-session", "-d", "-x", "110", "-y", "200", "-c", s.dir, "sh")
	t.Cleanup(func() { s.tmux("kill-server") })
	return s
}

func (s *screen) tmux(args ...string) string {
	command := exec.Command("tmux", append([]string{"-S", s.socket}, args...)...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "LANG=C.UTF-8", "OLLAMA_BASE_URL=" + s.server.URL, "PS1=shell$ "}
	out, err := command.CombinedOutput()
	if err != nil {
		s.Fatalf("tmux %s: %v: %s", args, err, out)
	}
	return string(out)
}

func (s *screen) darn(arguments string) {
	s.keys(proc.Quote(binary)+" "+arguments+"; echo status=$?", "Enter")
}

func (s *screen) keys(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

// await waits until the pattern shows, at or below the line of the last match.
func (s *screen) await(pattern string) {
	s.Helper()
	expression, text := regexp.MustCompile("(?m)"+pattern), ""
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		text = s.tmux("capture-pane", "-p")
		from := min(s.seen, len(text))
		if at := expression.FindStringIndex(text[from:]); at != nil {
			s.seen = strings.LastIndexByte(text[:from+at[0]], '\n') + 1
			return
		}
	}
	s.Fatalf("the screen never showed %q:\n%s", pattern, strings.TrimSpace(text))
}

// say sends a message once the prompt is there.
func (s *screen) say(message string) {
	s.Helper()
	s.await(`^>$`)
	s.keys(message, "Enter")
	s.await("^> " + regexp.QuoteMeta(message))
}

func (s *screen) holds(name, want string) {
	s.Helper()
	if got, _ := os.ReadFile(filepath.Join(s.dir, name)); string(got) != want {
		s.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func TestTerminalEditAndUndo(t *testing.T) {
	const limits = "MAX_USERS = 50\nTIMEOUT = 30\n"
	s := newScreen(t, `=== call=search_code
{"pattern": "MAX_USERS|TIMEOUT"}
===
## Limits
- **MAX_USERS** is `+"`50`"+`
=== call=edit_file times=2
{"path": "limits.py", "old": "TIMEOUT = 30", "new": "TIMEOUT = 60"}
===
Changed.`, map[string]string{"limits.py": limits})
	s.darn("chat")
	s.say("Find the limits")
	s.await(`^Limits\n• MAX_USERS is 50$`)
	s.say("Double the timeout")
	s.await(`^-TIMEOUT = 30\n\+TIMEOUT = 60\nEdit limits.py\? `)
	s.keys("try again", "Enter")
	s.await(`They say: try again`)
	s.await(`^Edit limits.py\? .*\]$`)
	s.holds("limits.py", limits)
	s.keys("y", "Enter")
	s.await(`changed limits.py`)
	s.holds("limits.py", "MAX_USERS = 50\nTIMEOUT = 60\n")
	s.say("/undo")
	s.await(`Undid run 1`)
	s.holds("limits.py", limits)
	s.await(`^>$`)
	s.keys("C-c")
	s.await(`^status=0`)
}

func TestTerminalBackgroundServer(t *testing.T) {
	if lacks("python3") {
		t.Skip("needs Python")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	address := fmt.Sprintf("http://127.0.0.1:%d/page.txt", port)
	start := fmt.Sprintf("=== call=background\n{\"action\": \"start\", \"command\": \"python3 -m http.server -b 127.0.0.1 %d\"}\n===\nStarted.\n", port)
	s := newScreen(t, start+`=== call=run_shell
{"command": "python3 get.py"}
===
Fetched.
=== call=background
{"action": "stop"}
===
It is down.
`+start, map[string]string{
		"page.txt": "served\n",
		"get.py":   fmt.Sprintf("import urllib.request as u\nprint(u.build_opener(u.ProxyHandler({})).open(%q).read())\n", address),
	})
	serves := func(want bool) {
		t.Helper()
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 10 * time.Second}
		for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
			response, err := client.Get(address)
			if err == nil {
				_ = response.Body.Close()
			}
			if (err == nil) == want {
				return
			}
		}
		t.Fatalf("reachable from the host: %v", !want)
	}
	s.darn("chat --yolo")
	s.say("Start it")
	s.await(`^Started`)
	serves(true)
	s.say("Fetch")
	s.await(`\| b'served`)
	s.say("Stop it")
	s.await(`^It is down`)
	serves(false)
	s.say("Again")
	s.await(`^Started`)
	serves(true)
	s.say("/quit")
	s.await(`^status=0`)
	serves(false)
}

func TestTerminalPlanChecklist(t *testing.T) {
	s := newScreen(t, `{"summary": "Three steps", "steps": [{"action": "run", "command": "echo a >> log"}, {"action": "run", "command": "echo b >> log"}, {"action": "run", "command": "echo c >> log"}]}`,
		map[string]string{"log": ""})
	s.darn("chat")
	s.say("/plan Run the commands that write to the log")
	s.await(`^Three steps\n› \[x\]  1. run echo a`)
	s.keys("Down", "Space", "Down", "K", "K", "e")
	s.await(`^command: echo c >> log`)
	s.keys("C-a", "echo d >> log && ", "Enter")
	s.await(`1. run echo d >> log && echo c >> log\n  \[x\]  2. run echo a >> log\n  \[ \]  3. run echo b`)
	s.keys("Enter")
	s.await(`✓ step 2 of 2`)
	s.await(`^unverified`)
	s.holds("log", "d\nc\na\n")
}

func TestTerminalLineEditing(t *testing.T) {
	s := newScreen(t, "Got the paste.\n=== hang\n=== call=run_shell\n{\"command\": \"true\"}\n===\nGot it again.", map[string]string{"notes.txt": "attached text\n"})
	s.darn("chat")
	s.await(`^>$`)
	s.keys("/he", "Tab")
	s.await(`^> /help`)
	s.keys("C-c", "Read @no", "Tab")
	s.tmux("set-buffer", "first line\n\tsecond line", ";", "paste-buffer", "-p")
	s.await(`^> Read @notes.txt \[#1, 2 lines`)
	s.keys("Enter")
	s.await(`^Got the paste`)

	// Ctrl-C ends a wait for the model, and a wait for the user, but not darn.
	s.say("Think")
	s.await(`is reading`)
	s.keys("C-c")
	s.await(`Stopped\.`)
	s.say("Run it")
	s.await(`^Run a command\?`)
	s.keys("C-c")
	s.await(`Stopped\.`)
	s.await(`^>$`)
	s.keys("C-d")
	s.await(`^status=0`)

	s.darn("chat")
	s.await(`^>$`)
	s.keys("Up", "Up", "Up", "Enter")
	s.await(`^Got it again`)
	requests := s.server.Requests()
	for _, request := range []llmtest.Request{requests[0], requests[len(requests)-1]} {
		if prompt := request.Prompt(); !strings.Contains(prompt, "Read @notes.txt first line\n\tsecond line") || !strings.Contains(prompt, "attached text") {
			t.Errorf("the prompt is:\n%s", prompt)
		}
	}
}

func TestTerminalCommitNeedsAYesEvenWithYolo(t *testing.T) {
	s := newScreen(t, "=== call=git\n{\"action\": \"commit\", \"message\": \"Add a; $(touch m)\"}\n=== call=git\n{\"action\": \"push\"}\n===\nDone.",
		map[string]string{"a.txt": "a\n", ".env": "TOKEN=canary123\n"})
	s.keys("git init -q --bare ~/remote && git init -q -b main && git remote add origin ~/remote && git config user.name T && git config user.email t@example.com", "Enter")
	s.darn("chat --yolo")
	s.say("Commit and push")
	s.await(`add -- a.txt &&\ngit commit -m 'Add a; \$\(touch m\)'\nRun outside the sandbox.*\[y/N\]`)
	s.keys("y", "Enter")
	s.await(`^\$ git push .*\nRun outside the sandbox.*\[y/N\]`)
	s.keys("y", "Enter")
	s.say("/exit")
	s.await(`^status=0`)
	s.keys("git -C ~/remote show --name-only --format=%s main | cat", "Enter")
	s.await(`^Add a; \$\(touch m\)\n\na.txt\n`)
}
