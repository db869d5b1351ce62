package llmtest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A wire is how one API frames a reply.
type wire interface {
	piece(text, thinking string) string
	call(index int, c Call) string
	finish(reason string, promptTokens, completionTokens int) string
}

func (s *Server) answer(ctx context.Context, w http.ResponseWriter, request Request, api wire) {
	reply := s.next(request)
	if reply.Hook != nil {
		reply.Hook(request)
	}
	if reply.Hang {
		reply.Delay = time.Hour
	}
	select {
	case <-ctx.Done():
		return
	case <-time.After(reply.Delay):
	}
	if reply.Status != 0 {
		refuse(w, reply.Status, reply.Text)
		return
	}
	send := func(frame string) { // a client that has hung up shows in ctx
		_, _ = fmt.Fprint(w, frame)
		_ = http.NewResponseController(w).Flush()
	}
	// Small pieces, so that tags and fences are split as real tokens split them.
	for piece := range slices.Chunk([]rune(reply.Thinking), 5) {
		send(api.piece("", string(piece)))
	}
	for piece := range slices.Chunk([]rune(reply.Text), max(5, len(reply.Text)/200)) {
		send(api.piece(string(piece), ""))
	}
	for reply.Endless && ctx.Err() == nil {
		send(api.piece("\n"+reply.Text, ""))
	}
	for i, c := range reply.Calls {
		send(api.call(i, c))
	}
	promptTokens, completionTokens := cmp.Or(reply.PromptTokens, len(request.Prompt())/4+1), len(reply.Text+reply.Thinking)/4+1
	if promptTokens < 0 {
		promptTokens, completionTokens = 0, 0
	}
	if !reply.Cut {
		send(api.finish(cmp.Or(reply.Finish, "stop"), promptTokens, completionTokens))
	}
}

func encode(value object) string {
	text, err := json.Marshal(value)
	if err != nil {
		text, _ = json.Marshal(object{"error": "bad script: " + err.Error()})
	}
	return string(text)
}

type ollamaWire struct{}

func (ollamaWire) piece(text, thinking string) string {
	return encode(object{"message": object{"role": "assistant", "content": text, "thinking": thinking}}) + "\n"
}

func (ollamaWire) call(_ int, c Call) string {
	calls := []object{{"function": object{"name": c.Name, "arguments": c.Arguments}}}
	return encode(object{"message": object{"role": "assistant", "tool_calls": calls}}) + "\n"
}

func (ollamaWire) finish(reason string, promptTokens, completionTokens int) string {
	return encode(object{"done": true, "done_reason": reason, "prompt_eval_count": promptTokens, "eval_count": completionTokens}) + "\n"
}

type openAIWire struct{}

func event(value object) string { return "data: " + encode(value) + "\n\n" }

func delta(value object) string { return event(object{"choices": []object{{"delta": value}}}) }

func (openAIWire) piece(text, thinking string) string {
	return delta(object{"content": text, "reasoning_content": thinking})
}

func (openAIWire) call(index int, c Call) string {
	frames := []string{delta(object{"tool_calls": []object{{"index": index, "id": fmt.Sprint("call_", index), "function": object{"name": c.Name}}}})}
	for piece := range slices.Chunk([]rune(string(c.Arguments)), 5) {
		frames = append(frames, delta(object{"tool_calls": []object{{"index": index, "function": object{"arguments": string(piece)}}}}))
	}
	return strings.Join(frames, "")
}

func (openAIWire) finish(reason string, promptTokens, completionTokens int) string {
	return event(object{"choices": []object{{"delta": object{}, "finish_reason": reason}}}) +
		event(object{"choices": []object{}, "usage": object{"prompt_tokens": promptTokens, "completion_tokens": completionTokens}}) +
		"data: [DONE]\n\n"
}
