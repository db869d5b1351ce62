package event

import (
	"cmp"

	"darn/validate"
)

// JSON returns an event's name, and a value that marshals to its public form.
// Times are in seconds. The name is "" for a type that is not an event.
func JSON(e Event) (name string, form any) {
	type object = map[string]any
	switch e := e.(type) {
	case Started:
		return "started", object{"run": e.Run, "task": e.Task}
	case Stage:
		return "stage", object{"name": e.Name, "detail": e.Detail}
	case Note:
		return "note", object{"text": e.Text}
	case Indexing:
		return "indexing", object{"done": e.Done, "total": e.Total}
	case Retrieved:
		snippets := make([]object, len(e.Snippets))
		for i, s := range e.Snippets {
			snippets[i] = object{"path": s.Path, "symbol": s.Name, "start_line": s.StartLine, "end_line": s.EndLine, "why": s.Why}
		}
		return "retrieved", object{"snippets": snippets, "budget": e.Budget}
	case Planned:
		return "planned", e.Plan
	case Stepped:
		return "stepped", object{"index": e.Index, "step": e.Step}
	case Asked:
		return "asked", object{"model": e.Model}
	case Delta:
		return "delta", object{"text": e.Text, "thinking": e.Thinking}
	case Replied:
		return "replied", object{
			"model": e.Model, "prompt_tokens": e.Usage.PromptTokens, "completion_tokens": e.Usage.CompletionTokens, "seconds": e.Usage.Duration.Seconds(),
		}
	case Checking:
		return "checking", object{"kind": e.Check.Kind, "command": e.Check.Command}
	case Output:
		return "output", object{"line": e.Line}
	case Checked:
		return "checked", object{
			"kind": e.Result.Kind, "command": e.Result.Command, "status": e.Result.Status, "baseline": e.Baseline,
			"seconds": e.Result.Duration.Seconds(), "failures": failureForms(e.Result.Failures),
		}
	case Tried:
		return "tried", object{"round": e.Round, "target": cmp.Or(e.Target, e.Way), "diff": e.Diff, "problem": e.Problem}
	case Outcome:
		return "outcome", e
	case Said:
		return "said", e
	case Calling:
		return "calling", e
	case Called:
		return "called", object{"id": e.ID, "tool": e.Tool, "result": e.Result, "failed": e.Failed, "seconds": e.Duration.Seconds()}
	}
	return "", nil
}

func failureForms(failures []validate.Failure) []map[string]any {
	forms := make([]map[string]any, len(failures))
	for i, f := range failures {
		forms[i] = map[string]any{"test": f.Test, "path": f.Path, "line": f.Line, "message": f.Message}
	}
	return forms
}
