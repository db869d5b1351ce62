package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// project is a workspace under test.
type project struct {
	*Workspace
	t testing.TB
}

// newProject makes a workspace from pairs of path and content.
func newProject(t testing.TB, files ...string) project {
	t.Helper()
	p := projectAt(t, t.TempDir())
	p.save(files...)
	return p
}

func projectAt(t testing.TB, dir string) project {
	t.Helper()
	w, err := Open(dir)
	noError(t, err)
	return project{w, t}
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save writes files as a user or a command would.
func (p project) save(files ...string) {
	p.t.Helper()
	for pair := range slices.Chunk(files, 2) {
		noError(p.t, os.MkdirAll(filepath.Dir(p.abs(pair[0])), 0o755))
		noError(p.t, os.WriteFile(p.abs(pair[0]), []byte(pair[1]), 0o644))
	}
}

func (p project) start() *Tx {
	p.t.Helper()
	tx, err := p.Begin("a task")
	noError(p.t, err)
	p.t.Cleanup(func() { abort(tx) })
	return tx
}

// abort drops a run as a kill would.
func abort(tx *Tx) {
	if tx.lock != nil {
		tx.close()
	}
}

func (p project) finish(tx *Tx) {
	p.t.Helper()
	_, err := tx.Finish("passed", []byte("a report"))
	noError(p.t, err)
}

// edit returns the change that replaces old with text in a file's view.
func (p project) edit(path, old, text string) Change {
	p.t.Helper()
	file, err := p.Read(path)
	noError(p.t, err)
	if !strings.Contains(file.Text, old) {
		p.t.Fatalf("%s reads %q, without %q", path, file.Text, old)
	}
	return Change{Path: path, Text: strings.Replace(file.Text, old, text, 1), Base: file}
}

// shell returns a command to track.
func (p project) shell(script string) func() error {
	return func() error {
		cmd := exec.CommandContext(context.Background(), "sh", "-ec", script)
		cmd.Dir = p.root
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", script, err, out)
		}
		return nil
	}
}

func (p project) content(path string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.abs(path))
	noError(p.t, err)
	return string(data)
}

func (p project) want(path, content string) {
	p.t.Helper()
	if got := p.content(path); got != content {
		p.t.Errorf("%s holds %q, want %q", path, got, content)
	}
}

// picture describes everything outside .darn: kind, mode and content by path.
func (p project) picture() map[string]string {
	p.t.Helper()
	picture := map[string]string{}
	noError(p.t, filepath.WalkDir(p.root, func(abs string, d fs.DirEntry, err error) error {
		if err != nil || abs == p.root {
			return err
		}
		if d.Name() == stateFolder && d.IsDir() {
			return fs.SkipDir
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		name := abs[len(p.root)+1:]
		content, _ := os.Readlink(abs)
		if info.Mode().IsRegular() {
			content = p.content(name)
		}
		picture[name] = fmt.Sprintf("%v %s", info.Mode(), content)
		return nil
	}))
	return picture
}

func (p project) wantPicture(want map[string]string) {
	p.t.Helper()
	if differences := differ(p.picture(), want); differences != "" {
		p.t.Fatal(differences)
	}
}

func differ(got, want map[string]string) (differences string) {
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			differences += fmt.Sprintf("\n%q is %.200q, want %.200q", name, got[name], want[name])
		}
	}
	return differences
}

// wantKept checks that some kept copy of path holds content.
func (p project) wantKept(kept []KeptFile, path, content string) {
	p.t.Helper()
	if !slices.ContainsFunc(kept, func(k KeptFile) bool { return k.Path == path && k.Copy != "" && p.content(k.Copy) == content }) {
		p.t.Errorf("no kept copy of %s holds %q: %v", path, content, kept)
	}
}

func wantFiles(t testing.TB, tx *Tx, want ...string) Diff {
	t.Helper()
	diff, err := tx.Diff()
	noError(t, err)
	if !slices.Equal(diff.Files, want) {
		t.Errorf("the diff's files are %q, want %q", diff.Files, want)
	}
	return diff
}
