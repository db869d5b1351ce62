//go:build unix

package workspace

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"
)

// plant writes a .darn as a stranger's clone might bring it.
func (p project) plant(status string, entries ...entry) {
	p.t.Helper()
	line, err := json.Marshal(journalLine{Entries: entries})
	noError(p.t, err)
	p.save(runsPath+"/1/"+journalFile, string(line)+"\n", activeFile, "1",
		runsPath+"/1/"+runFile, fmt.Sprintf(`{"format": 1, "status": %q, "files": ["x"]}`, status))
	for _, content := range []string{"planted", ".git", "../elsewhere"} {
		p.save(runsPath+"/1/backups/"+hashOf([]byte(content)), string(seal([]byte(content))))
	}
}

func TestAPlantedRunCannotReachOutsideOrGit(t *testing.T) {
	file := func(content string) state { return state{Kind: kindFile, Mode: 0o644}.holding([]byte(content)) }
	link := func(target string) state { return state{Kind: kindLink}.holding([]byte(target)) }
	creates := func(path string, s state) entry { return entry{Path: rawName(path), By: byEdit, Before: s} }
	honest := []entry{creates("a", file("planted"))}
	for name, c := range map[string]struct {
		entries []entry
		script  string
	}{
		"dots":              {entries: []entry{creates("../elsewhere/new", file("planted"))}},
		"git":               {entries: []entry{creates(".git/hooks/x", file("planted"))}},
		"git in capitals":   {entries: []entry{creates(".Git/hooks/x", file("planted"))}},
		"deletion in git":   {entries: []entry{{Path: ".git/config", By: byEdit, After: file("safe")}}},
		"its own links":     {entries: []entry{creates("g", link(".git")), creates("g/x", file("planted")), creates("o", link("../elsewhere")), creates("o/x", file("planted"))}},
		"the clone's links": {[]entry{creates("g/x", file("planted")), {Path: "g/config", By: byEdit, After: file("safe")}}, "ln -s .git g"},
		"a path as a hash":  {entries: []entry{creates("a", state{Kind: kindFile, Hash: "../../../../.git/config"})}},
		"linked journal":    {honest, "ln -sf ../../../.git/config .darn/runs/1/journal.jsonl"},
		"linked lock":       {honest, "ln -sf ../../.git/index.lock .darn/runs/lock"},
		"linked backups":    {honest, "rm -r .darn/runs/1/backups; ln -s ../../../.git .darn/runs/1/backups"},
		"linked kept":       {[]entry{{Path: "a", By: byStep, After: file("planted")}}, "ln -s ../../../.git .darn/runs/1/kept"},
		"linked run":        {honest, "mv .darn/runs/1 ../elsewhere; ln -s ../../../elsewhere/1 .darn/runs/1"},
		"linked state":      {honest, "mv .darn ../elsewhere/state; ln -s ../elsewhere/state .darn"},
		"linked gitignore":  {honest, "ln -s ../.git/config .darn/.gitignore"},
		"linked snapshot":   {honest, "mkdir .darn/snapshot; for f in clock contents.1; do ln -s ../../.git/config .darn/snapshot/$f; done"},
		"a path as run":     {honest, "printf ../../.git >.darn/runs/active"},
	} {
		for _, status := range []string{StatusRunning, "passed"} {
			t.Run(name+"/"+status, func(t *testing.T) {
				t.Parallel()
				all := newProject(t, "elsewhere/victim", "safe", "clone/.git/config", "safe")
				p, git, elsewhere := projectAt(t, all.abs("clone")), projectAt(t, all.abs("clone/.git")), projectAt(t, all.abs("elsewhere"))
				p.plant(status, c.entries...)
				noError(t, p.shell(c.script)())
				inGit, outside := git.picture(), elsewhere.picture()
				// Each may refuse; none may write where it must not.
				_, _ = p.Recover()
				_, _ = p.Undo("1")
				if tx, err := p.Begin("task"); err == nil {
					_ = tx.Track(t.Context(), func() error { return nil })
					_, _ = tx.Finish("passed", nil)
				}
				git.wantPicture(inGit)
				elsewhere.wantPicture(outside)
			})
		}
	}
	t.Run("the plant itself works", func(t *testing.T) {
		p := newProject(t)
		p.plant(StatusRunning, honest...)
		_, err := p.Recover()
		noError(t, err)
		p.want("a", "planted")
	})
}

func TestADamagedRunIsReportedOnce(t *testing.T) {
	p := newProject(t)
	p.plant(StatusRunning, entry{Path: "../x"})
	if _, err := p.Recover(); err == nil {
		t.Error("the damage was not reported")
	}
	p.finish(p.start())
}

func TestRecoverWritesNothingWhenThereIsNothingToDo(t *testing.T) {
	p := newProject(t)
	runs, err := p.Recover()
	if left, _ := os.ReadDir(p.root); runs != nil || err != nil || len(left) > 0 {
		t.Errorf("got %v, %v, and left %v", runs, err, left)
	}
}

func FuzzJournal(f *testing.F) {
	f.Add(`{"entries":[{"path":"a%20b","by":"edit","before":{"kind":"folder","mode":493},"after":{}}]}` + "\n" + `{"done":true}`)
	f.Fuzz(func(t *testing.T, data string) {
		entries, _ := parseJournal([]byte(data))
		for _, h := range histories(entries) {
			if !isOrdinary(h.path) {
				t.Fatalf("accepted %q", h.path)
			}
		}
	})
}
