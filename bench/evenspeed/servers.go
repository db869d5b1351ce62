package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

func (s *site) http() {
	p, announced := s.start("`darn serve`, until it listens", "", `"url"`, "serve", "--json", "--port", "0")
	defer p.stop()
	send := func(method, path, body string) (string, error) {
		request, err := http.NewRequest(method, field(announced, "url")+path, strings.NewReader(body))
		if err != nil {
			return "", err
		}
		token, err := os.ReadFile(field(announced, "token_source"))
		if err != nil {
			return "", err
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		return string(text), err
	}
	get := func(name, path, want string) {
		s.step(name, want, func() (string, error) { return send(http.MethodGet, path, "") })
	}
	post := func(name, path, body, want string) string {
		return s.step(name, want, func() (string, error) { return send(http.MethodPost, path, body) })
	}
	get("`GET /openapi.yaml`", "/openapi.yaml", "openapi")
	get("`GET /v1/search`, the first", "/v1/search?query=read+tar+header", "archive/tar")
	get("`GET /v1/search`", "/v1/search?query=read+tar+header", "archive/tar")
	get("`GET /v1/symbols`", "/v1/symbols?name=NewReader", "archive/tar")

	s.says(plans + mends)
	job := "/v1/jobs/" + field(post("`POST /v1/tasks`", "/v1/tasks", `{"task":"`+task+`"}`, "queued"), "id")
	get("`GET /v1/jobs/ID/events`, to the task's end", job+"/events", passed)
	get("`GET /v1/jobs/ID`", job, passed)
	get("`GET /v1/jobs`", "/v1/jobs", passed)
	get("`GET /v1/search`, after a change", "/v1/search?query=read+tar+header", "archive/tar")
	get("`GET /v1/runs`", "/v1/runs", passed)
	get("`GET /v1/runs/RUN/report`", "/v1/runs/1/report", "a + b")
	get("`GET /v1/runs/RUN/diff`", "/v1/runs/1/diff", "a + b")
	post("`POST /v1/runs/RUN/undo`", "/v1/runs/1/undo", "", "calc.py")

	s.says("=== call=ask_user times=2\n" + `{"question":"Why?"}`)
	chat := "/v1/chats/" + field(post("`POST /v1/chats`", "/v1/chats", "", "messages"), "id")
	job = "/v1/jobs/" + field(post("`POST /v1/chats/ID/messages`", chat+"/messages", `{"text":"Ask me."}`, "queued"), "id")
	get("", job+"?wait=true", "Why?")
	post("`POST /v1/jobs/ID/answer`", job+"/answer", `{"number":1,"text":"Because."}`, "running")
	get("", job+"?wait=true", "Why?")
	post("`POST /v1/jobs/ID/cancel`", job+"/cancel", "", "cancelled")
	get("`GET /v1/chats/ID`", chat, "Ask me.")
}

func (s *site) mcp() {
	hello := rpc("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"evenspeed","version":"1"}}`)
	p, _ := s.start("`darn mcp`, to its first reply", hello, replied, "mcp", "--allow-tasks")
	defer p.stop()
	call := func(name, tool, arguments, want string) {
		s.step(name, want, func() (string, error) {
			return p.ask(rpc("tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`), replied)
		})
	}
	call("", "search", `{"query":"read tar header"}`, "archive/tar")
	call("MCP `search`", "search", `{"query":"read tar header"}`, "archive/tar")
	call("MCP `symbols`", "symbols", `{"name":"NewReader"}`, "archive/tar")
	s.says(plans + mends)
	call("MCP `run_task`", "run_task", `{"task":"`+task+`"}`, passed)
}

func (s *site) acp() {
	p, reply := s.start("`darn acp`, to its first session", rpc("session/new", fmt.Sprintf(`{"cwd":%q,"mcpServers":[]}`, s.root)), replied, "acp")
	defer p.stop()
	s.says("Hello.")
	s.step("ACP `session/prompt`", "end_turn", func() (string, error) {
		return p.ask(rpc("session/prompt", `{"sessionId":"`+field(reply, "result", "sessionId")+`","prompt":[{"type":"text","text":"Hello"}]}`), replied)
	})
}

// replied marks the reply to an rpc, among notifications.
const replied = `"id":"timed`

var rpcs int

func rpc(method, params string) string {
	rpcs++
	return fmt.Sprintf(`{"jsonrpc":"2.0",%s%d","method":%q,"params":%s}`, replied, rpcs, method, params)
}

// field is a string in nested JSON objects, or "", with which the next step fails.
func field(text string, path ...string) string {
	var value any
	_ = json.Unmarshal([]byte(text), &value)
	for _, key := range path {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	found, _ := value.(string)
	return found
}
