// Package acpserver puts darn in an editor, over the Agent Client Protocol.
// A prompt is a chat's turn, or a slash command for the pipeline.
package acpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/coder/acp-go-sdk"

	"darn/agent"
	"darn/internal/config"
	"darn/internal/server"
)

// Options says how to open sessions.
type Options struct {
	Version string
	// Open starts a session on the project in dir, with the editor's tool servers.
	Open func(dir string, tools []config.ToolServer) (*server.Queue, error)
	// Chat is what every conversation starts from. Its Yolo holds for /run too.
	Chat agent.ChatOptions
}

// Serve speaks to one editor until it hangs up or ctx is done, and returns once
// the work under way has been rolled back.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) (err error) {
	e := &editor{Options: options, sessions: map[acp.SessionId]*session{}}
	e.mu.Lock() // the connection starts reading before it is returned
	e.conn = acp.NewAgentSideConnection(e, out, in)
	e.mu.Unlock()
	select {
	case <-e.conn.Done():
	case <-ctx.Done():
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, s := range e.sessions {
		err = errors.Join(err, s.queue.Close())
	}
	e.sessions = nil
	return err
}

// editor is the agent's side of one connection.
type editor struct {
	unsupported
	Options

	mu       sync.Mutex
	conn     *acp.AgentSideConnection
	sessions map[acp.SessionId]*session // nil once the connection is over
}

func (e *editor) Initialize(context.Context, acp.InitializeRequest) (acp.InitializeResponse, error) {
	return acp.InitializeResponse{
		ProtocolVersion: acp.ProtocolVersionNumber,
		AgentInfo:       &acp.Implementation{Name: "darn", Version: e.Version},
		AuthMethods:     []acp.AuthMethod{},
		AgentCapabilities: acp.AgentCapabilities{
			PromptCapabilities:  acp.PromptCapabilities{EmbeddedContext: true},
			SessionCapabilities: acp.SessionCapabilities{Close: &acp.SessionCloseCapabilities{}},
		},
	}, nil
}

func (e *editor) NewSession(ctx context.Context, request acp.NewSessionRequest) (none acp.NewSessionResponse, _ error) {
	if info, err := os.Stat(request.Cwd); err != nil || !info.IsDir() || !filepath.IsAbs(request.Cwd) {
		return none, invalid("cwd is " + request.Cwd + "; give the absolute path of the project's folder")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions == nil {
		return none, context.Canceled
	}
	queue, err := e.Open(request.Cwd, toolServers(request.McpServers))
	if err != nil {
		return none, invalid(err.Error())
	}
	s := &session{id: acp.SessionId(rand.Text()), conn: e.conn, queue: queue, options: e.Chat}
	e.sessions[s.id] = s
	// ctx ends once the response is out. Before that the editor does not know the session.
	context.AfterFunc(ctx, func() {
		s.send(acp.SessionUpdate{AvailableCommandsUpdate: &acp.SessionAvailableCommandsUpdate{AvailableCommands: commands()}})
	})
	return acp.NewSessionResponse{SessionId: s.id}, nil
}

// toolServers takes the editor's local MCP servers. They start outside the
// workspace, as those of the user's config do.
func toolServers(given []acp.McpServer) (servers []config.ToolServer) {
	home, _ := os.UserHomeDir() // without one they start where darn did
	for _, s := range given {
		if s.Stdio == nil {
			continue
		}
		server := config.ToolServer{Name: s.Stdio.Name, Command: append([]string{s.Stdio.Command}, s.Stdio.Args...), Dir: home}
		for _, variable := range s.Stdio.Env {
			server.Env = append(server.Env, variable.Name+"="+variable.Value)
		}
		servers = append(servers, server)
	}
	return servers
}

func (e *editor) Prompt(ctx context.Context, request acp.PromptRequest) (acp.PromptResponse, error) {
	s, err := e.session(request.SessionId)
	if err != nil {
		return acp.PromptResponse{}, err
	}
	reason, err := s.prompt(ctx, request.Prompt)
	return acp.PromptResponse{StopReason: reason}, err
}

// Cancel has nothing to do: the connection cancels the prompt's context.
func (e *editor) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (e *editor) CloseSession(_ context.Context, request acp.CloseSessionRequest) (none acp.CloseSessionResponse, _ error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.sessions[request.SessionId]
	if s == nil {
		return none, noSession(request.SessionId)
	}
	delete(e.sessions, s.id)
	return none, s.queue.Close()
}

func (e *editor) session(id acp.SessionId) (*session, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s := e.sessions[id]; s != nil {
		return s, nil
	}
	return nil, noSession(id)
}

func noSession(id acp.SessionId) error {
	return invalid("there is no session " + string(id) + "; start a new one")
}

// invalid and failure put the words in the message, which is what editors show.
func invalid(message string) error {
	return acp.NewRequestError(acp.NewInvalidParams(nil).Code, message, nil)
}

func failure(message string) error {
	return acp.NewRequestError(acp.NewInternalError(nil).Code, message, nil)
}
