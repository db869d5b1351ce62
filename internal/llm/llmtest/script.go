package llmtest

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Marker begins the line that opens each reply of a script.
const Marker = "==="

// Parse reads a script: replies in order, each after a line of Marker and its options.
// The first marker may be left out.
//
//	=== finish=length delay=50ms
//	the reply's text, up to the next marker; its last line end is dropped
//	=== status=500
//	the error's message
//	=== call=read_file
//	{"path": "a.go"}
//
// The options are finish=REASON, status=CODE, delay=TIME, prompt-tokens=N, times=N,
// cut, endless, hang, repeat, believes (see Reply), call=TOOL (the text is its arguments) and
// thinking (the text is the next reply's reasoning). Any other is left in Reply.Options
// for the caller, which may turn it into a Hook.
func Parse(script string) ([]Reply, error) {

	var headers, texts []string
	for line := range strings.Lines(script) {
		if words := strings.Fields(line); len(words) > 0 && words[0] == Marker && strings.HasPrefix(line, Marker) {
			headers, texts = append(headers, line[len(Marker):]), append(texts, "")
		} else if len(texts) > 0 {
			texts[len(texts)-1] += line
		} else if len(words) > 0 {
			headers, texts = []string{""}, []string{line}
		}
	}
	var replies []Reply
	thinking := ""
	for i, header := range headers {
		reply := Reply{Text: strings.TrimSuffix(texts[i], "\n"), Thinking: thinking, Options: map[string]string{}}
		times, err := reply.set(strings.Fields(header))
		if err != nil {
			return nil, fmt.Errorf("reply %d: %w", i+1, err)
		}
		thinking = ""
		if _, ok := reply.Options["thinking"]; ok {
			thinking, times = reply.Text, 0
		}
		for range times {
			replies = append(replies, reply)
		}
	}
	return replies, nil
}

func (r *Reply) set(options []string) (times int, err error) {
	times = 1
	for _, option := range options {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "finish":
			r.Finish = value
		case "status":
			r.Status, err = strconv.Atoi(value)
		case "prompt-tokens":
			r.PromptTokens, err = strconv.Atoi(value)
		case "times":
			times, err = strconv.Atoi(value)
		case "delay":
			r.Delay, err = time.ParseDuration(value)
		case "cut":
			r.Cut = true
		case "endless":
			r.Endless = true
		case "hang":
			r.Hang = true
		case "repeat":
			r.Repeat = true
		case "believes":
			r.Believes = true
		case "call":
			r.Calls, r.Text = []Call{{Name: value, Arguments: json.RawMessage(r.Text)}}, ""
		default:
			r.Options[name] = value
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", option, err)
		}
	}
	return times, nil
}
