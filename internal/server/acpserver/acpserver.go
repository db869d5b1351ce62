// Package acpserver puts darn in an editor, over the Agent Client Protocol.
// A prompt is a chat's turn, or a slash command for the pipeline.
package acpserver

import (
	"context"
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
			LoadSession:         true,
			PromptCapabilities:  acp.PromptCapabilities{EmbeddedContext: true},
			SessionCapabilities: acp.SessionCapabilities{Close: &acp.SessionCloseCapabilities{}},
		},
	}, nil
}

func (e *editor) NewSession(ctx context.Context, request acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	s := &session{id: acp.SessionId(agent.NewChatID()), options: e.Chat}
	s.options.SaveAs = string(s.id)
	return acp.NewSessionResponse{SessionId: s.id}, e.open(ctx, s, request.Cwd, request.McpServers)
}

func (e *editor) LoadSession(ctx context.Context, request acp.LoadSessionRequest) (none acp.LoadSessionResponse, _ error) {
	s := &session{id: request.SessionId, options: e.Chat}
	s.options.Resume = string(s.id)
	if err := e.open(ctx, s, request.Cwd, request.McpServers); err != nil {
		return none, err
	}
	if err := s.replay(ctx); err != nil {
		return none, invalid(errors.Join(err, e.close(s.id)).Error())
	}
	return none, nil
}

// open starts a session in dir, in place of any other with its ID.
func (e *editor) open(ctx context.Context, s *session, dir string, tools []acp.McpServer) (err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return invalid("cwd is " + dir + "; give the absolute path of the project's folder")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions == nil {
		return context.Canceled
	}
	if old := e.sessions[s.id]; old != nil {
		delete(e.sessions, s.id)
		if err := old.queue.Close(); err != nil {
			return failure(err.Error())
		}
	}
	if s.queue, err = e.Open(dir, toolServers(tools)); err != nil {
		return invalid(err.Error())
	}
	s.conn, e.sessions[s.id] = e.conn, s
	// ctx ends once the response is out. Before that the editor may not know the session.
	context.AfterFunc(ctx, func() {
		s.send(acp.SessionUpdate{AvailableCommandsUpdate: &acp.SessionAvailableCommandsUpdate{AvailableCommands: commands()}})
	})
	return nil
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

func (e *editor) CloseSession(_ context.Context, request acp.CloseSessionRequest) (acp.CloseSessionResponse, error) {
	return acp.CloseSessionResponse{}, e.close(request.SessionId)
}

func (e *editor) close(id acp.SessionId) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.sessions[id]
	if s == nil {
		return noSession(id)
	}
	delete(e.sessions, id)
	return s.queue.Close()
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
