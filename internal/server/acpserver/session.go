package acpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/coder/acp-go-sdk"

	"darn/agent"
	"darn/agent/event"
	"darn/internal/server"
	"darn/workspace"
)

// session is one thread in the editor. Its conversation is saved under its id.
type session struct {
	id      acp.SessionId
	conn    *acp.AgentSideConnection
	queue   *server.Queue
	options agent.ChatOptions

	// These are touched only from the queue.
	chat *agent.Chat // opened by the first prompt, or by replay
	view *view       // of the prompt under way
}

func commands() []acp.AvailableCommand {
	input := func(hint string) *acp.AvailableCommandInput {
		return &acp.AvailableCommandInput{Unstructured: &acp.UnstructuredCommandInput{Hint: hint}}
	}
	return []acp.AvailableCommand{
		{Name: "run", Description: "Plan, code, check and repair a task", Input: input("the task")},
		{Name: "plan", Description: "Show the plan for a task, and change nothing", Input: input("the task")},
		{Name: "undo", Description: "Take back the latest run's changes", Input: input("a run's number, for another")},
	}
}

func (s *session) prompt(ctx context.Context, blocks []acp.ContentBlock) (acp.StopReason, error) {
	v, reason := newView(s), acp.StopReasonEndTurn
	err := <-s.queue.Submit(ctx, v.show, func(ctx context.Context, session *agent.Session) (err error) {
		s.view = v
		defer v.close()
		reason, err = s.handle(ctx, session, textOf(session.Workspace(), blocks))
		return err
	})
	switch {
	case errors.Is(err, context.Canceled):
		return acp.StopReasonCancelled, nil
	case err == nil || errors.Is(err, agent.ErrFailed): // the outcome has said why
		return reason, nil
	}
	return reason, failure(s.queue.Workspace().Secrets().Mask(err.Error()))
}

func (s *session) handle(ctx context.Context, session *agent.Session, text string) (acp.StopReason, error) {
	command, rest := text, ""
	if at := strings.IndexFunc(text, unicode.IsSpace); at >= 0 {
		command, rest = text[:at], strings.TrimSpace(text[at:])
	}
	switch command {
	case "/run":
		return acp.StopReasonEndTurn, s.run(ctx, session, rest)
	case "/plan":
		plan, err := session.Plan(ctx, rest)
		if err == nil {
			s.view.show(event.Planned{Plan: plan})
		} else if errors.Is(err, agent.ErrFailed) {
			s.view.tell(err.Error())
		}
		return acp.StopReasonEndTurn, err
	case "/undo":
		return acp.StopReasonEndTurn, s.undo(session.Workspace(), strings.TrimPrefix(rest, "#"))
	}
	return s.converse(ctx, session, text)
}

func (s *session) converse(ctx context.Context, session *agent.Session, text string) (acp.StopReason, error) {
	if s.chat == nil {
		if err := s.openChat(ctx, session); err != nil {
			return acp.StopReasonEndTurn, err
		}
	}
	turn, err := s.chat.Send(ctx, text)
	if turn.Stopped != "" {
		s.view.tell("Stopped: " + turn.Stopped)
		return acp.StopReasonMaxTurnRequests, err
	}
	return acp.StopReasonEndTurn, err
}

func (s *session) openChat(ctx context.Context, session *agent.Session) error {
	s.options.Ask = func(ctx context.Context, request event.Request) event.Response { return s.view.ask(ctx, request) }
	chat, err := session.NewChat(ctx, s.options)
	if err == nil {
		s.chat = chat
	}
	return err
}

// replay opens a saved conversation, and shows the editor what was said in it.
func (s *session) replay(ctx context.Context) error {
	return <-s.queue.Submit(ctx, newView(s).show, func(ctx context.Context, session *agent.Session) error {
		if err := s.openChat(ctx, session); err != nil {
			return err
		}
		for _, message := range s.chat.Messages() {
			if message.Role == "user" {
				s.send(acp.UpdateUserMessageText(message.Text))
			} else {
				s.send(acp.UpdateAgentMessageText(message.Text + "\n"))
			}
		}
		return nil
	})
}

func (s *session) run(ctx context.Context, session *agent.Session, text string) error {
	task := agent.Task{Text: text}
	if !s.options.Yolo {
		task = server.Reviewed(task, s.view.ask)
	}
	outcome, err := session.Run(ctx, task)
	if s.chat != nil {
		s.chat.TellRun(text, outcome)
	}
	return err
}

func (s *session) undo(ws *workspace.Workspace, id string) error {
	run, err := ws.Undo(id)
	if err != nil {
		return err
	}
	if s.chat != nil {
		s.chat.TellUndo()
	}
	s.view.tell(fmt.Sprintf("Undid run %s: %s. `/undo %s` brings the changes back.", run.Undoes, strings.Join(run.Files, ", "), run.ID))
	for _, kept := range run.Kept {
		s.view.tell(kept.String())
	}
	return nil
}

// send goes out after a cancellation too, so that the editor hears of the rollback.
func (s *session) send(update acp.SessionUpdate) {
	_ = s.conn.SessionUpdate(context.Background(), acp.SessionNotification{SessionId: s.id, Update: update}) // a broken connection ends Serve
}
