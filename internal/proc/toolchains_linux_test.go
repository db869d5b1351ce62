package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Each archive is a small project. Its comment is the line that builds and
// tests it, whose first word is the tool that it needs.
func TestToolchainsWorkInside(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, file := range archives {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			must(t, err)
			line := string(archive.Comment)
			if _, err := exec.LookPath(strings.Fields(line)[0]); err != nil {
				t.Skip(err)
			}
			// The real HOME stays, because the toolchains are installed there.
			m := machine{t: t, root: filepath.Join(t.TempDir(), "project")}
			must(t, os.Mkdir(m.root, 0o755))
			must(t, txtar.Write(archive, m.root))
			m.open(Policy{}).passes(line)
		})
	}
}
