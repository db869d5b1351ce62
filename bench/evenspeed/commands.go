package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	task   = "Fix add in calc.py, which subtracts"
	plans  = `{"summary":"fix add","steps":[{"action":"edit","path":"calc.py","symbol":"add","detail":"sum them"}]}` + "\n"
	errs   = "===\n```python\ndef add(a, b):\n    return a * b\n```\n"
	mends  = "===\n```python\ndef add(a, b):\n    return a + b\n```\n"
	passed = `"status":"passed"`
)

// first is what a workspace pays once.
func (s *site) first() {
	s.step("", "", func() (string, error) { return "", os.RemoveAll(filepath.Join(s.root, ".darn")) })
	s.run("The first `darn index`", "Indexed", "index")
	s.says(plans + mends)
	s.run("The first task, which copies every file", passed, "--json", task)
}

func (s *site) commands() {
	s.run("`darn --version`", "darn", "--version")
	s.run("`darn completion`", "darn", "completion", "bash")
	s.run("`darn index`", "Indexed", "index")
	s.run("`darn search`", "tar", "search", "read tar header")
	s.run("`darn search --regex`", "NewReader", "search", "--regex", `func NewReader\(`)
	s.run("`darn symbols NAME`", "NewReader", "symbols", "NewReader")
	s.run("`darn symbols --refs`", "ErrHeader", "symbols", "--refs", "ErrHeader")
	s.says(plans)
	s.run("`darn plan`", "calc.py", "plan", task)
	s.says("It subtracts.")
	s.run("`darn run`, a question", "It subtracts.", "What does add in calc.py do?")
	s.says(plans + errs + mends)
	s.run("`darn run --dry-run`, with one repair", `"attempts":2`, "run", "--json", "--dry-run", task)
	s.says(plans + mends)
	started := time.Now()
	outcome := s.run("`darn run`, a task", passed, "--json", task)
	took := time.Since(started)
	s.record("**The same, less its checks**", took-s.inChecks(outcome))
	s.run("`darn runs`", "passed", "runs")
	s.run("`darn diff`", "a + b", "diff")
	s.run("`darn undo`", "calc.py", "undo")
	s.run("`darn doctor`", "make test", "doctor")
	s.run("`darn init`", "make test", "init")
}

func (s *site) run(name, want string, args ...string) string {
	return s.step(name, want, func() (string, error) { return output(s.command(s.darn, args...)) })
}

// inChecks is the time that a run's report gives to its checks, each from the start of its sandbox.
func (s *site) inChecks(printed string) (took time.Duration) {
	s.step("", "", func() (string, error) {
		_, outcome, _ := strings.Cut(printed, `{"run"`) // after the progress
		report, err := os.ReadFile(filepath.Join(s.root, field(`{"run"`+outcome, "report")))
		if err != nil {
			return "", err
		}
		var all, model, checks float64
		_, total, _ := strings.Cut(string(report), "| **total** ")
		_, err = fmt.Sscanf(total, "| %f s | %f s | %f s", &all, &model, &checks)
		took = time.Duration(checks * float64(time.Second))
		return "", err
	})
	return took
}

func (s *site) chat() {
	call, stop := s.openChat("`darn chat`, to its first answer", "python,calculator")
	defer stop()
	call("`read_file`", "read_file", `{"path":"calc.py"}`, "a - b")
	call("`list_dir`", "list_dir", `{"tree":true}`, "archive/")
	call("`find_files`", "find_files", `{"glob":"*_test.go"}`, "_test.go")
	call("`search_code`, a name", "search_code", `{"pattern":"ErrHeader"}`, "ErrHeader")
	call("`search_code`, words", "search_code", `{"pattern":"read tar header"}`, "archive/tar")
	call("`symbols`", "symbols", `{}`, "calc.py")
	call("`ask_user`", "ask_user", `{"question":"Why?"}`, "no answer")
	call("`git`, a diff", "git", `{"action":"diff"}`, "Nothing has changed")
	call("`edit_file`", "edit_file", `{"path":"calc.py","old":"a - b","new":"a + b"}`, "Edited")
	call("`write_file`", "write_file", `{"path":"made/a.txt","content":"a\n"}`, "Wrote")
	call("`run_shell`", "run_shell", `{"command":"echo yes"}`, "yes")
	call("`background`", "background", `{"action":"start","command":"true"}`, "exit status 0")
	call("", "python", `{"code":"n = 6"}`, "Done")
	call("`python`", "python", `{"code":"n * 7"}`, "42")
	call("`calculator`", "calculator", `{"expression":"6 * 7"}`, "42")
}

func (s *site) data() {
	s.step("", "", s.writeTables)
	s.step("", "", s.mend)
	call, stop := s.openChat("", "data")
	defer stop()
	call("`load_data`, JSON Lines", "load_data", `{"path":"made/t.jsonl"}`, "Loaded")
	call("`load_data`, CSV", "load_data", `{"path":"made/t.csv"}`, "Loaded")
	call("`describe_data`", "describe_data", `{"table":"t"}`, "median")
	call("`query_data`", "query_data", `{"sql":"SELECT city, avg(price) FROM t GROUP BY 1"}`, "Oslo")
	call("`export_data`, XLSX", "export_data", `{"sql":"SELECT * FROM t","path":"made/t.xlsx"}`, "Wrote")
	call("`load_data`, XLSX", "load_data", `{"path":"made/t.xlsx"}`, "Loaded")
	call("`plot_data`", "plot_data", `{"kind":"histogram","sql":"SELECT price FROM t","path":"made/t.png"}`, "Wrote")
}

func (s *site) browser() {
	if _, err := exec.LookPath("chromium"); err != nil {
		log.Print("chromium is not installed, so the browser is left out")
		return
	}
	s.step("", "", s.mend)
	call, stop := s.openChat("", "browser")
	defer stop()
	call("`browser_open`, which starts Chromium", "browser_open", `{"url":"page.html"}`, "Send")
	call("`browser_type`", "browser_type", `{"target":"Name","text":"Ada"}`, `= "Ada"`)
	call("`browser_click`", "browser_click", `{"target":"Send"}`, `button "Send"`)
	call("`browser_read`", "browser_read", `{}`, "Send")
	call("`browser_console`", "browser_console", `{}`, "empty")
	call("`browser_screenshot`", "browser_screenshot", `{"path":"made/page.png"}`, "Saved")
}

// openChat returns the way to time a whole turn in which the model calls one tool.
func (s *site) openChat(name, sets string) (call func(name, tool, arguments, want string), stop func()) {
	s.says("Hello.")
	p, _ := s.start(name, "Hello", `"answer"`, "chat", "--json", "--yolo", "--tools", sets)
	return func(name, tool, arguments, want string) {
		s.says("=== call=" + tool + "\n" + arguments + "\n===\nDone.")
		s.step(name, want, func() (string, error) {
			if turn, err := p.ask("/clear\nGo on.", `"answer"`); err != nil {
				return turn, err
			}
			requests := s.model.Requests()
			heard := requests[len(requests)-1].Messages
			return heard[len(heard)-1].Content, nil
		})
	}, p.stop
}
