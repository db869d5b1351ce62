package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"

	"darn/internal/llm"
)

// ErrMalformed marks text that sets out to be a tool call and cannot be read as one.
var ErrMalformed = errors.New(`that tool call is not valid JSON, so it was not run. Send it again as {"name": "...", "arguments": {...}}`)

// ErrEchoed marks a reply that is nothing but a tool's result, copied or made up.
var ErrEchoed = errors.New("do not write out a tool's result; answer the user in your own words")

// Chat templates put these around a tool's result, and small models imitate them.
const echoOpening, echoClosing = "<tool_response>", "</tool_response>"

// tags open a call, or its result, in the chat templates of common models.
var tags = []string{"<tool_call>", "<function_call>", "<tools>", "<function=", "[TOOL_CALLS]", "<|python_tag|>", echoOpening}

// Written finds the calls that a model wrote as text: a reply that is nothing
// but calls, bare or fenced, or one that ends in tagged calls. A call that is
// quoted within prose is an example, and stays prose. A tool's result in the
// model's own writing is dropped.
func Written(text string) (prose string, calls []llm.ToolCall, err error) {
	at := callStart(text, false)
	rest := strings.TrimSpace(text[at:])
	tagged := hasTag(rest, false)
	for {
		if rest = rest[len(wrapping().FindString(rest)):]; rest == "" {
			break
		}
		found, length := nextCalls(rest)
		switch {
		case length > 0:
			calls, rest = append(calls, found...), rest[length:]
		case isEcho(rest) && len(calls) > 0: // made up, as is whatever follows from it
			return strings.TrimSpace(text[:at]), calls, nil
		case isEcho(rest):
			return withoutEcho(text[:at], rest)
		case strings.HasPrefix(rest, echoOpening):
			return text, nil, nil
		case tagged && strings.ContainsAny(rest[:1], "{[<") || isBrokenCall(rest):
			return text, nil, ErrMalformed
		default:
			return text, nil, nil
		}
	}
	if len(calls) == 0 {
		return text, nil, nil
	}
	return strings.TrimSpace(text[:at]), calls, nil
}

// isEcho tells a result from a sentence about its tag.
func isEcho(text string) bool {
	rest, opened := strings.CutPrefix(text, echoOpening)
	return opened && (!strings.HasPrefix(rest, " ") || strings.Contains(rest, echoClosing))
}

// withoutEcho reads on after the result that rest starts with.
func withoutEcho(before, rest string) (prose string, calls []llm.ToolCall, err error) {
	_, after, _ := strings.Cut(rest, echoClosing)
	prose, calls, err = Written(strings.TrimSpace(after))
	if errors.Is(err, ErrEchoed) {
		prose, err = "", nil
	}
	if prose = strings.TrimSpace(before + prose); prose == "" && calls == nil && err == nil {
		err = ErrEchoed
	}
	return prose, calls, err
}

// Prose is how much of a reply that is still arriving cannot be part of a call.
func Prose(text string) string { return text[:callStart(text, true)] }

var (
	wrapping = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^(?:[\\s,;]|```(?:json|tool_call|tool_code|xml)?|</?(?:tool_call|function_call|tools)>|\\[TOOL_CALLS]|<\\|python_tag\\|>)*")
	})
	callOpening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\[\s]*\{\s*["'](?:name|action|tool)["']\s*:\s*["'][\w-]+["']\s*,\s*["'](?:arguments|parameters)["']`)
	})
	xmlCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^<function=([\w.-]+)>(.*?)</function>`) })
	xmlPair = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<parameter=([\w.-]+)>\n?(.*?)\n?</parameter>`) })
)

// callStart is where calls may begin: at the very start, or at a tag that opens
// a line outside any fence. With none, it is the text's length.
func callStart(text string, partial bool) int {
	start := strings.TrimSpace(text)
	body := start[len(wrapping().FindString(start)):]
	fenceOpening := partial && (start == "`" || start == "``" || strings.HasPrefix(start, "```") && !strings.ContainsAny(start, " \n"))
	if body == "" || fenceOpening || body[0] == '{' || body[0] == '[' && strings.HasPrefix(strings.TrimSpace(body[1:])+"{", "{") {
		return 0
	}
	at, fenced := 0, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimLeft(line, " \t")
		if strings.HasPrefix(trimmed, "```") {
			fenced = !fenced
		}
		if !fenced && hasTag(trimmed, partial) {
			return at
		}
		at += len(line)
	}
	return at
}

func hasTag(text string, partial bool) bool {
	for _, tag := range tags {
		if strings.HasPrefix(text, tag) || partial && strings.HasPrefix(tag, text) {
			return true
		}
	}
	return false
}

func isBrokenCall(text string) bool {
	return callOpening().MatchString(text) && json.NewDecoder(strings.NewReader(text)).Decode(new(any)) != nil
}

// written is a call in any of the spellings that models use.
type written struct {
	Name, Action, Tool    string
	Arguments, Parameters json.RawMessage
	Function              *written
}

// nextCalls reads the call or the list of calls that text starts with.
func nextCalls(text string) (calls []llm.ToolCall, length int) {
	if match := xmlCall().FindStringSubmatch(text); match != nil {
		arguments := map[string]string{}
		for _, pair := range xmlPair().FindAllStringSubmatch(match[2], -1) {
			arguments[pair[1]] = pair[2]
		}
		raw, _ := json.Marshal(arguments) // strings always marshal
		return []llm.ToolCall{{Name: match[1], Arguments: raw}}, len(match[0])
	}
	decoder, list := json.NewDecoder(strings.NewReader(text)), make([]written, 1)
	var into any = &list[0]
	if text[0] == '[' {
		into = &list
	}
	if decoder.Decode(into) != nil || len(list) == 0 {
		return nil, 0
	}
	for _, w := range list {
		w = *cmp.Or(w.Function, &w)
		call := llm.ToolCall{Name: cmp.Or(w.Name, w.Action, w.Tool), Arguments: w.Arguments}
		if call.Arguments == nil {
			call.Arguments = w.Parameters
		}
		if call.Name == "" || call.Arguments == nil {
			return nil, 0 // JSON of some other kind, such as a package.json
		}
		calls = append(calls, call)
	}
	return calls, int(decoder.InputOffset())
}
