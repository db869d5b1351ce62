package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"darn/internal/llm/llmtest"
)

// What the tests of the three servers have the model say.
const (
	brokenAdd = "def add(a, b):\n    return a - b\n"
	mendedAdd = "def add(a, b):\n    return a + b\n"
	plansFix  = "===\n" + `{"summary":"fix add","steps":[{"action":"edit","path":"calc.py","symbol":"add","detail":"sum them"}]}` + "\n"
	writesFix = "===\n```python\n" + mendedAdd + "```\n"
	editsFix  = "=== call=edit_file\n" + `{"path":"calc.py","old":"a - b","new":"a + b"}` + "\n"
)

// served is a workspace with one bug, and a scripted model.
type served struct {
	*testing.T
	root, home string
	model      *llmtest.Server
}

func newServed(t *testing.T) served {
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	s := served{T: t, root: root, home: t.TempDir(), model: llmtest.Start(llmtest.Config{})}
	t.Cleanup(s.model.Close)
	s.must(err)
	s.write("calc.py", brokenAdd)
	s.write("app/total.py", "def add_up(items):\n    return add(items[0], items[1])\n")
	return s
}

func (s served) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s served) write(name, text string) {
	file := filepath.Join(s.root, name)
	s.must(os.MkdirAll(filepath.Dir(file), 0o755))
	s.must(os.WriteFile(file, []byte(text), 0o644))
}

func (s served) says(script string) {
	replies, err := llmtest.Parse(script)
	s.must(err)
	s.model.Queue(replies...)
}

// hangs queues a reply that never comes, and tells when it has been asked for.
func (s served) hangs() <-chan struct{} {
	asked := make(chan struct{})
	s.model.Queue(llmtest.Reply{Hang: true, Hook: func(llmtest.Request) { close(asked) }})
	return asked
}

func (s served) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Stderr = s.root, new(bytes.Buffer)
	cmd.Env = []string{
		"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "OLLAMA_BASE_URL=" + s.model.URL, "GORACE=atexit_sleep_ms=0",
		"BUILD_COMMAND=", "LINT_COMMAND=", "TEST_COMMAND=echo checking; grep -q 'a + b' calc.py",
	}
	s.Cleanup(func() {
		if cmd.Process != nil && cmd.ProcessState == nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	})
	return cmd
}

func (s served) prints(args ...string) string {
	s.Helper()
	out, err := s.command(args...).Output()
	s.must(err)
	return string(out)
}

func (s served) calcIs(want string) {
	s.Helper()
	if got, _ := os.ReadFile(filepath.Join(s.root, "calc.py")); string(got) != want {
		s.Fatalf("calc.py is %q, want %q", got, want)
	}
}

// has checks that the parts stand in text, in this order.
func (s served) has(text string, parts ...string) {
	s.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			s.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func (s served) lastPrompt() string {
	requests := s.model.Requests()
	return requests[len(requests)-1].Prompt()
}
