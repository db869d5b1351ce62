package llmtest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A wire is how one API frames a reply.
type wire interface {
	piece(text, thinking string) string
	call(index int, c Call) string
	odds(token object) string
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
	if reply.Believes {
		var token object
		if reply.Text, token = believe(reply.Text, request); token != nil {
			send(api.odds(token))
		}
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

// believe goes on with the line of code that shares the longest beginning with the
// request's last line. Asked for odds, it sends one word, and is nearly sure of it.
func believe(code string, request Request) (text string, token object) {
	begun := request.Prompt()
	begun = begun[strings.LastIndex(begun, "\n")+1:]
	for line := range strings.SplitSeq(code, "\n") {
		if rest, ok := strings.CutPrefix(line, begun); ok && text == "" {
			text = rest + "\n"
		}
	}
	if !bytes.Contains(request.Body, []byte("top_logprobs")) {
		return text, nil
	}
	text = regexp.MustCompile(`^ ?(\w+|\S)|\n`).FindString(text)
	return text, object{"token": text, "top_logprobs": []object{{"token": text, "logprob": -0.1}}}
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

func (ollamaWire) odds(token object) string {
	return encode(object{"logprobs": []object{token}}) + "\n"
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

func (openAIWire) odds(token object) string {
	return event(object{"choices": []object{{"logprobs": object{"content": []object{token}}}}})
}

func (openAIWire) finish(reason string, promptTokens, completionTokens int) string {
	return event(object{"choices": []object{{"delta": object{}, "finish_reason": reason}}}) +
		event(object{"choices": []object{}, "usage": object{"prompt_tokens": promptTokens, "completion_tokens": completionTokens}}) +
		"data: [DONE]\n\n"
}
