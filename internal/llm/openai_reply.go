package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
)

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
