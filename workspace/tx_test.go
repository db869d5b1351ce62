//go:build unix

package workspace

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestNoPathLeadsOutOrIntoGit(t *testing.T) {
	elsewhere := newProject(t, "victim", "safe\n")
	p := newProject(t, ".git/config", "safe\n", "sub/.git", "gitdir: x\n", "a", "a\n")
	noError(t, p.shell("ln -s '"+elsewhere.root+"' out; ln -s .git g; ln -s ../.git/config sub/c; ln -s ../gone dangling; ln -s sub/../.. up")())
	before, tx := p.picture(), p.start()
	for _, path := range []string{
		"../x", "a/../../x", elsewhere.abs("victim"), "out/victim", "out/new", "dangling", "up/x", "~/x", `..\x`,
		".git/config", ".GIT/hooks/x", ".git./x", "GIT~1/x", ".g\u200cit/x", "sub/.git", "g/config", "sub/c", ".darn/runs/x", "'.git/x'",
	} {
		for _, change := range []Change{{Path: path, Text: "x"}, {Op: Delete, Path: path}, {Op: Rename, Path: "a", To: path}} {
			if err := tx.Apply(change); !errors.Is(err, ErrOutside) {
				t.Errorf("%+v: got %v, want ErrOutside", change, err)
			}
		}
		if _, err := p.Read(path); !errors.Is(err, ErrOutside) {
			t.Errorf("reading %q: got %v, want ErrOutside", path, err)
		}
	}
	p.wantPicture(before)
	elsewhere.want("victim", "safe\n")
}

func TestCleanTakesPathsAsPeopleWriteThem(t *testing.T) {
	p := newProject(t, "'q'", "", " lead", "")
	alias := filepath.Join(t.TempDir(), "alias")
	noError(t, os.Symlink(p.root, alias))
	for written, want := range map[string]string{
		"./a//b.go": "a/b.go", `a\b.go`: "a/b.go", " `a.go` ": "a.go", p.abs("a.go"): "a.go", alias + "/a.go": "a.go",
		p.root: ".", "'q'": "'q'", " lead": " lead", ".github/x": ".github/x", "-rf": "-rf",
	} {
		if got, err := p.Clean(written); got != want {
			t.Errorf("Clean(%q) = %q, %v; want %q", written, got, err, want)
		}
	}
}

func TestFindRootStopsAtALinkedWorktree(t *testing.T) {
	p := newProject(t, ".git/HEAD", "", "tree/.git", "gitdir: ../.git/worktrees/tree\n", "tree/a/b", "", "src/c", "")
	if FindRoot(p.abs("tree/a")) != p.abs("tree") || FindRoot(p.abs("src")) != p.root {
		t.Errorf("got %s and %s", FindRoot(p.abs("tree/a")), FindRoot(p.abs("src")))
	}
}

func TestReadRefusesWhatIsNotOrdinaryText(t *testing.T) {
	p := newProject(t, ".env", "A=1\n", "image", "\x89PNG\x00", "huge", "", "dir/a", "")
	noError(t, os.Truncate(p.abs("huge"), 5<<30))
	noError(t, p.shell("mkfifo pipe; ln -s .env notes.txt")())
	for path, want := range map[string]error{
		".env": ErrSecret, "notes.txt": ErrSecret, "image": ErrNotText, "huge": ErrNotText, "pipe": ErrNotText,
		"dir": ErrNotText, "none": fs.ErrNotExist, "image/below": fs.ErrNotExist,
	} {
		if _, err := p.Read(path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestModesLinksAndFoldersSurviveEditAndRollback(t *testing.T) {
	p := newProject(t, "run.sh", "a\n", "locked", "a\n", "real", "a\n", "hard", "a\n", "gone", "a\n")
	noError(t, p.shell("chmod 755 run.sh; chmod 444 locked; ln -s real soft; ln -s real doomed; ln hard twin; mkdir empty")())
	hasAttributes := unix.Setxattr(p.abs("real"), "user.note", []byte("kept"), 0) == nil
	hasOwner := os.Chown(p.abs("run.sh"), 1234, 1234) == nil
	before, tx := p.picture(), p.start()
	noError(t, tx.Apply(p.edit("run.sh", "a", "b"), p.edit("locked", "a", "b"), p.edit("soft", "a", "b"), p.edit("hard", "a", "b"),
		Change{Op: Delete, Path: "doomed"}, Change{Op: Rename, Path: "gone", To: "new/deep/-a \"b\" é"}, Change{Path: "empty/x", Text: "x\n"}))
	now := p.picture()
	for path, want := range map[string]string{"run.sh": "-rwxr-xr-x b\n", "locked": "-r--r--r-- b\n", "soft": before["soft"], "twin": before["twin"], "doomed": ""} {
		if now[path] != want {
			t.Errorf("%s is %q, want %q", path, now[path], want)
		}
	}
	p.want("real", "b\n")
	if n, _ := unix.Getxattr(p.abs("real"), "user.note", nil); hasAttributes && n != len("kept") {
		t.Error("an extended attribute was lost")
	}
	if info, _ := os.Stat(p.abs("run.sh")); hasOwner && info.Sys().(*syscall.Stat_t).Uid != 1234 {
		t.Error("the owner was lost")
	}
	p.save("new/deep/__pycache__/x.pyc", "")
	noError(t, tx.Rollback())
	p.wantPicture(before)
	hard, _ := os.Stat(p.abs("hard"))
	if twin, _ := os.Stat(p.abs("twin")); !os.SameFile(hard, twin) {
		t.Error("the rollback did not restore the hard link")
	}
}

func TestApplyIsAllOrNothing(t *testing.T) {
	p := newProject(t, "a", "a\n", "b", "b\n", "dir/c", "", ".env", "A=1\n")
	tx, stale := p.start(), p.edit("b", "b", "B")
	p.save("b", "b\nthe user's line\n")
	before := p.picture()
	for _, c := range []struct {
		change Change
		want   error
	}{
		{stale, ErrChanged}, {Change{Op: Delete, Path: "b", Base: stale.Base}, ErrChanged}, {Change{Path: "b", Text: "new"}, ErrChanged},
		{Change{Op: Rename, Path: "a", To: "b"}, ErrChanged}, {Change{Op: Delete, Path: "none"}, fs.ErrNotExist},
		{Change{Op: Rename, Path: ".env", To: "notes"}, ErrSecret}, {Change{Op: Delete, Path: "dir"}, nil}, {Change{Path: "b/below"}, nil},
		{Change{Path: "z/" + strings.Repeat("n", 300)}, nil}, {Change{Path: "."}, nil},
	} {
		if err := tx.Apply(p.edit("a", "a", "A"), c.change); err == nil || c.want != nil && !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v, want %v", c.change, err, c.want)
		}
		p.wantPicture(before)
	}
	wantFiles(t, tx)
}

func TestASaveAtAnyMomentOfAnApplyWins(t *testing.T) {
	for moment := 1; ; moment++ {
		p, left := newProject(t, "a", "a\n", "b", "b\n"), -1
		p.boundary = countdown(&left, func() { p.save("b", "mine\n") })
		tx := p.start()
		changes := []Change{p.edit("a", "a", "A"), p.edit("b", "b", "B")}
		left = moment
		if err := tx.Apply(changes...); err == nil {
			// Only the instant between the last look and the rename is open.
			if noError(t, tx.Apply()); moment < 12 {
				t.Fatalf("a save before write %d was overwritten", moment)
			}
			return
		}
		p.want("a", "a\n")
		p.want("b", "mine\n")
	}
}

func TestTheUsersEditSurvivesRevertAndRollback(t *testing.T) {
	p := newProject(t, "a", "a\n", "b", "b\n", "c", "c\n")
	tx := p.start()
	mark := tx.Mark()
	noError(t, tx.Apply(p.edit("a", "a", "A"), p.edit("b", "b", "B"), Change{Op: Delete, Path: "c"}, Change{Path: "d/new", Text: "new\n"}))
	p.save("a", "A\nmine\n", "c", "my c\n", "d/mine", "mine\n")
	noError(t, tx.TrackCheck(t.Context(), func() error { return nil }))
	noError(t, tx.Revert(mark))
	noError(t, tx.Apply(p.edit("a", "A", "AA")))
	p.save("b", "B\n") // the same as darn once wrote, yet the user's
	noError(t, tx.Rollback())
	for path, content := range map[string]string{"a": "A\nmine\n", "b": "B\n", "c": "my c\n", "d/mine": "mine\n"} {
		p.want(path, content)
	}
	p.wantKept(tx.Kept(), "a", "a\n")
	p.wantKept(tx.Kept(), "c", "c\n")
	if exists(p.abs("d/new")) || len(tx.Kept()) != 2 {
		t.Errorf("d/new is left, or more is kept than need be: %v", tx.Kept())
	}
	wantFiles(t, tx)
}

func TestADeletedFileComesBackWithoutItsFolder(t *testing.T) {
	p := newProject(t, "a/b/c", "c\n", "d/e", "e\n")
	tx := p.start()
	noError(t, tx.Apply(Change{Op: Delete, Path: "a/b/c"}, Change{Op: Delete, Path: "d/e"}))
	noError(t, p.shell("rm -r a d; echo mine >d")())
	noError(t, tx.Rollback())
	p.want("a/b/c", "c\n")
	p.want("d", "mine\n")
	p.wantKept(tx.Kept(), "d/e", "e\n")
}

func TestRevertGoesBackAndForward(t *testing.T) {
	p := newProject(t, "a", "0\n", "b", "0\n")
	tx := p.start()
	start := tx.Mark()
	noError(t, tx.Apply(p.edit("a", "0", "1"), Change{Path: "d/c", Text: "1\n"}))
	best, atBest := tx.Mark(), p.picture()
	noError(t, tx.Revert(start))
	wantFiles(t, tx)
	noError(t, tx.Apply(p.edit("b", "0", "2")))
	if diff := wantFiles(t, tx, "b"); !strings.HasSuffix(diff.Text, "-0\n+2\n") {
		t.Errorf("got %+v", diff)
	}
	noError(t, tx.Revert(best))
	p.wantPicture(atBest)
	wantFiles(t, tx, "a", "d/c")
}

func TestRollbackLeavesADirtyGitTreeAsItWas(t *testing.T) {
	p := newProject(t, "a.go", "1\n")
	noError(t, p.shell(`git init -q; git add .; git -c user.name=n -c user.email=e commit -qm one
		echo staged >>a.go; git add a.go; echo unstaged >>a.go; echo untracked >n.txt`)())
	before, tx := p.picture(), p.start()
	noError(t, tx.Apply(p.edit("a.go", "1", "2"), p.edit("n.txt", "un", "")))
	noError(t, tx.Rollback())
	p.finish(tx)
	p.wantPicture(before)
	noError(t, p.shell(`test "$(git status --porcelain)" = "$(printf 'MM a.go\n?? n.txt')"`)())
}

func TestOneRunAtATime(t *testing.T) {
	p := newProject(t, "a", "a\n")
	tx := p.start()
	noError(t, tx.Apply(p.edit("a", "a", "A")))
	other := projectAt(t, p.root)
	if _, err := other.Begin("second"); !errors.Is(err, ErrBusy) || !strings.Contains(err.Error(), `run 1, "a task"`) {
		t.Errorf("got %v, want ErrBusy naming the first run", err)
	}
	if _, err := other.Undo("1"); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v, want ErrBusy", err)
	}
	if runs, err := other.Recover(); runs != nil || err != nil {
		t.Errorf("recovered a live run: %v, %v", runs, err)
	}
	p.want("a", "A\n")
	abort(tx)
	other.start() // a dead run's lock does not block
	p.want("a", "a\n")
}

func TestNoTwoContentsShareSizeAndSecond(t *testing.T) {
	p := newProject(t, "m.py", "x = 0\n")
	seen := map[int64]string{}
	look := func() {
		t.Helper()
		info, err := os.Stat(p.abs("m.py"))
		noError(t, err)
		if other, ok := seen[info.ModTime().Unix()]; ok && other != p.content("m.py") {
			t.Fatalf("%q has the size and second of %q", p.content("m.py"), other)
		}
		seen[info.ModTime().Unix()] = p.content("m.py")
	}
	for _, digits := range []string{"123", "456"} {
		look()
		tx := p.start()
		for _, digit := range digits {
			noError(t, tx.Revert(0))
			look()
			noError(t, tx.Apply(p.edit("m.py", "0", string(digit))))
			look()
		}
		p.finish(tx)
		_, err := p.Undo("")
		noError(t, err)
	}
	look()
}

func TestPythonSeesEveryEditAndRollback(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	p := newProject(t, "m.py", "x = 3 - 1\n")
	noError(t, p.shell("python3 -m compileall -q .")())
	tx := p.start()
	noError(t, tx.Apply(p.edit("m.py", "-", "+")))
	noError(t, tx.TrackCheck(t.Context(), p.shell(`python3 -c 'import m; assert m.x == 4'`)))
	wantFiles(t, tx, "m.py")
	noError(t, tx.Rollback())
	noError(t, p.shell(`python3 -c 'import m; assert m.x == 2'`)())
}

func TestSecretsStayOutOfViewsDiffsAndState(t *testing.T) {
	const literal = "ghp_" + "k3J9xQ2mV8pL5nR7tW1yB4cD6fH0gS2aZ9eU"
	source := "a = 1\nb = 1\nlogin('canary123', retries=1)\nkey = '" + literal + "'\n"
	p := newProject(t, ".env", "TOKEN=canary123\n", "app.py", source)
	tx, err := p.Begin("use canary123")
	noError(t, err)
	change := p.edit("app.py", "retries=1", "retries=2")
	if strings.Contains(change.Text, "canary123") || strings.Contains(change.Text, literal) {
		t.Errorf("the view shows a secret: %s", change.Text)
	}
	if err := tx.Apply(Change{Path: "copy.py", Text: change.Text}); err == nil {
		t.Error("a mask was written into a new file")
	}
	noError(t, tx.Apply(change))
	p.want("app.py", strings.Replace(source, "retries=1", "retries=2", 1))
	noError(t, tx.Track(t.Context(), p.shell("echo OTHER=plain >>.env; cp app.py app.bak")))
	if diff := wantFiles(t, tx, ".env", "app.bak", "app.py"); strings.Contains(diff.Text, "plain") {
		t.Errorf("the diff shows a secret file: %s", diff.Text)
	}
	_, err = tx.Finish("passed", []byte("saw canary123"))
	noError(t, err)
	_, err = p.Undo("")
	noError(t, err)
	p.want(".env", "TOKEN=canary123\n")
	noError(t, p.shell("if grep -r -e canary123 -e "+literal+" .darn; then exit 1; fi; test -z \"$(find .darn -type f -perm -004)\"")())
}

func TestAReportIsReadOnlyFromItsRun(t *testing.T) {
	p := newProject(t, ".env", "TOKEN=canary123")
	p.finish(p.start())
	if report, err := p.RunReport("1"); err != nil || string(report) != "a report" {
		t.Errorf("got %q, %v", report, err)
	}
	noError(t, p.shell("ln -sf ../../../.env .darn/runs/1/report.md")())
	if report, err := p.RunReport("1"); !errors.Is(err, ErrNoReport) {
		t.Errorf("got %q, %v", report, err)
	}
}

func TestOldRunsArePrunedAndUnneededBackupsDropped(t *testing.T) {
	p := newProject(t, "a", "0\n")
	tx := p.start()
	noError(t, tx.Apply(p.edit("a", "0", "1")))
	noError(t, tx.Apply(p.edit("a", "1", "2")))
	p.finish(tx)
	if backups, _ := os.ReadDir(p.abs(tx.runPath(backupFolder))); len(backups) != 1 {
		t.Errorf("%d backups are stored, want only the original", len(backups))
	}
	for range keptRuns + 1 {
		p.save(runsPath+"/"+p.nextRunID()+"/"+runFile, p.content(tx.runPath(runFile)))
	}
	for _, c := range []struct{ days, want int }{{keptDays - 1, keptRuns + 2}, {keptDays + 1, keptRuns}} {
		p.prune(time.Now().AddDate(0, 0, c.days))
		if runs, _ := p.Runs(); len(runs) != c.want || runs[0].ID != "52" {
			t.Errorf("after %d days %d runs are left, want the newest %d", c.days, len(runs), c.want)
		}
	}
}
