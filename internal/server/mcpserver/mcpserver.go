// Package mcpserver offers darn's index, and optionally its pipeline, to other
// agents over the Model Context Protocol.
package mcpserver

import (
	"context"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"darn/agent"
	"darn/agent/event"
	"darn/internal/server"
	"darn/internal/server/lookup"
)

// Options says what to serve.
type Options struct {
	Version string
	Index   *lookup.Live
	Tasks   *server.Queue // nil leaves run_task out
}

// Serve speaks to one client until it hangs up or ctx is done.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := mcp.NewServer(&mcp.Implementation{Name: "darn", Version: options.Version}, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{}})
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	mcp.AddTool(s, &mcp.Tool{
		Name: "search", Annotations: readOnly,
		Description: "Find code in the workspace. Returns definitions, best first, with paths and line ranges. Always reflects the files as they are now.",
	}, answering(options.Index.Search))
	mcp.AddTool(s, &mcp.Tool{
		Name: "symbols", Annotations: readOnly,
		Description: "List functions, types, routes, components and other definitions with their signatures, or the lines that use a name.",
	}, answering(options.Index.Symbols))
	if options.Tasks != nil {
		mcp.AddTool(s, &mcp.Tool{
			Name: "run_task", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)},
			Description: "Have a local model change the workspace's code. The change is checked by the project's tests, and rolled back if it fails them. May take minutes.",
		}, runningOn(options.Tasks))
	}
	err := s.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("serve MCP: %w; the client must send one JSON-RPC message a line", err)
	}
	return nil
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func answering[R any](ask func(context.Context, R) (lookup.Answer, error)) mcp.ToolHandlerFor[R, lookup.Answer] {
	return func(ctx context.Context, _ *mcp.CallToolRequest, request R) (*mcp.CallToolResult, lookup.Answer, error) {
		answer, err := ask(ctx, request)
		return nil, answer, err
	}
}

type taskArguments struct {
	Task   string `json:"task" jsonschema:"what to do, in words"`
	DryRun bool   `json:"dry_run,omitempty" jsonschema:"return the diff, and leave the files as they are"`
}

func runningOn(queue *server.Queue) mcp.ToolHandlerFor[taskArguments, event.Outcome] {
	return func(ctx context.Context, call *mcp.CallToolRequest, a taskArguments) (*mcp.CallToolResult, event.Outcome, error) {
		var outcome event.Outcome
		err := <-queue.Submit(ctx, progressTo(ctx, call), func(ctx context.Context, session *agent.Session) (err error) {
			outcome, err = session.Run(ctx, agent.Task{Text: a.Task, DryRun: a.DryRun})
			return err
		})
		if outcome.Status == event.Failed { // its reason and report say more than the error
			return &mcp.CallToolResult{IsError: true}, outcome, nil
		}
		return nil, outcome, err
	}
}

// progressTo reports each stage, check and request to the model, which also
// keeps a client from giving up on a long task.
func progressTo(ctx context.Context, call *mcp.CallToolRequest) func(event.Event) {
	progress := mcp.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken()}
	if progress.ProgressToken == nil {
		return nil
	}
	return func(e event.Event) {
		switch e := e.(type) {
		case event.Stage:
			progress.Message = e.Name
		case event.Checking:
			progress.Message = "running " + e.Check.Command
		case event.Asked:
			progress.Message = "asking " + e.Model
		default:
			return
		}
		progress.Progress++
		_ = call.Session.NotifyProgress(ctx, new(progress)) // a client that has gone cancels ctx
	}
}
