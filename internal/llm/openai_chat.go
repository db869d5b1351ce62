package llm

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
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
