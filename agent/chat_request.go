package agent

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"

	"darn/internal/llm"
	"darn/internal/tool"
)

//go:embed chat.txt
var chatInstructions string

// answerPrefill begins a reply that must not be one more call.
const answerPrefill = "In short,"

// misfire is a reply that is of no use. It is worded for the model.
type misfire string

func (m misfire) Error() string { return string(m) }

// request asks the model for its next move. The reply's Text is for the user,
// and its Calls include those that the model wrote as text.
func (x *exchange) request(ctx context.Context) (llm.Reply, error) {
	x.talk.textTools = x.talk.textTools || !x.model.Info().Tools
	voice := &voice{exchange: x}
	reply, err := x.attempt(ctx, voice, x.model.promptLimit())
	switch {
	case errors.Is(err, llm.ErrOverflow): // the server counts more than was estimated
		reply, err = x.attempt(ctx, voice, x.model.promptLimit()/2)
	case errors.Is(err, llm.ErrUnusable) && !x.talk.textTools && refusesTools().MatchString(err.Error()):
		x.note("the server takes no tools, so the model will call them through a constrained reply")
		x.talk.textTools = true
		reply, err = x.attempt(ctx, voice, x.model.promptLimit())
	}
	cut := errors.Is(err, llm.ErrCut)
	if err != nil && !cut {
		return reply, err
	}
	if cut {
		if said := voice.prose(reply.Text); strings.TrimSpace(said) != "" && len(reply.Calls) == 0 && (x.talk.textTools || said == reply.Text) {
			voice.finish(said)
			x.note(err.Error())
			return llm.Reply{Text: said}, nil
		}
		return reply, misfire("Your reply was cut off, so nothing was run. Do less at once: send a shorter reply or a smaller edit.")
	}
	if reply, err = x.read(reply); err == nil {
		voice.finish(reply.Text)
	}
	return reply, err
}

// refusesTools matches what Ollama, llama-server and vLLM say.
var refusesTools = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)support\w* (tools|tool.call|function)|tools? (param|choice|use|calling)|tools.{0,20}support`)
})

func (x *exchange) attempt(ctx context.Context, voice *voice, limit int) (llm.Reply, error) {
	if err := x.compact(limit); err != nil {
		return llm.Reply{}, err
	}
	request := x.prompt()
	request.OnDelta, x.asked = voice.hear, time.Now()
	if x.stuckOn != "" && x.talk.textTools {
		request.Schema = json.RawMessage(actionSchema(answerTool()))
	} else if (x.stuckOn != "" || x.echoed) && !x.talk.textTools && x.model.Info().Prefill {
		request.Prefill, voice.given = answerPrefill, answerPrefill
	}
	reply, err := x.model.Chat(ctx, request)
	reply.Text = request.Prefill + reply.Text
	return reply, err
}

func (x *exchange) read(reply llm.Reply) (_ llm.Reply, err error) {
	if len(reply.Calls) == 0 && len(x.talk.tools) > 0 {
		reply.Text, reply.Calls, err = tool.Written(reply.Text)
		if x.echoed = errors.Is(err, tool.ErrEchoed); err != nil {
			return reply, misfire(err.Error())
		}
	}
	var answer struct{ Text string }
	if x.talk.textTools && len(reply.Calls) == 1 && reply.Calls[0].Name == answerAction {
		_ = json.Unmarshal(reply.Calls[0].Arguments, &answer) // what is no answer is an empty one
		reply.Text, reply.Calls = answer.Text, nil
	}
	if reply.Text = strings.TrimSpace(reply.Text); reply.Text == "" && len(reply.Calls) == 0 {
		return reply, misfire("Your reply was empty. Call a tool, or answer.")
	}
	return reply, nil
}

// prompt renders the conversation. Nothing in it varies from one request to
// the next, so each extends the last and the server's cache holds.
func (x *exchange) prompt() llm.Request {
	system := strings.TrimSpace(cmp.Or(x.talk.System, chatInstructions))
	if x.guide != "" {
		system += "\n\nThe project's AGENTS.md:\n" + x.guide
	}
	if x.talk.textTools && len(x.talk.tools) > 0 {
		return constrained(system, x.talk.tools, x.talk.messages)
	}
	request := llm.Request{Messages: append([]llm.Message{{Role: "system", Content: system}}, x.talk.messages...)}
	for _, t := range x.talk.tools {
		request.Tools = append(request.Tools, llm.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return request
}
