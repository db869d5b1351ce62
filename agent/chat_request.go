package agent

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"darn/agent/event"
	"darn/internal/llm"
	"darn/internal/tool"
)

var (
	//go:embed chat.txt
	chatInstructions string
	//go:embed chat_tools.txt
	textToolInstructions string
)

const (
	answerAction  = "answer"    // how a schema-constrained reply says something to the user
	answerPrefill = "In short," // begins a reply that must not be one more call
)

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
	} else if x.stuckOn != "" && x.model.Info().Prefill {
		request.Prefill, voice.given = answerPrefill, answerPrefill
	}
	reply, err := x.model.Chat(ctx, request)
	reply.Text = request.Prefill + reply.Text
	return reply, err
}

func (x *exchange) read(reply llm.Reply) (_ llm.Reply, err error) {
	if len(reply.Calls) == 0 && len(x.talk.tools) > 0 {
		if reply.Text, reply.Calls, err = tool.Written(reply.Text); err != nil {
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

// constrained is a request for a server that takes no tools: the prompt lists
// them, and a schema admits one call or an answer. Some servers sort a schema's
// properties, and "action" sorts before "arguments" where "name" would not.
func constrained(system string, tools []Tool, history []llm.Message) llm.Request {
	system += "\n\n" + textToolInstructions
	var choices, examples []string
	for _, t := range append(tools[:len(tools):len(tools)], answerTool()) {
		system += fmt.Sprintf("- %s(%s): %s\n", t.Name, tool.Signature(t.Schema), t.Description)
		if t.Example != "" {
			examples = append(examples, t.Example)
		}
		choices = append(choices, actionSchema(t))
	}
	if len(examples) > 0 {
		system += "\nExamples:\n" + strings.Join(examples, "\n")
	}
	request := llm.Request{
		Messages: []llm.Message{{Role: "system", Content: system}},
		Schema:   json.RawMessage(`{"anyOf":[` + strings.Join(choices, ",") + `]}`),
	}
	for _, m := range history {
		plain := llm.Message{Role: m.Role, Content: m.Content}
		switch m.Role {
		case "tool":
			plain = llm.Message{Role: "user", Content: fmt.Sprintf("Result of %s:\n%s", m.ToolName, m.Content)}
		case "assistant":
			plain.Content = asActions(m)
		}
		// Some templates insist that the roles alternate.
		if last := &request.Messages[len(request.Messages)-1]; last.Role == plain.Role {
			last.Content += "\n\n" + plain.Content
		} else {
			request.Messages = append(request.Messages, plain)
		}
	}
	return request
}

func answerTool() Tool {
	return Tool{
		Name: answerAction, Description: "Reply to the user, once you have what you need.",
		Schema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`),
	}
}

func actionSchema(t Tool) string {
	if strings.Contains(string(t.Schema), `"$ref"`) { // nested here, it would point at the wrong root
		t.Schema = json.RawMessage(`{"type":"object"}`)
	}
	return fmt.Sprintf(`{"type":"object","properties":{"action":{"enum":[%q]},"arguments":%s},"required":["action","arguments"]}`, t.Name, t.Schema)
}

func asActions(m llm.Message) string {
	if len(m.Calls) == 0 {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(m.Content) // a string always encodes
		return fmt.Sprintf(`{"action": %q, "arguments": {"text": %s}}`, answerAction, strings.TrimSpace(text.String()))
	}
	var lines []string
	for _, call := range m.Calls {
		lines = append(lines, fmt.Sprintf(`{"action": %q, "arguments": %s}`, call.Name, call.Arguments))
	}
	return strings.Join(lines, "\n")
}

// voice passes on the part of a streaming reply that is meant for the user.
type voice struct {
	*exchange
	given string // the reply's beginning, which the server does not send
	heard strings.Builder
	said  string
}

func (v *voice) hear(delta llm.Delta) {
	if delta.Restart {
		v.heard.Reset()
		v.finish("")
	} else if v.heard.WriteString(delta.Text); delta.Text != "" {
		v.say(v.prose(v.given + v.heard.String()))
	}
}

var answerOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*\{\s*"action"\s*:\s*"` + answerAction + `"\s*,\s*"arguments"\s*:\s*\{\s*"text"\s*:\s*"`)
})

// prose is what a reply so far says to the user, or "" while that is not known.
func (v *voice) prose(heard string) string {
	opening := answerOpening().FindString(heard)
	if opening == "" || !v.talk.textTools {
		return tool.Prose(heard)
	}
	var text string
	_ = json.NewDecoder(strings.NewReader(heard[len(opening)-1:] + `"`)).Decode(&text) // it fails in the middle of an escape
	return strings.TrimSuffix(text, "\uFFFD")                                          // half of a surrogate pair
}

func (v *voice) say(text string) {
	text = strings.TrimSpace(text)
	if more, extends := strings.CutPrefix(text, v.said); extends && more != "" {
		v.said = text
		v.emit(event.Said{Worker: v.talk.Name, Text: more})
	}
}

// finish says what was held back, and ends the line.
func (v *voice) finish(text string) {
	if v.say(text); v.said != "" {
		v.emit(event.Said{Worker: v.talk.Name, Text: "\n"})
	}
	v.said = ""
}
