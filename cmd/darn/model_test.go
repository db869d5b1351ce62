package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"darn/internal/llm/llmtest"
)

// scriptState is what one script's commands share.
type scriptState struct {
	server *llmtest.Server
	tree   string
}

func stateOf(ts *testscript.TestScript) *scriptState { return ts.Value("state").(*scriptState) }

// model [FLAGS] SCRIPT starts a scripted model server and points darn at it.
// A reply's option append=FILE adds a line to that file when it is asked for,
// as a user who saves while the model thinks.
func model(ts *testscript.TestScript, _ bool, args []string) {
	var config llmtest.Config
	flags := flag.NewFlagSet("model", flag.ContinueOnError)
	flags.BoolVar(&config.OpenAI, "openai", false, "")
	flags.BoolVar(&config.Prefill, "prefill", false, "")
	flags.IntVar(&config.Window, "window", 0, "")
	flags.IntVar(&config.Slots, "slots", 0, "")
	names := flags.String("models", "mock:7b", "")
	ts.Check(flags.Parse(args))
	config.Models = strings.Split(*names, ",")

	replies, err := llmtest.Parse(ts.ReadFile(flags.Arg(0)))
	ts.Check(err)
	for i, reply := range replies {
		if file := reply.Options["append"]; file != "" {
			path := ts.MkAbs(file)
			replies[i].Hook = func(llmtest.Request) {
				text, _ := os.ReadFile(path)
				_ = os.WriteFile(path, append(text, "# saved by the user\n"...), 0o644)
			}
		}
	}
	server := llmtest.Start(config, replies...)
	ts.Defer(server.Close)
	stateOf(ts).server = server
	ts.Setenv("MODEL_URL", server.URL)
	if config.OpenAI {
		ts.Setenv("LLM_BASE_URL", server.URL+"/v1")
	} else {
		ts.Setenv("OLLAMA_BASE_URL", server.URL)
	}
}

// requests [N] prints the body of every request, and checks that there were N.
func requests(ts *testscript.TestScript, _ bool, args []string) {
	all := stateOf(ts).server.Requests()
	for _, request := range all {
		fmt.Fprintf(ts.Stdout(), "%s\n", request.Body)
	}
	if len(args) > 0 && args[0] != strconv.Itoa(len(all)) {
		ts.Fatalf("%d requests, want %s", len(all), args[0])
	}
}

// prompt N prints the text of the Nth request, counted from 1.
func showPrompt(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	all := stateOf(ts).server.Requests()
	if n > len(all) {
		ts.Fatalf("only %d requests", len(all))
	}
	fmt.Fprintln(ts.Stdout(), all[n-1].Prompt())
}

// report prints the report of the latest run in the current folder.
func showReport(ts *testscript.TestScript, _ bool, _ []string) {
	paths, err := filepath.Glob(ts.MkAbs(".darn/runs/*/report.md"))
	ts.Check(err)
	latest := ""
	var when int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.ModTime().UnixNano() >= when {
			latest, when = path, info.ModTime().UnixNano()
		}
	}
	fmt.Fprint(ts.Stdout(), ts.ReadFile(latest))
}

// remember notes every byte and mode below the current folder.
func remember(ts *testscript.TestScript, _ bool, _ []string) { stateOf(ts).tree = describeTree(ts) }

// untouched checks that the current folder is as remembered.
func untouched(ts *testscript.TestScript, neg bool, _ []string) {
	if now := describeTree(ts); (now == stateOf(ts).tree) == neg {
		ts.Fatalf("the files were:\n%s\nand are:\n%s", stateOf(ts).tree, now)
	}
}

func describeTree(ts *testscript.TestScript) string {
	var out strings.Builder
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); name == ".darn" || name == ".home" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		text, _ := os.ReadFile(path) // a folder has none
		fmt.Fprintf(&out, "%s %s %q\n", path, info.Mode(), text)
		return nil
	}))
	return out.String()
}
