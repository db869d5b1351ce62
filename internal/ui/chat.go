package ui

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"darn/agent/event"
)

// ChatView shows a conversation: answers on standard output, and a line for
// each tool call. Checks and whole runs show as they do in a Watcher.
type ChatView struct {
	// Verbose adds the model's reasoning, each request's cost and each tool's result.
	Verbose bool
	// Silent leaves the answers out, for a caller that prints them as JSON.
	Silent bool

	*Watcher
	answer   markdown
	chatting bool
	open     func(string) // writes to the stream whose line is unfinished, if any
	thinking bool
	printed  bool // the tool being called has printed something
}

// Chat starts the view. The caller closes it.
func (t *Terminal) Chat() *ChatView {
	return &ChatView{Watcher: t.Watch(), answer: markdown{style: t.OutStyle}}
}

// Show renders one event.
func (v *ChatView) Show(e event.Event) {
	switch e := e.(type) {
	case event.Said:
		if e.Worker == "" && !v.Silent {
			v.stream(e.Text, false)
		}
		return
	case event.Delta:
		if v.Verbose && e.Thinking != "" {
			v.stream(e.Thinking, true)
		}
	case event.Stage:
		v.chatting = e.Name == event.Chat
	case event.Calling:
		v.showCall(e)
	case event.Output:
		v.printed = v.printed || v.chatting
	case event.Called:
		v.showResult(e)
	case event.Replied:
		if v.chatting && (!v.Verbose || v.open != nil && !v.thinking) {
			v.wait("")
			return
		}
		v.endLine()
	default:
		v.endLine()
	}
	v.Watcher.Show(e)
}

func (v *ChatView) stream(text string, thinking bool) {
	if v.thinking != thinking {
		v.endLine()
	}
	v.wait("") // the live line would overwrite an unfinished one
	v.answer.width = v.t.width() - 1
	v.thinking, v.open = thinking, func(text string) { v.t.Printf("%s", v.answer.render(text)) }
	if thinking {
		v.open = func(text string) { v.t.write(v.t.ErrStyle.Dim(Printable(text))) }
	}
	if v.open(text); strings.HasSuffix(text, "\n") {
		v.open = nil
	}
}

// endLine finishes a streamed line.
func (v *ChatView) endLine() {
	if v.open != nil {
		v.open("\n")
	}
	v.open, v.answer.fenced = nil, false
}

func (v *ChatView) wait(activity string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.begin(activity)
}

func (v *ChatView) showCall(call event.Calling) {
	v.endLine()
	style := v.t.ErrStyle
	name := strings.TrimPrefix(call.Worker+": ", ": ") + call.Tool
	line := fmt.Sprintf("%s %s %s", style.Cyan("●"), style.Bold(Printable(name)), style.Dim(Printable(brief(call.Arguments))))
	v.t.progressLine(ansi.Truncate(strings.TrimSpace(line), max(v.t.width()-1, 79), "…"))
	v.printed = false
	v.wait(call.Tool)
}

// brief is a call's values on one line, the path or the action first.
func brief(arguments json.RawMessage) string {
	var given map[string]any
	if json.Unmarshal(arguments, &given) != nil {
		return ""
	}
	var first, others []string
	for name, value := range given {
		text := strings.Join(strings.Fields(fmt.Sprint(value)), " ")
		if name == "action" || name == "path" || len(given) == 1 {
			first = append(first, text)
		} else {
			others = append(others, name+"="+ansi.Truncate(text, 50, "…"))
		}
	}
	slices.Sort(first)
	slices.Sort(others)
	return strings.Join(append(first, others...), " ")
}

func (v *ChatView) showResult(called event.Called) {
	const most = 10
	v.endLine()
	v.wait("")
	style := v.t.ErrStyle
	lines := strings.Split(Printable(called.Result), "\n")
	if called.Failed {
		v.t.progressLine("  " + style.Red("✗") + " " + strings.TrimPrefix(lines[0], "Error: "))
		lines = lines[1:]
	}
	if !v.Verbose {
		if !v.printed || !v.t.live { // a pipe has had the output as it came
			return
		}
		lines = lines[max(0, len(lines)-most):]
	}
	for _, line := range lines {
		v.t.progressLine("  " + style.Dim("| "+line))
	}
}

// Ask shows a request and reads the answer. With no terminal the answer is no.
func (v *ChatView) Ask(ctx context.Context, request event.Request) (response event.Response) {
	v.endLine()
	v.wait("")
	t, style := v.t, v.t.ErrStyle
	if request.Kind == event.Question {
		t.line(style.Bold(visible(request.Title)))
		return event.Response{Text: t.Ask(ctx, "Your answer:")}
	}
	detail := visible(strings.TrimRight(request.Detail, "\n"))
	switch request.Kind {
	case event.Edit:
		detail = strings.TrimSuffix(style.Diff(detail), "\n")
	case event.Command, event.Outside:
		detail = style.Cyan("$ " + detail)
	}
	t.line(detail)
	if !t.interactive {
		advice := "--yolo approves edits and sandboxed commands"
		if request.Kind == event.Outside || request.Kind == event.Keep {
			advice = "this always needs a yes"
		}
		t.Warn("%s? No: there is no terminal to ask in; %s", request.Title, advice)
		return response
	}
	choices := "[y/N]"
	if request.Scope != "" {
		choices = "[y/N/a = always allow " + ansi.Truncate(visible(request.Scope), 40, "…") + "]"
	}
	switch answer := t.Ask(ctx, visible(request.Title)+"? "+choices); strings.ToLower(answer) {
	case "y", "yes":
		response.Yes = true
	case "a", "always":
		response.Yes, response.Always = request.Scope != "", true
	case "", "n", "no":
	default:
		response.Text = answer
	}
	if response.Yes {
		v.wait("working")
	}
	return response
}

// visible spells out what Printable would drop, and marks that turn text
// around: the user must see all that they approve.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Ended shows how a turn's run ended, if it had one, and the turn's cost.
func (v *ChatView) Ended(run *event.Outcome, cost string) {
	v.endLine()
	v.wait("")
	t, style := v.t, v.t.ErrStyle
	if run != nil {
		for _, file := range run.Kept {
			t.Warn("%s", file)
		}
		switch status := style.Yellow(string(run.Status)); run.Status {
		case event.Answered:
		case event.Failed:
			t.line(fmt.Sprintf("%s the turn was rolled back; report: %s", style.Red("failed:"), run.Report))
		case event.Passed:
			status = style.Green(string(run.Status))
			fallthrough
		default:
			const most = 5
			t.line(fmt.Sprintf("%s: %s", status, Printable(run.Reason)))
			t.line(style.Dim(Printable(fmt.Sprintf("changed %s; /diff shows it, /undo takes it back; report: %s", firstOf(run.Files, most), run.Report))))
		}
	}
	if cost != "" {
		t.progressLine(style.Dim(cost))
	}
}
