package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestServeDoesAllThatItDescribes(t *testing.T) {
	c := newServed(t).serve()
	c.has(c.call(200, "GET /openapi.yaml", ""), "openapi: 3.1")
	c.searchesAsTheCommandDoes()
	c.runsAReviewedTask()
	c.chats()
	for path := range c.at(c.spec, "paths") {
		for method, operation := range c.at(c.spec, "paths", path) {
			if method != "parameters" && !c.succeeded[c.at(operation)["operationId"].(string)] {
				t.Errorf("%s %s was not tried", method, path)
			}
		}
	}
}

func (c *apiClient) searchesAsTheCommandDoes() {
	for target, args := range map[string]string{
		"search?query=add": "search add",
		"search?query=add&explain&limit=1&kind=function":    "search add --explain -n 1 --kind function",
		"search?query=a.d&regex=1&path=app&language=python": "search a.d --regex --path app --language python",
		"search?query=add&path=*.py":                        "search add --path *.py",
		"symbols":                                           "symbols",
		"symbols?name=add&exact=true&path=.":                "symbols add --exact --path .",
		"symbols?name=none":                                 "symbols none",
		"symbols?refs=add":                                  "symbols --refs add",
	} {
		if got, want := c.call(200, "GET /v1/"+target, ""), c.prints(strings.Fields(args+" --json")...); got != want {
			c.Errorf("%s gives %s, and darn %s gives %s", target, got, args, want)
		}
	}
	c.has(c.call(200, "GET /v1/search?query=zebra", ""), `{"results":[]}`)
	c.has(c.call(200, "GET /v1/search?query=add&regex&limit=2", ""), `"truncated":true`)
	c.has(c.call(200, "GET /v1/symbols?limit=1", ""), `"truncated":true`)
}

func (c *apiClient) runsAReviewedTask() {
	c.says(plansFix + writesFix)
	job := c.start("/v1/tasks", `{"task":"Fix the failing test","review":true}`)
	heard, last := c.listenUntil(job, "checked")
	c.has(c.wait(job), `"state":"waiting"`, `"number":1,"kind":"plan"`, "calc.py")
	c.call(200, "POST "+job+"/answer", `{"number":1,"yes":true}`)
	c.has(c.wait(job), `"number":2,"kind":"diff"`, `+    return a + b`)
	c.call(409, "POST "+job+"/answer", `{"number":1,"yes":true}`) // sent twice, it approves nothing else
	c.has(c.call(200, "GET /v1/search?query=return+a&regex&path=calc.py", ""), "a + b")
	c.call(200, "POST "+job+"/answer", `{"number":2,"yes":true}`)

	// The client that hung up gets exactly the rest.
	heard += c.call(200, "GET "+job+"/events", "", "Last-Event-ID", last)
	if all := c.call(200, "GET "+job+"/events", ""); heard != all {
		c.Fatalf("resumed:\n%s\nwhole:\n%s", heard, all)
	}
	c.has(heard, `"queued"`, "event: started", `{"line":"checking"}`, "event: planned", "event: delta", "event: stepped", "event: outcome", `"state":"done"`)
	c.call(204, "GET "+job+"/events", "", "Last-Event-ID", fmt.Sprint(strings.Count(heard, "\nevent: ")))
	c.has(c.call(200, "POST "+job+"/cancel", ""), `"state":"done"`, `"status":"passed"`)
	c.calcIs(mendedAdd)

	c.has(c.call(200, "GET /v1/runs/1/report", ""), "# darn run 1: passed")
	c.has(c.call(200, "GET /v1/runs/1/diff", ""), "+    return a + b")
	c.write("calc.py", "# mine\n")
	c.call(409, "POST /v1/runs/1/undo", "")
	c.write("calc.py", mendedAdd)
	c.has(c.call(200, "POST /v1/runs/1/undo", ""), `"undoes":"1"`)
	c.calcIs(brokenAdd)
	if got, want := c.call(200, "GET /v1/runs", ""), c.prints("runs", "--json"); got != want {
		c.Errorf("the runs are %s, and darn runs gives %s", got, want)
	}
}

func (c *apiClient) chats() {
	c.says("=== call=ask_user\n{\"question\":\"Which file?\"}\n" + editsFix + "===\nMended.")
	chat := c.start("/v1/chats", "")
	job := c.start(chat+"/messages", `{"text":"Mend it"}`)
	c.has(c.wait(job), `"kind":"question"`, "Which file?")
	c.call(200, "POST "+job+"/answer", `{"number":1,"text":"The calculator"}`)
	c.has(c.wait(job), `"kind":"edit"`, `"path":"calc.py"`)
	c.has(c.lastPrompt(), "The calculator")
	c.calcIs(brokenAdd)
	c.call(200, "POST "+job+"/answer", `{"number":2,"yes":true}`)
	c.has(c.call(200, "GET "+job+"/events", ""), "event: calling", "event: called", "event: said", `"state":"done"`, `"status":"passed"`, `"answer":"Mended."`)
	c.calcIs(mendedAdd)
	c.has(c.call(200, "GET "+chat, ""), `"saved"`, "Mend it", "Mended.")

	c.call(200, "POST /v1/runs/3/undo", "")
	c.says(plansFix + writesFix + "===\nI see.")
	c.has(c.wait(c.start("/v1/tasks", `{"task":"Fix the failing test"}`)), `"status":"passed"`)
	c.has(c.wait(c.start(chat+"/messages", `{"text":"And now?"}`)), "I see.")
	c.has(c.lastPrompt(), "Mended.", "undid an earlier change", "changed these files: [calc.py]", "And now?")
	c.has(c.wait(c.start(c.start("/v1/chats", `{"tools":["nothing"]}`)+"/messages", `{"text":"Hi"}`)), `"failed"`, "no tool or tool set")
	c.has(c.call(200, "GET /v1/jobs", ""), "no tool or tool set", "I see.", "Mended.")
}

func TestServeQueuesAndCancels(t *testing.T) {
	c := newServed(t).serve()
	c.says(editsFix)
	asked := c.hangs()
	turn := c.start(c.start("/v1/chats", `{"yolo":true}`)+"/messages", `{"text":"Mend it"}`)
	<-asked
	c.calcIs(mendedAdd)
	dropped, dry := c.start("/v1/tasks", `{"task":"Never begun"}`), c.start("/v1/tasks", `{"task":"Fix the failing test","dry_run":true}`)
	c.has(c.call(200, "POST "+dropped+"/cancel", ""), `"cancelled"`)
	c.has(c.call(200, "GET "+dry, ""), `"queued"`)
	c.call(409, "POST /v1/runs/1/undo", "")

	c.says(plansFix + writesFix)
	c.has(c.call(200, "POST "+turn+"/cancel", ""), `"cancelled"`)
	c.has(c.wait(dry), `"done"`, `"run":"2"`, `"dry_run":true`)
	c.calcIs(brokenAdd)

	// Stopping the server rolls back what is under way, and says so.
	c.says(plansFix + writesFix)
	job := c.start("/v1/tasks", `{"task":"Fix the failing test","review":true}`)
	c.wait(job)
	c.call(200, "POST "+job+"/answer", `{"number":1,"yes":true}`)
	c.wait(job)
	c.calcIs(mendedAdd)
	stream, err := c.send("GET "+job+"/events", "")
	c.must(err)
	defer stream.Body.Close()
	c.must(c.cmd.Process.Signal(syscall.SIGTERM))
	heard, err := io.ReadAll(stream.Body)
	c.must(errors.Join(err, c.cmd.Wait()))
	c.has(string(heard), `"state":"cancelled"`)
	c.calcIs(brokenAdd)
}

// Each client saves a file of its own and must find it at once, while a task runs.
func TestServeHoldsFiftySearchersDuringATask(t *testing.T) {
	c := newServed(t).serve()
	c.says(plansFix + writesFix)
	job := c.start("/v1/tasks", `{"task":"Fix the failing test","review":true}`)
	c.wait(job)
	c.call(200, "POST "+job+"/answer", `{"number":1,"yes":true}`)
	var clients sync.WaitGroup
	for client := range 50 {
		clients.Go(func() {
			for round := range 3 {
				if err := c.savesAndFinds(fmt.Sprintf("client%d.py", client), fmt.Sprintf("probe_%d_%d", client, round)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	clients.Wait()
	c.has(c.wait(job), `"kind":"diff"`)
	c.call(200, "POST "+job+"/answer", `{"number":2,"yes":true}`)
	c.has(c.wait(job), `"status":"passed"`, `"files":["calc.py"]`)
}

func (c *apiClient) savesAndFinds(file, name string) error {
	if err := os.WriteFile(filepath.Join(c.root, file), []byte("def "+name+"(): pass\n"), 0o644); err != nil {
		return err
	}
	response, err := c.send("GET /v1/search?limit=1&query="+name, "")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if reply, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(reply), `"symbol":"`+name+`"`) {
		return errors.Join(err, fmt.Errorf("a search for %s gave %s", name, reply))
	}
	return nil
}

func TestServeRefuses(t *testing.T) {
	c := newServed(t).serve()
	const search = "GET /v1/search?query=add"
	for _, wrong := range []string{"", "Bearer", "Bearer " + c.token[1:], "Bearer " + c.token + "x", "Basic " + c.token} {
		c.call(401, search, "", "Authorization", wrong)
		c.call(401, "POST /v1/tasks", `{"task":"Fix it"}`, "Authorization", wrong)
	}
	c.call(401, search+"&access_token="+c.token, "", "Authorization", "")
	c.call(403, search, "", "Host", "localhost.example:8000")
	c.call(403, search, "", "Origin", "http://localhost:3000")
	c.call(403, search, "", "Origin", "null")
	c.call(200, search, "", "Host", "LOCALHOST:9", "Authorization", "bearer "+c.token)
	c.call(200, search, "", "Host", "[::1]:9")
	c.call(200, search, "", "Origin", c.url)

	c.has(c.call(413, "POST /v1/tasks", strings.Repeat(" ", 2<<20+1)), "2 MiB")
	c.has(c.call(413, "POST /v1/tasks", `{"task":"`+strings.Repeat("x", 300<<10)+`"}`), "256 KiB")
	for _, body := range []string{"", `{"task":" "}`, `{"task":"Fix it","dryrun":true}`, `{"task":"Fix it"}{"dry_run":true}`, "task=Fix"} {
		c.call(400, "POST /v1/tasks", body)
	}
	c.call(400, "POST /v1/tasks?dry_run=true", `{"task":"Fix it"}`)
	for _, target := range []string{"search", "search?q=add", "search?query=(&regex", "search?query=a&limit=x", "search?query=100%", "symbols?name=a&refs=b"} {
		c.call(400, "GET /v1/"+target, "")
	}
	for _, line := range []string{"GET /", "GET /v1/tasks", "GET /v1/jobs/1", "GET /v1/chats/1", "GET /v1/runs/9/diff", "POST /v1/runs/9/undo"} {
		c.call(404, line, "")
	}
	c.has(c.call(200, "GET /v1/jobs", ""), `{"jobs":[]}`)

	c.must(errors.Join(c.cmd.Process.Signal(os.Interrupt), c.cmd.Wait()))
	if log := c.cmd.Stderr.(fmt.Stringer).String(); strings.Contains(log, c.token) {
		t.Errorf("the token is in the log: %s", log)
	}
}

func TestServeStaysInTheWorkspace(t *testing.T) {
	s := newServed(t)
	outside := filepath.Join(s.home, "private.py")
	s.must(os.WriteFile(outside, []byte("def private_thing(): pass\n"), 0o644))
	s.must(errors.Join(os.Symlink(s.home, filepath.Join(s.root, "link")), os.Symlink(outside, filepath.Join(s.root, "link.py"))))
	s.write(".env", "KEY=private_thing\n")
	relative, err := filepath.Rel(s.root, outside)
	s.must(err)
	for i, report := range []string{relative, ".env", ".darn/runs/3/report.md"} {
		s.write(fmt.Sprintf(".darn/runs/%d/run.json", i+1), fmt.Sprintf(`{"format":1,"id":"%d","status":"passed","report":%q}`, i+1, report))
	}
	s.must(os.Symlink(outside, filepath.Join(s.root, ".darn/runs/3/report.md")))

	c := s.serve()
	for _, path := range []string{"..", relative, outside, "link", "link/private.py", "link/missing.py", ".darn"} {
		c.call(400, "GET /v1/search?query=.&regex&path="+path, "")
		c.call(400, "GET /v1/symbols?path="+path, "")
	}
	c.has(c.call(200, "GET /v1/search?query=private&regex", ""), `{"results":[]}`)
	for _, run := range []string{"1", "2", "3"} {
		c.has(c.call(404, "GET /v1/runs/"+run+"/report", ""), "has no report")
	}
}

func TestServeToken(t *testing.T) {
	s := newServed(t)
	first, second := s.serve(), s.serve()
	dir, _ := filepath.Glob(filepath.Join(s.home, "*/darn/serve.token"))
	if info, err := os.Stat(strings.Join(dir, "")); err != nil || info.Mode().Perm() != 0o600 || first.token != second.token {
		t.Fatalf("the stored token: %v, %v", info, err)
	}

	// Neither token is within reach of a command that a model runs.
	const given = "a-token-of-the-user's-own"
	c := s.serve("DARN_SERVE_TOKEN=" + given + "\n")
	c.call(http.StatusUnauthorized, "GET /v1/runs", "", "Authorization", "Bearer "+first.token)
	c.token = given
	c.says(fmt.Sprintf("=== call=run_shell\n{\"command\":\"echo env:${#DARN_SERVE_TOKEN} file:$(cat %s | wc -c)\"}\n===\nDone.", dir[0]))
	c.wait(c.start(c.start("/v1/chats", `{"yolo":true}`)+"/messages", `{"text":"Look around"}`))
	c.has(c.lastPrompt(), "env:0 file:0")

	for args, want := range map[string]string{"": "16 or more", "--host=": "--host is empty", "--port=70000": "--port"} {
		cmd := s.command(strings.Fields("serve " + args)...)
		cmd.Env = append(cmd.Env, "DARN_SERVE_TOKEN=")
		if _ = cmd.Run(); cmd.ProcessState.ExitCode() != exitUsage {
			t.Errorf("serve %s: %v", args, cmd.ProcessState)
		}
		s.has(cmd.Stderr.(fmt.Stringer).String(), want)
	}
}
