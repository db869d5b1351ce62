package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"darn/agent/event"
	"darn/internal/llm/llmtest"
	"darn/internal/tool"
)

// rig is a session on a small project, with a scripted model.
type rig struct {
	*testing.T
	dir     string
	server  *llmtest.Server
	session *Session
	events  []event.Event
}

func newRig(t *testing.T, config llmtest.Config, script string) *rig {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	replies, err := llmtest.Parse(script)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{T: t, dir: t.TempDir(), server: llmtest.Start(config, replies...)}
	t.Cleanup(r.server.Close)
	r.put("a.txt", "one\n")
	r.session, err = Open(r.dir, Options{
		Hooks:    Hooks{OnEvent: func(e event.Event) { r.events = append(r.events, e) }},
		Settings: map[string]string{"BASE_URL": r.server.URL},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.session.Close() })
	return r
}

func (r *rig) put(name, text string) {
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o644); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) text(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.dir, name)) // a missing file reads as ""
	return string(text)
}

func (r *rig) chat(options ChatOptions) *Chat {
	chat, err := r.session.NewChat(r.Context(), options)
	if err != nil {
		r.Fatal(err)
	}
	return chat
}

func (r *rig) send(chat *Chat, message string) Turn {
	r.Helper()
	turn, err := chat.Send(r.Context(), message)
	if err != nil {
		r.Fatal(err)
	}
	return turn
}

func (r *rig) lastPrompt() string {
	requests := r.server.Requests()
	return requests[len(requests)-1].Prompt()
}

func call(name, arguments string) string { return "=== call=" + name + "\n" + arguments + "\n" }

func says(text string) string { return "===\n" + text + "\n" }

const editOne = `{"path": "a.txt", "old": "one", "new": "two"}`

func TestWorkerSharesTheRun(t *testing.T) {
	r := newRig(t, llmtest.Config{Models: []string{"big:30b", "small:7b"}},
		call("write_file", `{"path": "b.txt", "content": "b\n"}`)+call("hand_over", `{"task": "Edit a.txt."}`)+
			call("edit_file", editOne)+says("Edited.")+says("Both done."))
	handOver := tool.New("hand_over", "", func(ctx context.Context, env tool.Env, a struct {
		Task string `json:"task"`
	}) (string, error) {
		return env.Delegate(ctx, tool.Worker{Name: "coder", Model: "small:7b", System: "You edit.", Tools: []string{"edit_file"}}, a.Task)
	})
	asked := 0
	turn := r.send(r.chat(ChatOptions{Model: "big:30b", Extra: []Tool{handOver}, Ask: func(context.Context, event.Request) event.Response {
		asked++
		return event.Response{Yes: true, Always: true}
	}}), "A private remark.")

	if turn.Answer != "Both done." || !slices.Equal(turn.Run.Files, []string{"a.txt", "b.txt"}) || asked != 1 {
		t.Errorf("turn %+v, run %+v, asked %d times", turn, turn.Run, asked)
	}
	worker := r.server.Requests()[2]
	if body := string(worker.Body); !strings.HasPrefix(worker.Model, "small:7b") || !strings.Contains(body, "You edit.") ||
		strings.Contains(body, "private") || strings.Contains(body, "run_shell") {
		t.Errorf("the worker's request is %s", body)
	}
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	for _, config := range []llmtest.Config{{}, {OpenAI: true}} {
		for _, textTools := range []bool{false, true} {
			r := newRig(t, config, call("read_file", `{"path": "a.txt"}`)+says("It says one.")+call("edit_file", editOne)+says("Done.")+says("Yes."))
			options := ChatOptions{Yolo: true, TextTools: textTools}
			chat := r.chat(options)
			r.send(chat, "What does a.txt say?")
			r.send(chat, "Make it two.")
			options.Resume = Latest
			r.send(r.chat(options), "Is it done?")

			type sent struct {
				Messages      []json.RawMessage
				Tools, Format json.RawMessage
			}
			var last sent
			for i, request := range r.server.Requests() {
				var next sent
				if err := json.Unmarshal(request.Body, &next); err != nil {
					t.Fatal(err)
				}
				if i > 0 &&
					fmt.Sprintf("%s", sent{next.Messages[:len(last.Messages)], next.Tools, next.Format}) != fmt.Sprintf("%s", last) {
					t.Errorf("%+v: request %d does not extend the one before:\n%s\n%s", config, i+1, last, next)
				}
				if i == 0 && !textTools && len(request.Body) > 1200*3 {
					t.Errorf("the first request has grown to %d bytes; count its tokens again", len(request.Body))
				}
				last = next
			}
		}
	}
}

func TestLongConversationIsCompacted(t *testing.T) {
	const turns = 30
	r := newRig(t, llmtest.Config{Window: 4096}, strings.Repeat(call("read_file", `{"path": "long.txt"}`)+says(strings.Repeat("Some words. ", 20)), turns))
	r.put("long.txt", strings.Repeat("a line of the long file\n", 500))
	chat := r.chat(ChatOptions{})
	for i := range turns {
		r.send(chat, fmt.Sprintf("Question %d?", i))
		if prompt := r.lastPrompt(); len(prompt) > 4096*2 || !strings.Contains(prompt, fmt.Sprintf("Question %d?", i)) || !strings.Contains(prompt, "start_line") {
			t.Fatalf("turn %d has a prompt of %d bytes:\n%s", i, len(prompt), prompt)
		}
	}
	if prompt := r.lastPrompt(); strings.Count(prompt, digestOpening) != 1 || !strings.Contains(prompt, "user: Question 0?") {
		t.Errorf("the digest does not keep the first request:\n%s", prompt)
	}

	_, err := chat.Send(t.Context(), strings.Repeat("far too long ", 5000))
	if err == nil || !strings.Contains(err.Error(), "window of 4096") {
		t.Errorf("an oversized message gives %v", err)
	}
	if last := chat.Messages()[len(chat.Messages())-1]; last.Role != "assistant" {
		t.Errorf("the oversized message stays in the conversation")
	}
}

func TestApprovalCoversOnlyItsWords(t *testing.T) {
	stretched := []string{"ls && touch m", "ls $(touch m)", "ls > m", "ls\ntouch m", "ls; touch m", "ls `touch m`", "lsof", "A=1 ls", "ls | tee m"}
	var script strings.Builder
	for _, line := range slices.Concat([]string{"ls", "ls -l"}, stretched) {
		script.WriteString(call("run_shell", fmt.Sprintf(`{"command": %q}`, line)))
	}
	r := newRig(t, llmtest.Config{}, script.String()+says("Done."))
	var asked []string
	r.send(r.chat(ChatOptions{Ask: func(_ context.Context, request event.Request) event.Response {
		asked = append(asked, request.Detail)
		return event.Response{Yes: len(asked) == 1, Always: true}
	}}), "List.")
	if _, err := os.Stat(filepath.Join(r.dir, "m")); err == nil || !slices.Equal(asked[1:], stretched) || !strings.Contains(r.lastPrompt(), "-rw-") {
		t.Errorf("asked about %q; m: %v\n%s", asked, err, r.lastPrompt())
	}
}

func TestSecretAddedBetweenTurnsIsMasked(t *testing.T) {
	r := newRig(t, llmtest.Config{}, says("Hello.")+call("read_file", `{"path": "a.txt"}`)+says("Read."))
	chat := r.chat(ChatOptions{})
	r.send(chat, "Hello.")
	r.put(".env", "TOKEN=canary123\n")
	r.put("a.txt", "sent with canary123\n")
	if r.send(chat, "Read."); strings.Contains(r.lastPrompt(), "canary123") || !strings.Contains(r.lastPrompt(), "sent with") {
		t.Error(r.lastPrompt())
	}
}

func TestFirstPageDoesNotReplaceALongFile(t *testing.T) {
	long := strings.Repeat("a line of the long file\n", 2000)
	r := newRig(t, llmtest.Config{}, call("read_file", `{"path": "long.txt"}`)+call("write_file", `{"path": "long.txt", "content": "a line\n"}`)+says("I see."))
	r.put("long.txt", long)
	if r.send(r.chat(ChatOptions{Yolo: true}), "Edit."); r.text("long.txt") != long || !strings.Contains(r.lastPrompt(), "use edit_file") {
		t.Error("the file was replaced")
	}
}

func TestSaveDuringApprovalWins(t *testing.T) {
	r := newRig(t, llmtest.Config{}, call("edit_file", editOne)+says("I see."))
	pause := r.chat(ChatOptions{}).Start(t.Context(), "Edit.")
	r.put("a.txt", "one\nmine\n")
	pause = pause.Resume(event.Response{Yes: true})
	if pause.Err != nil || r.text("a.txt") != "one\nmine\n" || !strings.Contains(r.lastPrompt(), "read it again") {
		t.Errorf("error %v, file %q, prompt:\n%s", pause.Err, r.text("a.txt"), r.lastPrompt())
	}
}

func TestInterruptRollsBackAndUnlocks(t *testing.T) {
	r := newRig(t, llmtest.Config{}, call("edit_file", editOne)+call("ask_user", `{"question": "More?"}`)+says("Hello."))
	chat := r.chat(ChatOptions{Yolo: true})
	ctx, cancel := context.WithCancel(t.Context())
	pause := chat.Start(ctx, "Edit.")
	if pause.Request.Kind != event.Question || r.text("a.txt") != "two\n" {
		t.Fatalf("paused at %+v", pause)
	}
	cancel()
	if pause = pause.Resume(event.Response{}); !errors.Is(pause.Err, context.Canceled) || r.text("a.txt") != "one\n" {
		t.Fatalf("ended with %v and %q", pause.Err, r.text("a.txt"))
	}
	// Another run can begin, and a turn that only reads goes on beside it.
	tx, err := r.session.Workspace().Begin("another")
	if err != nil {
		t.Fatal(err)
	}
	if turn := r.send(chat, "Hello?"); turn.Run != nil || !strings.Contains(r.lastPrompt(), "rolled back") {
		t.Errorf("the next turn is %+v:\n%s", turn, r.lastPrompt())
	}
	if _, err := tx.Finish("passed", nil); err != nil {
		t.Fatal(err)
	}
}

func TestFailingChangeStaysAtTheUsersWord(t *testing.T) {
	t.Setenv("TEST_COMMAND", "grep -q one a.txt")
	r := newRig(t, llmtest.Config{}, call("edit_file", editOne)+says("Done.")+says("That is as asked."))
	pause := r.chat(ChatOptions{Yolo: true}).Start(t.Context(), "Make it two.")
	if pause.Request == nil || pause.Request.Kind != event.Keep {
		t.Fatalf("paused at %+v", pause)
	}
	if pause = pause.Resume(event.Response{Yes: true}); pause.Turn.Run.Status != event.Failing || r.text("a.txt") != "two\n" {
		t.Errorf("ended with %+v", pause.Turn.Run)
	}
}

func TestAnswersStreamWithoutCalls(t *testing.T) {
	for _, c := range []struct {
		textTools    bool
		script, said string
	}{
		{false, says("Let me look.\n<tool_call>{\"name\": \"list_dir\", \"arguments\": {}}</tool_call>") + says("One file."), "Let me look.\nOne file.\n"},
		{false, says("```json\n{\"name\": \"list_dir\", \"arguments\": {}}\n```") + says(`{"name": "app", "version": 1}`), "{\"name\": \"app\", \"version\": 1}\n"},
		{false, "=== cut\nHalf an\n" + says("An answer."), "Half an\nAn answer.\n"},
		{true, says(`{"action": "list_dir", "arguments": {}}`) + says(`{"action": "answer", "arguments": {"text": "It \"is\"\n\u00e9 \ud83d\ude00 <b>."}}`), "It \"is\"\né 😀 <b>.\n"},
	} {
		r := newRig(t, llmtest.Config{}, c.script)
		r.send(r.chat(ChatOptions{TextTools: c.textTools}), "Look.")
		var said strings.Builder
		for _, e := range r.events {
			if piece, ok := e.(event.Said); ok {
				said.WriteString(piece.Text)
			}
		}
		if said.String() != c.said {
			t.Errorf("said %q, want %q", said.String(), c.said)
		}
	}
}

func TestSaveAsNeverReplacesAConversation(t *testing.T) {
	r := newRig(t, llmtest.Config{}, "Hello.")
	chat := r.chat(ChatOptions{SaveAs: "ticket-7"})
	if r.send(chat, "Hi"); chat.ID() != "ticket-7" {
		t.Errorf("it was saved as %q", chat.ID())
	}
	for _, id := range []string{"ticket-7", Latest, "../outside"} {
		if _, err := r.session.NewChat(t.Context(), ChatOptions{SaveAs: id}); !errors.Is(err, ErrSetup) {
			t.Errorf("%s: %v", id, err)
		}
	}
}

func TestAListThatStoppedEarlyClaimsNoExactCount(t *testing.T) {
	r := newRig(t, llmtest.Config{}, "=== call=symbols\n{}\n===\nMany.")
	for file := range 3 {
		r.put(fmt.Sprintf("m%d.py", file), strings.Repeat("def f(): pass\n", 1500))
	}
	r.send(r.chat(ChatOptions{}), "List them")
	if heard := r.server.Requests()[1].Prompt(); !strings.Contains(heard, "m0.py:1-1") || !strings.Contains(heard, "[At least ") {
		t.Errorf("the model heard %.300s", heard[max(0, len(heard)-300):])
	}
}
