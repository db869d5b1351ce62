package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"darn/agent/event"
	"darn/internal/llm"
	"darn/internal/tokens"
)

const (
	mostRepeats  = 3 // of one call with one result, while no file changes
	mostMisfires = 3 // replies in a row that are cut, empty or unreadable
)

// exchange is one conversation's part in a turn, and the Env of its tools.
type exchange struct {
	*turn
	talk  *conversation
	model model

	call    string    // the ID of the call being served
	asked   time.Time // when the latest request went out
	repeats map[string]int
	stuckOn string // the tool that the model keeps calling; its next reply must be an answer
	echoed  bool   // its last reply only imitated a tool's result
	added   int    // messages, in this turn
	depth   int    // of delegation
}

// respond sends a message, and serves the model's calls until it answers or
// the turn is cut off.
func (x *exchange) respond(ctx context.Context, message string) (answer string, err error) {
	x.add(llm.Message{Role: "user", Content: message})
	x.repeats, x.stuckOn = map[string]int{}, ""
	defer func() {
		if answer == "" { // some templates want the assistant to have the last word
			x.add(llm.Message{Role: "assistant", Content: "I was stopped before I had finished that."})
		}
	}()
	for misfires := 0; x.result.Stopped == ""; {
		reply, err := x.request(ctx)
		if misfire, ok := errors.AsType[misfire](err); ok {
			if misfires++; misfires == mostMisfires {
				x.result.Stopped = "the model gave no usable reply in three tries; ask for less at once, or use a stronger model"
				break
			}
			x.add(llm.Message{Role: "assistant", Content: tokens.Clip(reply.Text, 100) + "…"})
			x.note("asking again: " + string(misfire))
			x.add(llm.Message{Role: "user", Content: string(misfire)})
			continue
		}
		if err != nil {
			return "", err
		}
		if x.stuckOn != "" && len(reply.Calls) > 0 {
			x.result.Stopped = fmt.Sprintf("the model keeps making the same call to %s; word the request differently, or use a stronger model", x.stuckOn)
			break
		}
		misfires = 0
		for i := range reply.Calls {
			// Nine letters and digits is the one form that every chat template accepts.
			x.talk.calls++
			reply.Calls[i].ID = fmt.Sprintf("call%05d", x.talk.calls%100000)
		}
		if x.add(llm.Message{Role: "assistant", Content: reply.Text, Calls: reply.Calls}); len(reply.Calls) == 0 {
			return reply.Text, nil
		}
		for _, call := range reply.Calls {
			x.add(llm.Message{Role: "tool", Content: x.serve(ctx, call), CallID: call.ID, ToolName: call.Name})
		}
		if ctx.Err() != nil {
			break
		}
	}
	return "", ctx.Err()
}

func (x *exchange) add(message llm.Message) {
	message.Content = x.ws.Secrets().Mask(message.Content)
	x.talk.messages, x.added = append(x.talk.messages, message), x.added+1
}

// serve runs one call, and returns what the model is to hear of it.
func (x *exchange) serve(ctx context.Context, call llm.ToolCall) string {
	if limit := x.settings.ToolCallsPerTurn; x.result.ToolCalls == limit && x.result.Stopped == "" {
		x.result.Stopped = fmt.Sprintf("the turn reached its limit of %d tool calls; say \"go on\", or raise DARN_TOOL_CALLS_PER_TURN", limit)
	}
	if x.result.Stopped != "" || ctx.Err() != nil {
		return "Not run: the turn was stopped."
	}
	x.result.ToolCalls++
	x.call = strings.TrimPrefix(fmt.Sprintf("%s/%s", x.talk.Name, call.ID), "/")
	if !json.Valid(call.Arguments) {
		call.Arguments = json.RawMessage("{}")
	}
	called := event.Called{Calling: event.Calling{Worker: x.talk.Name, ID: x.call, Tool: call.Name, Arguments: call.Arguments}}
	x.emit(called.Calling)
	started, edits := time.Now(), x.edits
	result, err := x.runTool(ctx, call)
	if err != nil {
		result = "Error: " + err.Error()
	}
	result = tokens.Clip(x.ws.Secrets().Mask(result), x.Budget()) // masked first: a cut could split a secret
	called.Result, called.Failed, called.Duration = result, err != nil, time.Since(started)
	x.emit(called)

	if x.edits > edits {
		clear(x.repeats)
	}
	return result + x.watchForLoop(call, result)
}

// watchForLoop returns a remark for a call that was made before with the same
// result, while no file changed. A small model gets no second chance, since it
// rarely takes one.
func (x *exchange) watchForLoop(call llm.ToolCall, result string) string {
	var arguments any
	_ = json.Unmarshal(call.Arguments, &arguments) // to compare them in any order; they are valid
	key := fmt.Sprint(call.Name, arguments, result)
	switch x.repeats[key]++; {
	case x.repeats[key] == 1:
		return ""
	case x.repeats[key] < mostRepeats && !x.model.isSmall():
		return "\n[You made this same call before. Do not repeat it: answer, or do something else.]"
	}
	x.stuckOn = call.Name
	x.note("the model repeats its call to " + call.Name + ", so it must answer now")
	return "\n[You made this same call before. Now answer the user in words, from this result.]"
}

func (x *exchange) runTool(ctx context.Context, call llm.ToolCall) (string, error) {
	at := slices.IndexFunc(x.talk.tools, func(t Tool) bool { return t.Name == call.Name })
	if at < 0 {
		return "", fmt.Errorf("there is no tool %q. The tools are: %s", call.Name, strings.Join(namesOf(x.talk.tools), ", "))
	}
	return x.talk.tools[at].Run(ctx, x, call.Arguments)
}
