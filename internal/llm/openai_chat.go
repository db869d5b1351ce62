package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
)

type wireMessage struct {
	Role             string     `json:"role"`
	Content          string     `json:"content"`
	Reasoning        string     `json:"reasoning,omitempty"`
	ReasoningContent string     `json:"reasoning_content,omitempty"`
	ToolCalls        []wireCall `json:"tool_calls,omitempty"`
	ToolCallID       string     `json:"tool_call_id,omitempty"`
}

type wireCall struct {
	Index    int    `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"` // a string that holds JSON; from some servers, the JSON itself
	} `json:"function"`
}

// A chunk is one event of a stream, or the whole reply of a server that does not stream.
type chunk struct {
	Error   json.RawMessage
	Choices []struct {
		Delta        wireMessage
		Message      *wireMessage
		Logprobs     struct{ Content []api.Logprob }
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
	}
	Timings struct { // llama-server's
		Fresh   int     `json:"prompt_n"`
		ReadMS  float64 `json:"prompt_ms"`
		WriteMS float64 `json:"predicted_ms"`
	}
}

func (o *openAI) chat(ctx context.Context, c call, out *stream) error {
	response, err := o.send(ctx, "v1/chat/completions", o.chatRequest(c))
	if o.dropRefusedPart(err) {
		return o.chat(ctx, c, out)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reader := replyReader{out: out}
	defer reader.flushCalls()
	return reader.read(bufio.NewReader(io.LimitReader(response.Body, 4*maxReplySize)))
}

// dropRefusedPart reports whether the server refused an optional part of the request
// that will now be left out.
func (o *openAI) dropRefusedPart(err error) bool {
	if status := statusOf(err); status != http.StatusBadRequest && status != http.StatusUnprocessableEntity {
		return false
	}
	return containsAny(err.Error(), "stream_options", "chat_template_kwargs") && !o.noExtras.Swap(true) ||
		containsAny(err.Error(), "response_format", "json_schema") && !o.noSchema.Swap(true)
}

func (o *openAI) chatRequest(c call) map[string]any {
	body := map[string]any{
		"model": c.profile.Name, "messages": wireMessages(c.Messages), "stream": true,
		"max_tokens": c.MaxTokens, "temperature": c.temperature, "top_p": c.topP,
	}
	if !o.noExtras.Load() {
		body["stream_options"] = map[string]any{"include_usage": true}
		body["chat_template_kwargs"] = map[string]any{"enable_thinking": c.think}
	}
	if len(c.Schema) > 0 && !o.noSchema.Load() {
		body["response_format"] = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "reply", "schema": c.Schema}}
	}
	if len(c.Stop) > 0 {
		body["stop"] = c.Stop
	}
	if c.Odds > 0 {
		body["logprobs"], body["top_logprobs"] = true, c.Odds
	}
	if c.Seed != 0 {
		body["seed"] = c.Seed
	}
	if len(c.Tools) > 0 {
		var tools []any
		for _, tool := range c.Tools {
			function := map[string]any{"name": tool.Name, "description": tool.Description, "parameters": orEmptyObject(tool.Schema)}
			tools = append(tools, map[string]any{"type": "function", "function": function})
		}
		body["tools"] = tools
	}
	if o.owner == vLLM {
		// vLLM refuses a cap that would not fit beside the prompt.
		body["max_tokens"] = min(c.MaxTokens, max(c.profile.Window-c.estimate, 64))
		if c.Prefill != "" {
			body["continue_final_message"], body["add_generation_prompt"] = true, false
		}
	}
	return body
}

func wireMessages(messages []Message) []wireMessage {
	var wire []wireMessage
	for _, m := range messages {
		message := wireMessage{Role: m.Role, Content: m.Content, ToolCallID: m.CallID}
		for _, made := range m.Calls {
			sent := wireCall{ID: made.ID, Type: "function"}
			sent.Function.Name, sent.Function.Arguments = made.Name, jsonString(orEmptyObject(made.Arguments))
			message.ToolCalls = append(message.ToolCalls, sent)
		}
		wire = append(wire, message)
	}
	return wire
}

func jsonString(text []byte) json.RawMessage {
	quoted, _ := json.Marshal(string(text)) // a string always encodes
	return quoted
}

// A replyReader reads server-sent events into a stream.
type replyReader struct {
	out       *stream
	calls     []ToolCall // their arguments arrive in pieces
	lastIndex int
}

func (r *replyReader) read(body *bufio.Reader) error {
	if first, _ := body.Peek(1); string(first) == "{" {
		whole, err := io.ReadAll(body)
		return cmp.Or(err, r.take(whole))
	}
	for {
		line, err := body.ReadBytes('\n')
		field, data, _ := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
		switch data = bytes.TrimSpace(data); {
		case string(field) == "error":
			return errors.New(brief(errorText(data)))
		case string(field) != "data" || len(data) == 0:
		case string(data) == "[DONE]":
			r.out.finish = cmp.Or(r.out.finish, "stop")
			return nil
		case err == nil || json.Valid(data):
			if err := r.take(data); err != nil {
				return err
			}
		}
		if err != nil {
			return nil //nolint:nilerr // whether the reply is whole shows in its finish marker
		}
	}
}

func (r *replyReader) take(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return fmt.Errorf("unreadable reply: %w", err)
	}
	if len(c.Error) > 0 && string(c.Error) != "null" {
		return errors.New(brief(errorText(c.Error)))
	}
	out := r.out
	out.promptTokens, out.completionTokens = cmp.Or(c.Usage.Prompt, out.promptTokens), cmp.Or(c.Usage.Completion, out.completionTokens)
	if t := c.Timings; t.Fresh > 0 {
		out.freshTokens = t.Fresh
		out.readTime, out.writeTime = time.Duration(t.ReadMS*float64(time.Millisecond)), time.Duration(t.WriteMS*float64(time.Millisecond))
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	out.finish = cmp.Or(choice.FinishReason, out.finish)
	out.addOdds(choice.Logprobs.Content)
	if choice.Message != nil {
		choice.Delta, out.finish = *choice.Message, cmp.Or(out.finish, "stop")
	}
	callBytes := 0
	for _, piece := range choice.Delta.ToolCalls {
		r.addCall(piece)
		callBytes += len(piece.Function.Arguments)
	}
	return out.add(choice.Delta.Content, cmp.Or(choice.Delta.ReasoningContent, choice.Delta.Reasoning), callBytes)
}

func (r *replyReader) addCall(piece wireCall) {
	last := len(r.calls) - 1
	another := last < 0 || piece.Index > r.lastIndex || piece.Index == r.lastIndex && piece.Function.Name != "" && piece.ID != r.calls[last].ID
	at := last - (r.lastIndex - piece.Index)
	if another || at < 0 {
		r.calls, r.lastIndex, at = append(r.calls, ToolCall{}), piece.Index, last+1
	}
	made := &r.calls[at]
	made.ID, made.Name = cmp.Or(made.ID, piece.ID), cmp.Or(made.Name, piece.Function.Name)
	var text string
	if json.Unmarshal(piece.Function.Arguments, &text) != nil {
		text = string(piece.Function.Arguments)
	}
	made.Arguments = append(made.Arguments, text...)
}

func (r *replyReader) flushCalls() {
	for _, made := range r.calls {
		if strings.TrimSpace(string(made.Arguments)) == "" {
			made.Arguments = json.RawMessage("{}")
		} else if !json.Valid(made.Arguments) {
			made.Arguments = jsonString(made.Arguments)
		}
		r.out.calls = append(r.out.calls, made)
	}
}
