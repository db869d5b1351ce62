package main

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type mcpClient struct {
	served
	session  *mcp.ClientSession
	progress chan string
}

func (s served) mcp(flags ...string) mcpClient {
	c := mcpClient{served: s, progress: make(chan string, 100)}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { c.progress <- r.Params.Message },
	})
	var err error
	c.session, err = client.Connect(s.Context(), &mcp.CommandTransport{Command: s.command(append([]string{"mcp"}, flags...)...)}, nil)
	s.must(err)
	s.Cleanup(func() { _ = c.session.Close() })
	return c
}

func (c mcpClient) call(wantError bool, tool, arguments string) string {
	c.Helper()
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments), Meta: mcp.Meta{"progressToken": "p"}}
	result, err := c.session.CallTool(c.Context(), params)
	c.must(err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != wantError {
		c.Fatalf("%s %s: %s", tool, arguments, text)
	}
	return text
}

func TestMCPSearches(t *testing.T) {
	c := newServed(t).mcp()
	listed, err := c.session.ListTools(t.Context(), nil)
	if c.must(err); len(listed.Tools) != 2 {
		t.Fatalf("without --allow-tasks there are %d tools", len(listed.Tools))
	}
	for tool, arguments := range map[string]string{"search": `{"query":"add"}`, "symbols": `{"name":"add"}`} {
		var got, want any
		c.must(errors.Join(json.Unmarshal([]byte(c.call(false, tool, arguments)), &got), json.Unmarshal([]byte(c.prints(tool, "add", "--json")), &want)))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, and the command %v", tool, got, want)
		}
	}
	c.write("new/fresh.py", "def just_saved(): pass\n")
	c.has(c.call(false, "search", `{"query":"just_saved","path":"new","limit":1}`), "new/fresh.py")
	c.has(c.call(false, "symbols", `{"refs":"add"}`), `"references"`, "app/total.py")
	c.has(c.call(false, "search", `{"query":"zebra"}`), `"results":[]`)
	c.has(c.call(true, "search", `{"query":" "}`), "the query is empty")
	c.call(true, "search", `{"query":"add","path":".."}`)
	c.must(c.session.Close()) // which reports the exit status
}

func TestMCPRunsTasks(t *testing.T) {
	c := newServed(t).mcp("--allow-tasks")
	c.says(plansFix + writesFix)
	c.has(c.call(false, "run_task", `{"task":"Fix the failing test"}`), `"status":"passed"`)
	c.calcIs(mendedAdd)
	c.has(<-c.progress, "connect")
	c.has(c.call(true, "run_task", `{"task":""}`), "empty")

	c.write("calc.py", brokenAdd)
	c.has(c.call(true, "run_task", `{"task":"Fix the failing test"}`), `"report"`, `"status":"failed"`) // the model has no more replies

	// A cancelled task gives way to the next, and searches go on meanwhile.
	asked := c.hangs()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		_, _ = c.session.CallTool(ctx, &mcp.CallToolParams{Name: "run_task", Arguments: map[string]string{"task": "Fix the failing test"}})
	}()
	<-asked
	c.has(c.call(false, "search", `{"query":"add"}`), "calc.py")
	c.says(plansFix + writesFix)
	cancel()
	c.has(c.call(false, "run_task", `{"task":"Fix the failing test","dry_run":true}`), `"dry_run":true`)
	c.calcIs(brokenAdd)
}

func TestMCPEndsATaskWhenItsClientDies(t *testing.T) {
	s := newServed(t)
	asked, cmd := s.hangs(), s.command("mcp", "--allow-tasks")
	in, err := cmd.StdinPipe()
	s.must(err)
	out, err := cmd.StdoutPipe()
	s.must(errors.Join(err, cmd.Start()))
	_, err = in.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_task","arguments":{"task":"Fix the failing test"},"_meta":{"progressToken":1}}}
`))
	s.must(err)
	<-asked
	s.must(errors.Join(out.Close(), in.Close(), cmd.Wait()))
	s.has(s.prints("runs", "--json"), `"status":"failed"`) // not "recovered"
}
