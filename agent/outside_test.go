package agent_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"darn/internal/llm/llmtest"
)

// The API needs no internal package: a module outside the checkout builds against it, and works.
func TestModuleOutsideTheCheckout(t *testing.T) {
	checkout, err := filepath.Abs("..")
	check(err)
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(checkout, name))
		check(err)
		return string(text)
	}
	module := t.TempDir()
	for name, text := range map[string]string{
		"main.go": read("examples/embed/main.go"),
		"go.sum":  read("go.sum"),
		// darn's own requirements, so that the build needs no download.
		"go.mod": strings.Replace(read("go.mod"), "module darn", "module example.com/embed", 1) + fmt.Sprintf("\nrequire darn v0.0.0\nreplace darn => %q\n", checkout),
	} {
		check(os.WriteFile(filepath.Join(module, name), []byte(text), 0o644))
	}
	dir, server, done := demo(`=== call=ticket
{"number": 7}
=== call=write_file
{"path": "TODO.md", "content": "- Log in with a passkey\n"}
=== call=write_file
{"path": "todo.py", "content": "pass\n"}
===
Added.`)
	defer done()

	run := exec.CommandContext(t.Context(), "go", "run", ".", dir, "Add ticket 7 to TODO.md")
	run.Dir, run.Env = module, append(os.Environ(), "OLLAMA_BASE_URL="+server, "XDG_CONFIG_HOME="+t.TempDir())
	out, err := run.CombinedOutput()
	const want = `ticket: Log in with a passkey
write_file: Wrote TODO.md, lines 1-1.
write_file: Error: the user did not approve this, so it was not done
Added.
unverified [TODO.md]
`
	if err != nil || string(out) != want {
		t.Errorf("%v:\n%s", err, out)
	}
}

// demo makes an empty project, and a model server that gives these replies. It
// keeps the developer's own config file, and so their tool servers, out of play.
func demo(script string) (dir, server string, done func()) {
	replies, err := llmtest.Parse(script)
	check(err)
	dir, err = os.MkdirTemp("", "darn-example")
	check(err)
	config := os.Getenv("XDG_CONFIG_HOME")
	check(os.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, ".darn")))
	model := llmtest.Start(llmtest.Config{}, replies...)
	return dir, model.URL, func() {
		model.Close()
		check(os.Setenv("XDG_CONFIG_HOME", config))
		check(os.RemoveAll(dir))
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
