package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"darn/internal/config"
	"darn/internal/proc"
)

const mcpStartLimit = time.Minute // npx and uvx may have to install the server

// MCP is the tools of a server that the user has named, each as SERVER_TOOL.
// The server runs outside the sandbox. A call ends after limit, and needs
// approval unless the server says that the tool only reads.
func MCP(server config.ToolServer, root string, limit time.Duration) Set {
	return Set{Name: server.Name, Open: func(ctx context.Context) (Kit, error) {
		command := proc.HostCommand{Dir: server.Dir, Env: server.Env, Pipes: true}
		for _, word := range server.Command {
			command.Args = append(command.Args, strings.ReplaceAll(word, "${workspace}", root))
		}
		process, err := proc.StartHost(ctx, command)
		if err != nil {
			return Kit{}, fmt.Errorf("%w; correct its command in %s", err, config.UserFile())
		}
		stop := func() error {
			_ = process.Stdin.Close() // the client may have closed both already
			process.Stop()
			_ = process.Stdout.Close()
			return nil
		}
		tools, err := mcpTools(ctx, server.Name, process, limit)
		if err != nil {
			_ = stop()
			return Kit{}, fmt.Errorf("it does not answer as an MCP server: %w; check its command in %s\n%.500s", err, config.UserFile(), process.Output())
		}
		return Kit{Tools: tools, Close: stop}, nil
	}}
}

func mcpTools(ctx context.Context, server string, process *proc.Process, limit time.Duration) ([]Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, mcpStartLimit)
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "darn", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	session, err := client.Connect(ctx, &mcp.IOTransport{Reader: process.Stdout, Writer: process.Stdin}, nil)
	if err != nil {
		return nil, err
	}
	var tools []Tool
	for remote, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		schema, err := json.Marshal(remote.InputSchema)
		if err != nil {
			return nil, err
		}
		tool := Tool{
			Name: safeName(server + "_" + remote.Name), Description: strings.Join(strings.Fields(remote.Description), " "), Schema: schema,
			Run: func(ctx context.Context, _ Env, arguments json.RawMessage) (string, error) {
				ctx, cancel := context.WithTimeout(ctx, limit)
				defer cancel()
				return mcpCall(ctx, session, remote.Name, arguments)
			},
		}
		if remote.Annotations == nil || !remote.Annotations.ReadOnlyHint {
			tool = tool.Confirmed()
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

func mcpCall(ctx context.Context, session *mcp.ClientSession, name string, raw json.RawMessage) (string, error) {
	arguments, err := object(raw)
	if err != nil {
		return "", err
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", err
	}
	var parts []string
	for _, content := range result.Content {
		parts = append(parts, textOf(content))
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // it was just read from JSON
		parts = append(parts, string(structured))
	}
	text := cmp.Or(strings.Join(parts, "\n"), "Done, with no output.")
	if result.IsError {
		return "", errors.New(text)
	}
	return text, nil
}

func textOf(content mcp.Content) string {
	switch content := content.(type) {
	case *mcp.TextContent:
		return content.Text
	case *mcp.ResourceLink:
		return content.Name + ": " + content.URI
	case *mcp.EmbeddedResource:
		if content.Resource != nil && content.Resource.Text != "" {
			return content.Resource.Text
		}
	}
	return "[content that is not text]"
}

// safeName keeps to the characters that every model server accepts in a tool's name.
func safeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' {
			return r
		}
		return '_'
	}, name)
}
