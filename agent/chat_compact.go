package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"darn/internal/llm"
	"darn/internal/tokens"
)

const (
	digestOpening = "[Earlier in this conversation:\n"
	digestClosing = "\n]\n\n"
)

// compact shortens a conversation that is over limit tokens, without the model.
// It frees half of the room at once, because each time costs the server its cache.
// Old results and long arguments go first, and then whole turns, for a digest.
func (x *exchange) compact(limit int) error {
	before := sizeOf(x.prompt())
	if before <= limit {
		return nil
	}
	talk := x.talk
	fixed := before - sizeOf(llm.Request{Messages: talk.messages})
	room := (limit - fixed) / 2
	fits := func() bool { return sizeOf(llm.Request{Messages: talk.messages}) <= room }

	talk.messages = slices.Clone(talk.messages)
	latest := lastIndex(talk.messages, "assistant") // the results after it are still unread
	for i := 0; i < latest && !fits(); i++ {
		talk.messages[i] = abridged(talk.messages[i])
	}
	for !fits() {
		next := 1 + slices.IndexFunc(talk.messages[1:], func(m llm.Message) bool { return m.Role == "user" })
		if next == 0 || next > len(talk.messages)-x.added {
			break // what is left is this turn
		}
		digest := digestOf(talk.messages[:next], room/3)
		talk.messages = talk.messages[next:]
		talk.messages[0].Content = digestOpening + digest + digestClosing + talk.messages[0].Content
	}
	// One reply may have asked for more results than the window holds.
	unread := talk.messages[lastIndex(talk.messages, "assistant")+1:]
	for i, m := range unread {
		if m.Role == "tool" && sizeOf(x.prompt()) > limit {
			unread[i].Content = tokens.Clip(m.Content, room/len(unread))
		}
	}
	after := sizeOf(x.prompt())
	if after > x.model.Info().Window {
		return fmt.Errorf("%w: the message, tools and instructions take about %d tokens, and %s has a window of %d; say less, use fewer tools, or raise DARN_CONTEXT_WINDOW",
			llm.ErrOverflow, after, x.model.Info().Name, x.model.Info().Window)
	}
	if after < before {
		x.note(fmt.Sprintf("compacted the conversation from about %d tokens to %d", before, after))
	}
	return nil
}

// sizeOf estimates a request's tokens, erring high.
func sizeOf(request llm.Request) (size int) {
	const perMessage, perTool = 6, 20 // what templates put around them
	for _, t := range request.Tools {
		size += perTool + (len(t.Name)+len(t.Description)+len(t.Schema))/3 // JSON packs closer than code
	}
	for _, m := range request.Messages {
		size += perMessage + tokens.Count(m.Content)
		for _, call := range m.Calls {
			size += perTool + tokens.Count(string(call.Arguments))
		}
	}
	return size
}

func lastIndex(messages []llm.Message, role string) int {
	for i, m := range slices.Backward(messages) {
		if m.Role == role {
			return i
		}
	}
	return -1
}

func abridged(m llm.Message) llm.Message {
	const short = 200 // bytes
	if m.Role == "tool" && len(m.Content) > short {
		m.Content = gist(m.Content, short/2) + "\n[The rest was dropped to save room. Call the tool again if you need it.]"
	}
	m.Calls = slices.Clone(m.Calls)
	for i, call := range m.Calls {
		var arguments map[string]any
		if len(call.Arguments) <= 2*short || json.Unmarshal(call.Arguments, &arguments) != nil {
			continue
		}
		for name, value := range arguments {
			if text, ok := value.(string); ok && len(text) > short {
				arguments[name] = "[omitted]"
			}
		}
		m.Calls[i].Arguments, _ = json.Marshal(arguments) // it was just read from JSON
	}
	return m
}

// digestOf is a line for each message, after any earlier digest. Over budget,
// it keeps the first line, which sets out the work, and the latest.
func digestOf(messages []llm.Message, budget int) string {
	const most = 240 // bytes of a line
	var lines []string
	for _, m := range messages {
		if earlier, rest, found := strings.Cut(m.Content, digestClosing); found && strings.HasPrefix(earlier, digestOpening) {
			lines, m.Content = append(lines, strings.Split(earlier[len(digestOpening):], "\n")...), rest
		}
		if m.Role != "tool" && m.Content != "" {
			lines = append(lines, m.Role+": "+gist(m.Content, most))
		}
		for _, call := range m.Calls {
			lines = append(lines, "called "+gist(call.Name+" "+string(call.Arguments), most/2))
		}
	}
	for len(lines) > 1 && tokens.Count(strings.Join(lines, "\n")) > budget {
		lines = slices.Delete(lines, 1, 2)
	}
	return strings.Join(lines, "\n")
}

func gist(text string, most int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}
