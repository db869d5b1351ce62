//go:build unix

package workspace

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var rounds = flag.Int("rounds", 0, "how many random trees, kills and full disks to try (default: a few)")

func roundsOr(few int) uint64 {
	if *rounds > 0 {
		return uint64(*rounds)
	}
	return uint64(few)
}

func randomPath(r *rand.Rand) string {
	name := func() string {
		return pick(r, "a", "b", "c.go", "with space", "é✓", `"quoted"x`, "-dash", "tab\tbed", "new\nline", "caf\xe9", "a b/c", "%41", "#x")
	}
	return pick(r, "", name()+"/", name()+"/"+name()+"/") + name()
}

// scramble changes the tree as a command might. Many tries fail, harmlessly.
func scramble(r *rand.Rand, root string, times int) {
	for range times {
		name := randomPath(r)
		if present, _ := filepath.Glob(root + pick(r, "/[^.]*", "/[^.]*/*")); len(present) > 0 && r.IntN(2) == 0 {
			name = pick(r, present...)[len(root)+1:]
		}
		path := filepath.Join(root, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		switch r.IntN(12) {
		case 0:
			_ = os.RemoveAll(path)
		case 1:
			_ = os.Symlink(pick(r, "nowhere", "no/where"), path)
		case 2:
			_ = os.Mkdir(path, 0o750)
		case 3:
			_ = os.Chmod(path, pick[fs.FileMode](r, 0o755, 0o700))
		case 4:
			_ = os.Rename(path, filepath.Join(root, randomPath(r)))
		case 5:
			_ = os.WriteFile(path, []byte("\x00\x00\x00\x00\x00"+randomText(r)), 0o600)
		default:
			_ = os.WriteFile(path, []byte(randomText(r)), 0o644)
		}
	}
}

// randomChange may be one that Apply has to refuse.
func (p project) randomChange(r *rand.Rand) Change {
	name := pick(r, append(slices.Sorted(maps.Keys(p.picture())), "a")...)
	text := strings.ToValidUTF8(randomText(r), "")
	switch file, err := p.Read(name); {
	case r.IntN(5) == 0:
		return Change{Op: pick(r, Delete, Rename), Path: name, To: randomPath(r)}
	case err != nil:
		return Change{Path: randomPath(r), Text: text}
	default:
		lines := splitLines(file.Text)
		at := r.IntN(len(lines) + 1)
		return Change{Path: name, Text: strings.Join(slices.Replace(lines, at, min(len(lines), at+r.IntN(3)), text[:strings.IndexByte(text, '\n')+1]), ""), Base: file}
	}
}

// randomRun edits, runs commands and reverts, checking each revert and refusal.
func (p project) randomRun(r *rand.Rand, tx *Tx) {
	p.t.Helper()
	marks, pictures := []Mark{tx.Mark()}, []map[string]string{p.picture()}
	for range 8 {
		switch r.IntN(6) {
		case 0:
			i := r.IntN(len(marks))
			noError(p.t, tx.Revert(marks[i]))
			p.wantPicture(pictures[i])
		case 1:
			noError(p.t, tx.Track(p.t.Context(), func() error { scramble(r, p.root, 5); return nil }))
		default:
			if tx.Apply(p.randomChange(r), p.randomChange(r)) != nil {
				p.wantPicture(pictures[len(pictures)-1])
			}
		}
		marks, pictures = append(marks, tx.Mark()), append(pictures, p.picture())
	}
}

func TestApplyThenUndoIsTheIdentityAndGitAcceptsTheDiff(t *testing.T) {
	for seed := range roundsOr(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p, twin := newProject(t), newProject(t)
			scramble(rand.New(rand.NewPCG(seed, 3)), twin.root, 20)
			r := rand.New(rand.NewPCG(seed, 3))
			scramble(r, p.root, 20)
			before, tx := p.picture(), p.start()
			p.randomRun(r, tx)
			after := p.picture()
			diff, err := tx.Diff()
			noError(t, err)
			p.finish(tx)
			if len(diff.Files) == 0 {
				return
			}
			twin.gitApply(diff.Text, before, after)

			undo, err := projectAt(t, p.root).Undo("")
			noError(t, err)
			p.wantPicture(before)
			_, err = projectAt(t, p.root).Undo(undo.ID)
			noError(t, err)
			p.wantPicture(after)
		})
	}
}

// gitApply checks a patch by what git keeps: content, links and the execute bit.
func (p project) gitApply(patch string, before, after map[string]string) {
	p.t.Helper()
	asGit := func(picture map[string]string) map[string]string {
		seen := map[string]string{}
		for name, about := range picture {
			if about[0] != 'd' {
				seen[name] = about[:1] + about[3:4] + about[10:]
			}
		}
		return seen
	}
	for name, about := range after {
		if was := before[name]; was != "" && (was[0] == 'd') != (about[0] == 'd') {
			return // git cannot swap a file and a folder in every order
		}
	}
	file := filepath.Join(p.t.TempDir(), "patch")
	err := errors.Join(os.WriteFile(file, []byte(patch), 0o600), p.shell("git apply --allow-empty --whitespace=nowarn '"+file+"'")())
	if differences := differ(asGit(p.picture()), asGit(after)); err != nil || differences != "" {
		p.t.Fatalf("%v%s\n%s", err, differences, patch)
	}
}

func TestAPatchAppliesBesideASecretAndToUTF16(t *testing.T) {
	const source = "a\ncanary123\nb\nc\nd\ncanary123\n"
	files := []string{".env", "TOKEN=canary123\n", "f", source, "wide", "\xff\xfea\x00\n\x00"}
	p, twin := newProject(t, files...), newProject(t, files...)
	before, tx := p.picture(), p.start()
	noError(t, tx.Apply(p.edit("f", "b\nc", "B\nC"), p.edit("wide", "a", "é")))
	diff := wantFiles(t, tx, "f", "wide")
	if !strings.Contains(diff.Text, "# +é\n") {
		t.Errorf("the UTF-16 change cannot be read:\n%s", diff.Text)
	}
	twin.gitApply(diff.Text, before, p.picture())
}
