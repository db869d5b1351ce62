//go:build unix

package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestWhatACommandDoesIsTakenBack(t *testing.T) {
	for name, script := range map[string]string{
		"delete everything":       "rm -rf src .env .gitignore data.db empty link",
		"overwrite ignored files": "echo x >.env; : >data.db",
		"create":                  "mkdir -p a/b c; echo x >a/b/f; ln -s /etc a/l; chmod 555 a/b",
		"modes":                   "chmod 700 src/a.go; chmod 500 src",
		"swap kinds":              "rm -r src data.db link; ln -s /tmp src; mkdir data.db; echo x >data.db/f; echo x >link",
		"same size and time":      "touch -r src/a.go empty/t; echo PACKAGE a >src/a.go; touch -r empty/t src/a.go",
		"change what is watched":  "rm .gitignore; touch src/CACHEDIR.TAG; rm src/a.go",
		"a name that is no UTF-8": `mv src/a.go "$(printf 'caf\351\n%%41')"`,
	} {
		for _, ending := range []string{"rollback", "check", "undo", "kill"} {
			t.Run(name+"/"+ending, func(t *testing.T) {
				t.Parallel()
				p := newProject(t, "src/a.go", "package a\n", ".env", "A=1\n", "data.db", "\x00\x01", ".gitignore", ".env\n*.db\ndist/\n", "dist/x", "x")
				noError(t, p.shell("mkdir empty; ln -s src/a.go link; chmod 600 .env")())
				before, tx := p.picture(), p.start()
				if ending == "check" {
					noError(t, tx.TrackCheck(t.Context(), p.shell(script)))
					wantFiles(t, tx)
				} else {
					noError(t, tx.Track(t.Context(), p.shell(script)))
				}
				var err error
				switch ending {
				case "undo":
					p.finish(tx)
					_, err = p.Undo("")
				case "kill":
					abort(tx)
					_, err = p.Recover()
				default:
					err = tx.Rollback()
				}
				noError(t, err)
				p.wantPicture(before)
			})
		}
	}
}

func TestAnInterruptedCommandIsStillRecorded(t *testing.T) {
	p := newProject(t, "a", "a\n")
	tx := p.start()
	ctx, cancel := context.WithCancel(t.Context())
	err := tx.Track(ctx, func() error { cancel(); return errors.Join(os.Remove(p.abs("a")), ctx.Err()) })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	noError(t, tx.Rollback())
	p.want("a", "a\n")
}

// Each change is judged by the check in which it happened, and a step stays apart.
func TestChecksThatRunTogether(t *testing.T) {
	t.Parallel()
	p := newProject(t, "generated", "old\n", "typed", "old\n")
	tx := p.start()
	noError(t, tx.Together(func() error {
		return errors.Join(
			tx.TrackCheck(t.Context(), p.shell("echo new >generated")),
			tx.TrackCheck(t.Context(), func() error { time.Sleep(longCheck + beatSlack); p.save("typed", "mine\n"); return nil }),
			tx.Track(t.Context(), p.shell("echo x >made")),
			tx.TrackCheck(t.Context(), p.shell("echo x >log")),
		)
	}))
	wantFiles(t, tx, "made")
	noError(t, tx.Rollback())
	p.want("generated", "old\n")
	p.want("typed", "mine\n")
	if _, err := os.Stat(p.abs("log")); err == nil {
		t.Error("what the last check made is still there")
	}
}

func TestAnEditAmongChecksLosesNoneOfTheirEffects(t *testing.T) {
	p := newProject(t, "a", "a\n", "b", "b\n", "c", "c\n")
	before, tx := p.picture(), p.start()
	noError(t, tx.Together(func() error {
		return errors.Join(tx.TrackCheck(t.Context(), p.shell("rm b")), tx.Apply(p.edit("a", "a", "A")), tx.TrackCheck(t.Context(), p.shell("rm c")))
	}))
	noError(t, tx.Rollback())
	p.wantPicture(before)
}

func TestASaveDuringAStepIsKept(t *testing.T) {
	p := newProject(t, "a", "a\n")
	tx := p.start()
	noError(t, tx.Track(t.Context(), func() error { p.save("a", "mine\n", "new", "mine too\n"); return nil }))
	noError(t, tx.Apply(p.edit("a", "mine", "darn's")))
	noError(t, tx.Rollback())
	p.want("a", "a\n")
	p.wantKept(tx.Kept(), "a", "mine\n")
	p.wantKept(tx.Kept(), "new", "mine too\n")
}

func TestAMovedFileIsShownAsRenamedAndNotKeptTwice(t *testing.T) {
	p := newProject(t, "a", "a\n")
	tx := p.start()
	noError(t, tx.Track(t.Context(), p.shell("mv a b")))
	if diff := wantFiles(t, tx, "a", "b"); diff.Text != "diff --git a/a b/b\nrename from a\nrename to b\n" {
		t.Errorf("got %s", diff.Text)
	}
	noError(t, tx.Rollback())
	if p.want("a", "a\n"); len(tx.Kept()) > 0 {
		t.Errorf("kept %v", tx.Kept())
	}
}

func TestALongCheckTellsSavesFromDamage(t *testing.T) {
	t.Parallel()
	const text = "one\ntwo\nthree\nfour\n"
	p := newProject(t, "saved", text, "edited", text, "emptied", text, "clobbered", text, "deleted", text, "formatted", text)
	tx := p.start()
	noError(t, tx.Apply(p.edit("edited", "one", "1"), p.edit("formatted", "one", "1")))
	noError(t, tx.TrackCheck(t.Context(), func() error {
		time.Sleep(longCheck + beatSlack)
		p.save("saved", text+"mine\n", "edited", p.content("edited")+"mine\n", "draft", "mine\n",
			"emptied", "", "clobbered", "junk\n", "formatted", " 1\n two\nthree\nfour\n", "program", "\x7fELF\x00", "Cargo.lock", "version = 4\n")
		return os.Remove(p.abs("deleted"))
	}))
	noError(t, tx.Revert(0))
	noError(t, tx.Rollback())
	for path, content := range map[string]string{
		"saved": text + "mine\n", "edited": "1\ntwo\nthree\nfour\nmine\n", "draft": "mine\n",
		"emptied": text, "clobbered": text, "deleted": text, "formatted": text,
	} {
		p.want(path, content)
	}
	p.wantKept(tx.Kept(), "saved", text)
	p.wantKept(tx.Kept(), "edited", text)
	if exists(p.abs("Cargo.lock")) {
		t.Error("the check's lock file was left behind")
	}
	p.wantKept(tx.Kept(), "clobbered", "junk\n")
	p.wantKept(tx.Kept(), "program", "\x7fELF\x00")
}

func TestFilesWithAnotherWriterStayInPlace(t *testing.T) {
	p := newProject(t, "log", "1\n", "live.db", "\x001", "notes", "1\n", "edited", "1\n", "victim", "1\n")
	tx := p.start()
	noError(t, tx.TrackCheck(t.Context(), func() error { return nil }))
	p.save("log", "1\n2\n", "live.db", "\x002", "notes", "1\n2\n", "victim", "2\n")
	noError(t, tx.Apply(p.edit("edited", "1", "2")))
	noError(t, tx.TrackCheck(t.Context(), p.shell(`echo 3 >>log; printf 3 >>live.db; echo 3 >>notes; echo 3 >>edited`)))
	noError(t, tx.Track(t.Context(), p.shell("echo 4 >>log; echo junk >victim")))
	wantFiles(t, tx, "edited", "victim")
	noError(t, tx.Rollback())
	for path, content := range map[string]string{"log": "1\n2\n3\n4\n", "live.db": "\x0023", "notes": "1\n2\n3\n", "edited": "1\n", "victim": "2\n"} {
		p.want(path, content)
	}
}

func TestDarnsOwnLogIsNotRolledBack(t *testing.T) {
	p := newProject(t)
	log, err := os.Create(p.abs("out.log"))
	noError(t, err)
	defer log.Close()
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = log
	tx := p.start()
	noError(t, tx.Track(t.Context(), func() error { _, err := log.WriteString("progress\n"); return err }))
	noError(t, tx.Rollback())
	p.want("out.log", "progress\n")
}

func TestCachesAreNoPartOfARun(t *testing.T) {
	p := newProject(t, "pom.xml", "", "build/source.go", "mine\n", "node_modules/x/i.js", "", "env/pyvenv.cfg", "", "env/lib/a", "", ".venv/pyvenv.cfg", "")
	tx := p.start()
	for range 2 {
		noError(t, tx.TrackCheck(t.Context(), p.shell(`mkdir -p __pycache__ .pytest_cache target dist; rm -rf node_modules
			for f in __pycache__/a .pytest_cache/a target/a dist/a env/lib/a .venv/a .coverage a.o; do echo $$ >$f; done; rm -f build/source.go`)))
	}
	if diff := wantFiles(t, tx); diff.Text != "" || !slices.Equal(diff.Touched, []string{"build/source.go"}) {
		t.Errorf("got %+v", diff)
	}
	noError(t, tx.Rollback())
	p.want("build/source.go", "mine\n")
	if len(tx.Kept()) > 0 {
		t.Errorf("kept %v", tx.Kept())
	}
}

func TestWhatANestedRepositoryTracksIsWatched(t *testing.T) {
	p := newProject(t, ".gitignore", "build/\n", "lib/build/tool.py", "1\n")
	noError(t, p.shell("cd lib; git init -q; git add .")())
	tx := p.start()
	noError(t, tx.Track(t.Context(), p.shell("rm -r lib/build")))
	noError(t, tx.Rollback())
	p.want("lib/build/tool.py", "1\n")
}

func TestAGitFolderThatWasSetAsideIsListed(t *testing.T) {
	p := newProject(t)
	tx := p.start()
	noError(t, tx.TrackCheck(t.Context(), func() error {
		p.save(".git", "gitdir: x")
		_, err := p.SetAsideGit()
		return err
	}))
	p.wantKept(tx.Kept(), ".git", "gitdir: x")
}

func TestACheckOutputDoesNotBlockUndo(t *testing.T) {
	p := newProject(t, "a", "a\n", "fixture", "f\n")
	tx := p.start()
	noError(t, tx.Apply(p.edit("a", "a", "A")))
	noError(t, tx.TrackCheck(t.Context(), p.shell("echo 1 >results.xml; rm fixture")))
	p.finish(tx)
	p.save("results.xml", "2\n")
	_, err := p.Undo("")
	noError(t, err)
	p.want("a", "a\n")
	p.want("fixture", "f\n")
	p.want("results.xml", "2\n")
}

func TestFilesOverTheLimit(t *testing.T) {
	p := newProject(t, "small", "small\n", "huge", "", "untouched", "")
	noError(t, errors.Join(os.Truncate(p.abs("huge"), 5<<30), os.Truncate(p.abs("untouched"), 5<<30)))
	tx := p.start()
	if err := tx.Apply(Change{Op: Delete, Path: "huge"}); err == nil {
		t.Error("deleted a file that cannot be brought back")
	}
	noError(t, tx.Track(t.Context(), func() error { return errors.Join(os.Remove(p.abs("huge")), os.Truncate(p.abs("small"), 5<<30)) }))
	noError(t, tx.Rollback())
	kept := tx.Kept()
	if len(kept) != 2 || kept[0] != (KeptFile{Path: "huge", Why: whyLost}) || !exists(p.abs(kept[1].Copy)) {
		t.Fatalf("got %v", kept)
	}
	p.want("small", "small\n")
}

func TestEveryQuickRewriteIsSeen(t *testing.T) {
	p := newProject(t, "a", "00")
	tx := p.start()
	for i := range 30 {
		mine := fmt.Sprintf("%02d", i)
		p.save("a", mine)
		mark := tx.Mark()
		noError(t, tx.Track(t.Context(), func() error { p.save("a", "xx"); return nil }))
		noError(t, tx.Revert(mark))
		p.want("a", mine)
	}
}

func TestTheSnapshotOutlastsRunsAndDamage(t *testing.T) {
	p := newProject(t, "a", strings.Repeat("a\n", 100), "dir/b", "b\n")
	before := p.picture()
	for _, damage := range []string{"true", "true", "echo junk >>manifest.1", ": >contents.1", "echo junk >manifest.1", "rm *"} {
		tx := p.start()
		noError(t, tx.Track(t.Context(), p.shell("rm -r a dir")))
		noError(t, tx.Rollback())
		p.finish(tx)
		p.wantPicture(before)
		noError(t, p.shell("cd .darn/snapshot; "+damage)())
	}
}

func TestWorkAfterAKillIsTheUsers(t *testing.T) {
	t.Parallel()
	p := newProject(t, "clobbered", "1\n", "deleted", "2\n", "later", "3\n")
	tx := p.start()
	stop, err := tx.beforeCommand(t.Context(), byStep)
	noError(t, err)
	noError(t, p.shell("echo junk >clobbered; rm deleted; touch made")())
	stop()
	abort(tx)
	time.Sleep(2 * beatSlack)
	p.save("later", "mine\n", "dir/new", "mine\n")
	runs, err := p.Recover()
	if err != nil || len(runs) != 1 || runs[0].Status != StatusRecovered || exists(p.abs("made")) {
		t.Fatalf("got %v, %v", runs, err)
	}
	for path, content := range map[string]string{"clobbered": "1\n", "deleted": "2\n", "later": "mine\n", "dir/new": "mine\n"} {
		p.want(path, content)
	}
	p.wantKept(runs[0].Kept, "later", "3\n")
}

// BenchmarkTask is darn's own share of a task with three checks before and
// after one edit, in a project whose snapshot an earlier run has made.
func BenchmarkTask(b *testing.B) {
	for _, files := range []int{50, 80_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			p := newProject(b, "main.go", "package main\n")
			for i := range files {
				p.save(fmt.Sprintf("d%d/d%d/f%d.go", i/1000, i/12, i), strings.Repeat(fmt.Sprintf("var v%d = %d\n", i, i*i), 150))
			}
			task := func() {
				tx := p.start()
				check := func() error { return tx.TrackCheck(b.Context(), func() error { return nil }) }
				checks := func() error { return errors.Join(check(), check(), check()) }
				noError(b, tx.Together(checks))
				noError(b, tx.Apply(p.edit("main.go", "\n", "\n\n")))
				noError(b, tx.Together(checks))
				p.finish(tx)
			}
			start, cpuAtStart := time.Now(), cpuTime(b)
			task()
			first, cpuAfterFirst := time.Since(start), cpuTime(b)
			for b.Loop() {
				task()
			}
			b.ReportMetric((cpuTime(b)-cpuAfterFirst).Seconds()*1000/float64(b.N), "cpu-ms/op")
			b.ReportMetric(first.Seconds()*1000, "ms/first-run")
			b.ReportMetric((cpuAfterFirst-cpuAtStart).Seconds()*1000, "cpu-ms/first-run")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	noError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
