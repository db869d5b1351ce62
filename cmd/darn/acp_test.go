package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/coder/acp-go-sdk"
)

// acpEditor writes down what `darn acp` shows and asks.
type acpEditor struct {
	acp.Client // darn calls none of its other methods
	served
	cmd     *exec.Cmd
	pipes   []io.Closer
	conn    *acp.ClientSideConnection
	session acp.SessionId

	mu      sync.Mutex
	shown   strings.Builder
	choices []acp.PermissionOptionId // for the coming requests
}

func (s served) acp(flags ...string) *acpEditor {
	e := &acpEditor{served: s, cmd: s.command(append([]string{"acp"}, flags...)...)}
	e.cmd.Dir = s.home // the session names the workspace
	in, err := e.cmd.StdinPipe()
	s.must(err)
	out, err := e.cmd.StdoutPipe()
	s.must(errors.Join(err, e.cmd.Start()))
	e.pipes, e.conn = []io.Closer{out, in}, acp.NewClientSideConnection(e, in, out)
	_, err = e.conn.Initialize(s.Context(), acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	s.must(err)
	opened, err := e.conn.NewSession(s.Context(), acp.NewSessionRequest{Cwd: s.root, McpServers: []acp.McpServer{}})
	s.must(err)
	e.session = opened.SessionId
	return e
}

func (e *acpEditor) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if chunk := n.Update.AgentMessageChunk; chunk != nil {
		e.shown.WriteString(chunk.Content.Text.Text)
		return nil
	}
	return json.NewEncoder(&e.shown).Encode(n.Update)
}

func (e *acpEditor) RequestPermission(_ context.Context, request acp.RequestPermissionRequest) (response acp.RequestPermissionResponse, _ error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.shown.WriteString("PERMISSION ")
	if len(e.choices) == 0 {
		return response, errors.New("no request was expected")
	}
	response.Outcome.Selected, e.choices = &acp.RequestPermissionOutcomeSelected{OptionId: e.choices[0]}, e.choices[1:]
	return response, json.NewEncoder(&e.shown).Encode(request.ToolCall)
}

// prompt returns what was shown, and then why the turn stopped or failed.
func (e *acpEditor) prompt(choices string, blocks ...acp.ContentBlock) string {
	e.mu.Lock()
	for choice := range strings.FieldsSeq(choices) {
		e.choices = append(e.choices, acp.PermissionOptionId(choice))
	}
	e.mu.Unlock()
	response, err := e.conn.Prompt(e.Context(), acp.PromptRequest{SessionId: e.session, Prompt: blocks})
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.shown.Reset()
	if err != nil {
		return e.shown.String() + "ERROR " + err.Error()
	}
	return e.shown.String() + "STOP " + string(response.StopReason)
}

func TestACPChats(t *testing.T) {
	e := newServed(t).acp()
	e.says("=== thinking\nHmm.\n===\nIt subtracts.")
	shown := e.prompt("", acp.TextBlock("What is wrong in"), acp.ResourceLinkBlock("calc.py", "file://"+e.root+"/calc.py"),
		acp.ResourceBlock(acp.EmbeddedResourceResource{TextResourceContents: &acp.TextResourceContents{Uri: "file://" + e.root + "/my%20notes.txt", Text: "an unsaved note"}}),
		acp.ResourceBlock(acp.EmbeddedResourceResource{TextResourceContents: &acp.TextResourceContents{Uri: "file://" + e.root + "/.env", Text: "PRIVATE"}}))
	e.has(shown, "agent_thought_chunk", "It subtracts.", "STOP end_turn")
	e.has(shown, "available_commands_update")
	if e.has(e.lastPrompt(), "my notes.txt", "an unsaved note", "return a - b"); strings.Contains(e.lastPrompt(), "PRIVATE") {
		t.Error("an attached .env reached the model")
	}

	e.says(editsFix + "===\nAs you wish.")
	e.has(e.prompt("reject", acp.TextBlock("Mend it")), "edit_file calc.py", "PERMISSION", `"status":"failed"`, "As you wish.")
	e.calcIs(brokenAdd)

	e.says(editsFix + "===\nMended.")
	shown = e.prompt("always", acp.TextBlock("Do mend it"))
	e.has(shown, "PERMISSION", `"newText":"def add(a, b):\n    return a + b\n"`, `"oldText"`, filepath.Join(e.root, "calc.py"), "Mended.", "**passed**", "STOP end_turn")
	e.calcIs(mendedAdd)
	e.has(e.prompt("", acp.TextBlock("/undo")), "Undid run 1")
	e.calcIs(brokenAdd)
	e.has(e.prompt("", acp.TextBlock("/undo")), "ERROR", "nothing is left to undo")

	// Edits are now allowed. Cancelling takes one back.
	e.says("=== call=read_file\n{\"path\":\"calc.py\"}\n" + editsFix)
	asked, ended := e.hangs(), make(chan string)
	go func() { ended <- e.prompt("", acp.TextBlock("Again")) }()
	<-asked
	e.calcIs(mendedAdd)
	e.must(e.conn.Cancel(t.Context(), acp.CancelNotification{SessionId: e.session}))
	e.has(<-ended, "**failed**: interrupted", "STOP cancelled")
	e.calcIs(brokenAdd)
}

func TestACPRunsTasks(t *testing.T) {
	e := newServed(t).acp()
	e.says(plansFix)
	e.has(e.prompt("", acp.TextBlock("/plan Fix add")), "fix add", `"status":"pending"`, "STOP end_turn")
	e.says(plansFix + writesFix)
	e.has(e.prompt("allow reject", acp.TextBlock("/run Fix the failing test")), "Carry out the plan", "Keep the change", "the change was declined", "STOP end_turn")
	e.calcIs(brokenAdd)
	e.says(plansFix + writesFix)
	e.has(e.prompt("allow allow", acp.TextBlock("/run\nFix the failing test")), `"entries"`, `"pending"`, `"entries"`, `"completed"`, "PERMISSION", "+    return a + b", "**passed**")
	e.calcIs(mendedAdd)
	e.says("It sums two numbers.")
	e.has(e.prompt("", acp.TextBlock("/run What does add do?")), "It sums two numbers.\n\nSee:", "calc.py:1")

	for dir, want := range map[string]string{"app": "absolute path", e.home: "home"} {
		_, err := e.conn.NewSession(t.Context(), acp.NewSessionRequest{Cwd: dir, McpServers: []acp.McpServer{}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a session in %s: %v", dir, err)
		}
	}
	_, err := e.conn.CloseSession(t.Context(), acp.CloseSessionRequest{SessionId: e.session})
	e.must(err)
	e.has(e.prompt("", acp.TextBlock("Hello")), "ERROR", "no session")
}

func TestACPLoadsASessionAfterARestart(t *testing.T) {
	first := newServed(t).acp()
	first.write("my notes.txt", "Ada likes tea.\n")
	first.says("Noted.")
	first.prompt("", acp.TextBlock("Remember"), acp.ResourceLinkBlock("notes", "file://"+first.root+"/my%20notes.txt"))

	e := first.acp()
	load := func(id acp.SessionId) error {
		_, err := e.conn.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: id, Cwd: e.root, McpServers: []acp.McpServer{}})
		return err
	}
	e.has(fmt.Sprint(load("../elsewhere")), "there is no conversation")
	e.session = first.session
	for range 2 { // the second time, it is open already
		e.must(load(e.session))
		e.says("Tea.")
		e.has(e.prompt("", acp.TextBlock("What does she like?")), "user_message_chunk", "Noted.", "Tea.", "STOP end_turn")
	}
	e.has(e.lastPrompt(), "Ada likes tea.", "Noted.", "What does she like?", "Tea.", "What does she like?")
}

func TestACPUsesTheEditorsToolServers(t *testing.T) {
	e := newServed(t).acp("--yolo")
	tools := acp.McpServerStdio{Name: "index", Command: binary, Args: []string{"mcp", "-w", e.root}, Env: []acp.EnvVariable{}}
	opened, err := e.conn.NewSession(t.Context(), acp.NewSessionRequest{Cwd: e.root, McpServers: []acp.McpServer{{Stdio: &tools}}})
	e.must(err)
	e.session = opened.SessionId
	e.says("Hello.")
	e.has(e.prompt("", acp.TextBlock("Hi")), "Hello.")
	e.has(string(e.model.Requests()[0].Body), "Find code in the workspace")
}

func TestACPRollsBackWhenTheEditorDies(t *testing.T) {
	e := newServed(t).acp("--yolo")
	e.says(editsFix)
	asked := e.hangs()
	go e.prompt("", acp.TextBlock("Mend it"))
	<-asked
	e.calcIs(mendedAdd)
	e.must(errors.Join(e.pipes[0].Close(), e.pipes[1].Close(), e.cmd.Wait()))
	e.calcIs(brokenAdd)
}
