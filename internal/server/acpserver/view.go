package acpserver

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"darn/agent/event"
	"darn/validate"
)

// view turns one prompt's events into the editor's updates.
type view struct {
	*session
	prefix string // makes the IDs of calls unique in the session

	mu     sync.Mutex
	stage  string
	answer string // to a task that is a question, as far as it has gone out
	spoke  bool   // some text has gone out
	told   bool   // the latest text was darn's own
	plan   []acp.PlanEntry
	own    int                     // the calls that darn itself has made
	check  acp.ToolCallId          // the latest
	open   []acp.ToolCallId        // calls that have not ended
	diffed map[acp.ToolCallId]bool // calls that show a diff, which their result must not replace
}

func newView(s *session) *view {
	return &view{session: s, prefix: rand.Text()[:6] + "-", diffed: map[acp.ToolCallId]bool{}}
}

func (v *view) show(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch e := e.(type) {
	case event.Stage:
		v.stage = e.Name
	case event.Note:
		v.paragraph(e.Text)
	case event.Delta:
		if e.Thinking != "" {
			v.send(acp.UpdateAgentThoughtText(e.Thinking))
		}
		if v.stage == event.Answer {
			v.answer += e.Text
			v.say(e.Text)
		}
	case event.Said:
		if e.Worker == "" {
			v.say(e.Text)
		}
	case event.Calling:
		v.calling(e)
	case event.Called:
		v.end(v.callID(e.ID), !e.Failed, fenced("", e.Result))
	case event.Planned:
		v.paragraph(e.Plan.Summary)
		v.plan = nil
		for _, step := range e.Plan.Steps {
			v.plan = append(v.plan, acp.PlanEntry{Content: step.String(), Priority: acp.PlanEntryPriorityMedium, Status: acp.PlanEntryStatusPending})
		}
		v.send(acp.UpdatePlan(v.plan...))
	case event.Stepped:
		if e.Index < len(v.plan) {
			v.plan[e.Index].Status = acp.PlanEntryStatusCompleted
			v.send(acp.UpdatePlan(v.plan...))
		}
	case event.Checking:
		v.check = v.ownID()
		v.begin(v.check, e.Check.Command, acp.WithStartKind(acp.ToolKindExecute))
	case event.Checked:
		v.end(v.check, e.Result.Status == validate.Passed || e.Result.Status == validate.NoTests, fenced("", e.Result.Output))
	case event.Outcome:
		v.outcome(e)
	}
}

func (v *view) calling(call event.Calling) {
	var about struct{ Path, Command, Pattern, Name string }
	_ = json.Unmarshal(call.Arguments, &about) // the tool's name alone will do
	title := strings.TrimSpace(call.Tool + " " + cmp.Or(about.Command, about.Pattern, about.Name, about.Path))
	var places []acp.ToolCallLocation
	if path, err := v.queue.Workspace().Clean(about.Path); err == nil && about.Path != "" {
		places = append(places, acp.ToolCallLocation{Path: v.absolute(path)})
	}
	v.begin(v.callID(call.ID), title, acp.WithStartKind(kindOf(call.Tool)), acp.WithStartRawInput(call.Arguments), acp.WithStartLocations(places))
}

func kindOf(tool string) acp.ToolKind {
	switch tool {
	case "read_file", "list_dir":
		return acp.ToolKindRead
	case "search_code", "find_files", "symbols":
		return acp.ToolKindSearch
	case "edit_file", "write_file":
		return acp.ToolKindEdit
	case "run_shell", "background", "git", "python":
		return acp.ToolKindExecute
	}
	return acp.ToolKindOther
}

// outcome shows the change that stays, and what the checks made of it.
func (v *view) outcome(out event.Outcome) {
	if out.Diff != "" {
		var places []acp.ToolCallLocation
		for _, file := range out.Files {
			places = append(places, acp.ToolCallLocation{Path: v.absolute(file)})
		}
		id := v.ownID()
		v.begin(id, "Changed "+strings.Join(out.Files, ", "), acp.WithStartKind(acp.ToolKindEdit), acp.WithStartLocations(places))
		v.end(id, true, fenced("diff", out.Diff))
	}
	if out.Status == event.Answered && v.stage == event.Answer {
		v.say(strings.TrimPrefix(out.Answer, strings.TrimSpace(v.answer))) // its sources
	} else if out.Status != event.Answered {
		v.paragraph(fmt.Sprintf("**%s**: %s\n\nRun %s; its report is `%s`.", out.Status, out.Reason, out.Run, out.Report))
	}
	for _, caveat := range out.Caveats {
		v.paragraph(caveat)
	}
	for _, kept := range out.Kept {
		v.paragraph(kept.String())
	}
}

// tell says something in darn's own voice.
func (v *view) tell(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.paragraph(text)
}

// close ends the calls that an error cut short.
func (v *view) close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for len(v.open) > 0 {
		v.end(v.open[0], false, "")
	}
}

// The methods below need v.mu.

func (v *view) paragraph(text string) {
	v.told = true
	v.say(text)
	v.told = true
}

func (v *view) say(text string) {
	if text == "" {
		return
	}
	if v.spoke && v.told {
		text = "\n\n" + text
	}
	v.spoke, v.told = true, false
	v.send(acp.UpdateAgentMessageText(text))
}

func (v *view) begin(id acp.ToolCallId, title string, options ...acp.ToolCallStartOpt) {
	v.open, v.told = append(v.open, id), true
	v.send(acp.StartToolCall(id, title, append(options, acp.WithStartStatus(acp.ToolCallStatusInProgress))...))
}

func (v *view) end(id acp.ToolCallId, succeeded bool, text string) {
	at := slices.Index(v.open, id)
	if at < 0 { // a check's result can be told twice
		return
	}
	v.open = slices.Delete(v.open, at, at+1)
	status := acp.ToolCallStatusFailed
	if succeeded {
		status = acp.ToolCallStatusCompleted
	}
	options := []acp.ToolCallUpdateOpt{acp.WithUpdateStatus(status)}
	if text != "" && (!succeeded || !v.diffed[id]) {
		options = append(options, acp.WithUpdateContent([]acp.ToolCallContent{acp.ToolContent(acp.TextBlock(text))}))
	}
	delete(v.diffed, id)
	v.send(acp.UpdateToolCall(id, options...))
}

func (v *view) callID(call string) acp.ToolCallId { return acp.ToolCallId(v.prefix + call) }

func (v *view) ownID() acp.ToolCallId {
	v.own++
	return v.callID(fmt.Sprint(v.own))
}

func (v *view) absolute(path string) string { return filepath.Join(v.queue.Workspace().Root(), path) }

// fenced keeps text from being read as Markdown, whatever fences it holds.
func fenced(language, text string) string {
	if text == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
