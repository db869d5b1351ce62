package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"darn/agent/event"
	"darn/internal/llm"
	"darn/internal/proc"
	"darn/internal/tool"
)

// ChatOptions adjusts a Chat. Its zero value has darn's own instructions and
// tools, and declines whatever needs approval.
type ChatOptions struct {
	// Model is the model's name; by default the coder's.
	Model string
	// System replaces darn's own instructions. The project's AGENTS.md follows either.
	System string
	// Tools names tool sets, MCP servers, and single tools of "core" or of a set
	// named earlier. Nil means DefaultTools.
	Tools []string
	// Extra are tools of the caller's own; see NewTool.
	Extra []Tool
	// Workers makes the model a supervisor, which hands sub-tasks to the workers
	// of these names, or to AllWorkers. Nil Tools then means none of its own.
	Workers []string
	// TextTools has the model call tools through a schema-constrained reply, as
	// it does anyway where the server takes no tools.
	TextTools bool

	// Ask puts a request to the user, and must return once ctx is done. Without
	// it the answer is no.
	Ask func(ctx context.Context, request event.Request) event.Response
	// Yolo approves edits, commands in the sandbox and calls of other tools.
	Yolo bool
	// Allow approves the simple commands that start with any of these, such as "go test".
	Allow []string

	// Resume continues the saved conversation with this ID, or the Latest.
	Resume string
	// SaveAs is the ID for a new conversation, of letters, digits and hyphens; by
	// default a NewChatID.
	SaveAs string
}

// Chat is a conversation with tools. Like the rest of its session, it does one
// thing at a time.
type Chat struct {
	session *Session
	options ChatOptions
	id      string                         // once saved
	nextID  string                         // until then, if the caller chose it
	allowed map[event.RequestKind][]string // scopes
	team    []member
	conversation
}

// conversation is what one model sees: a Chat's own, or a worker's.
type conversation struct {
	tool.Worker
	tools     []Tool
	textTools bool

	messages []llm.Message     // without the system prompt
	seen     map[string]string // by path, a hash of the text that the model has been shown
	news     []string          // what the model is to hear with the next message
	calls    int               // so far; numbers the next
}

// Turn is what came of one message.
type Turn struct {
	Answer string `json:"answer"`
	// Stopped says why the turn was cut off before the model had answered, or is "".
	Stopped   string        `json:"stopped,omitempty"`
	ToolCalls int           `json:"tool_calls"`
	Usage     event.Usage   `json:"usage"`
	Duration  time.Duration `json:"-"`
	// Run is set if the turn changed a file or ran a command.
	Run *event.Outcome `json:"run,omitempty"`
}

// NewChat starts or resumes a conversation. It starts the tool servers that it
// needs, and leaves the model until the first message.
func (s *Session) NewChat(ctx context.Context, options ChatOptions) (*Chat, error) {
	c := &Chat{session: s, options: options, allowed: map[event.RequestKind][]string{}}
	for _, line := range options.Allow {
		words, simple := proc.Simple(line)
		if !simple {
			return nil, fmt.Errorf("%w: cannot allow %q in advance; give the plain words that commands start with, such as \"go test\"", ErrSetup, line)
		}
		c.allowed[event.Command] = append(c.allowed[event.Command], proc.Quote(words...))
	}
	c.Worker = tool.Worker{Model: cmp.Or(options.Model, s.settings.CoderModel), System: options.System, Tools: options.Tools}
	c.textTools = options.TextTools
	c.Clear()
	err := c.nameNext(options.SaveAs)
	if err == nil && options.Resume != "" {
		err = c.load(options.Resume)
	}
	if err != nil {
		return nil, err
	}
	if len(options.Workers) > 0 {
		return c, c.supervise(ctx)
	}
	c.tools, err = s.toolsNamed(ctx, options.Tools, options.Extra)
	return c, err
}

// Send runs one turn: the model answers a message, calling tools as it goes. A
// turn that changes a file or runs a command is one run, with checks, a report
// and undo. After an error, every file is back as it was.
func (c *Chat) Send(ctx context.Context, message string) (Turn, error) {
	return c.send(ctx, message, c.options.Ask)
}

func (c *Chat) send(ctx context.Context, message string, ask func(context.Context, event.Request) event.Response) (Turn, error) {
	started := time.Now()
	t, err := c.newTurn(ctx, message, ask)
	if err != nil {
		return Turn{}, err
	}
	c.session.recordTo(t.log.Add)
	defer c.session.recordTo(nil)
	before, news := slices.Clone(c.messages), c.news

	err = t.converse(ctx)
	if ctx.Err() != nil {
		err = fmt.Errorf("interrupted: %w", context.Canceled)
	}
	err = t.close(err)
	switch {
	case err != nil && t.result.ToolCalls == 0:
		c.messages, c.news = before, news // as if it had not been sent
	case err != nil && t.result.Run != nil:
		c.Tell("All the changes of the last turn were rolled back.")
	}
	if saved := c.save(); saved != nil {
		c.session.note(fmt.Sprintf("the conversation was not saved: %v", saved))
	}
	t.result.Usage, t.result.Duration = t.log.Usage(), time.Since(started)
	return t.result, err
}

// Tell passes a fact to the model with the next message.
// Only the latest few are kept, so that an idle chat's next prompt stays short.
func (c *Chat) Tell(fact string) {
	const most = 8
	c.news = append(c.news[max(0, len(c.news)+1-most):], fact)
}

// TellRun tells the model how a task ended that was run beside the conversation.
func (c *Chat) TellRun(task string, outcome event.Outcome) {
	if outcome.Status != "" && !outcome.DryRun {
		c.Tell(fmt.Sprintf("The user had darn run the task %.300q. Its status is %s, and it changed these files: %v.", task, outcome.Status, outcome.Files))
	}
}

// TellUndo tells the model that a run was undone.
func (c *Chat) TellUndo() {
	c.Tell("The user undid an earlier change, so files may differ from what you last saw. Read them again before you edit.")
}

// Clear starts a new conversation. The old one stays saved, and approvals stand.
func (c *Chat) Clear() {
	c.id, c.nextID, c.messages, c.news, c.seen = "", "", nil, nil, map[string]string{}
}

// ID names the conversation for ChatOptions.Resume. It is "" until it has been saved.
func (c *Chat) ID() string { return c.id }

// Tools lists what the model may call.
func (c *Chat) Tools() []Tool { return slices.Clone(c.tools) }

// Message is something that the user or the model said.
type Message struct {
	Role string `json:"role"` // "user" or "assistant"
	Text string `json:"text"`
}

// Messages is the conversation as the model still has it, without the tool calls.
func (c *Chat) Messages() []Message {
	var said []Message
	for _, m := range c.messages {
		if m.Role != "tool" && m.Content != "" {
			said = append(said, Message{Role: m.Role, Text: m.Content})
		}
	}
	return said
}

// UseModel switches to the named model, or with "" stays with the present one.
// It returns the model's full name, and has the server load it meanwhile.
func (c *Chat) UseModel(ctx context.Context, name string) (string, error) {
	m, err := c.session.model(ctx, cmp.Or(name, c.Model))
	if err != nil {
		return "", err
	}
	if name != "" {
		c.Model, c.textTools = name, c.options.TextTools
		c.session.settings.PlannerModel, c.session.settings.CoderModel = name, name
	}
	go func() { _ = m.Load(c.session.life) }() // the first request reports any fault
	return m.Info().Name, nil
}

// Models lists the chat models that the server has.
func (s *Session) Models(ctx context.Context) (names []string, err error) {
	if _, err := s.model(ctx, s.settings.CoderModel); err != nil {
		return nil, err
	}
	installed, err := s.server.Models(ctx)
	for _, m := range installed {
		if !m.Cloud && !m.Embedding {
			names = append(names, m.Name)
		}
	}
	return names, err
}
