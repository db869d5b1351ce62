package agent

import (
	"context"
	"slices"

	"darn/agent/event"
	"darn/internal/llm"
)

// model is a model whose requests are masked and show up as events.
type model struct {
	*llm.Model
	session *Session
}

// model connects if need be, and checks that the named model is there and
// local. "" names the best one installed.
func (s *Session) model(ctx context.Context, name string) (model, error) {
	if s.server == nil {
		server, err := llm.Connect(ctx, s.settings, llm.Options{
			Confirm: func(question string) bool { return s.hooks.Confirm != nil && s.hooks.Confirm(ctx, question) },
			Note:    func(text string) { s.note(text) },
			Log:     s.hooks.Log,
		})
		if err != nil {
			return model{}, err
		}
		s.server = server
	}
	if s.models[name] == nil {
		found, err := s.server.Model(ctx, name)
		if err != nil {
			return model{}, err
		}
		s.models[name] = found
	}
	return model{s.models[name], s}, nil
}

// Chat is the one way from a session to a model.
func (m model) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	name, secrets := m.Info().Name, m.session.ws.Secrets()
	request.Messages = slices.Clone(request.Messages)
	for i := range request.Messages {
		request.Messages[i].Content = secrets.Mask(request.Messages[i].Content)
	}
	onDelta := request.OnDelta
	request.OnDelta = func(d llm.Delta) {
		if m.session.emit(event.Delta{Text: d.Text, Thinking: d.Thinking}); onDelta != nil {
			onDelta(d)
		}
	}
	m.session.emit(event.Asked{Model: name})
	reply, err := m.Model.Chat(ctx, request)
	m.session.emit(event.Replied{Model: name, Usage: reply.Usage})
	return reply, err
}

// isSmall reports whether the model is too small to reason about a fault, so
// that many short samples serve it better than plans and feedback do.
func (m model) isSmall() bool {
	billions := m.Info().Parameters
	return billions > 0 && billions < 3
}

// promptLimit leaves a quarter of the window for the reply.
func (m model) promptLimit() int { return m.Info().Window * 3 / 4 }

// codeBudget is as much code as the model reads in a wait that a person accepts.
func (m model) codeBudget() int {
	const patience, least, most, unmeasured = 20, 900, 12000, 4000 // seconds; tokens
	switch info := m.Info(); {
	case info.ReadRate > 0:
		return min(most, max(least, int(patience*info.ReadRate)))
	case info.Trial:
		return least
	}
	return unmeasured
}
