package planner

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"darn/index/syntax"
	"darn/internal/intent"
	"darn/internal/prompt"
	"darn/workspace"
)

// options are the steps that the model may choose among. The schema lists
// their paths and symbols, so that it cannot invent one.
type options struct {
	Editable                          []editable
	Others                            []string // files that are named and not shown
	EditsOnly, Small, Terse, HasTests bool
	MayRemove, MayRun, MaySearch      bool
	// MustRun adds a field for the last command, which small models leave out of their steps.
	MustRun bool
}

type editable struct {
	path    string
	symbols []string
}

func (p Planner) choices(brief prompt.Brief) options {
	task := intent.Read(brief.Task)
	// Small models use every action on offer, so a task that is plainly about
	// something else is not offered the risky ones.
	plain := task.Builds() || task.Mends() || task.Reshapes()
	o := options{
		MayRemove: len(p.Paths) > 0 && (task.Reshapes() || !plain),
		MayRun:    !plain || task.Says("run* execut* command* install* generat* regenerat* format* show* output chmod"),
		MustRun:   task.AsksToRun(),
		Small:     p.Small,
		HasTests:  slices.ContainsFunc(p.Paths, workspace.IsTest),
	}
	if o.MustRun {
		o.MayRun = task.Says("install* generat* regenerat* first before")
	}
	for _, snippet := range brief.Snippets {
		if p.EditsOnly && (workspace.IsTest(snippet.Path) || snippet.Outline) {
			continue
		}
		at := slices.IndexFunc(o.Editable, func(e editable) bool { return e.path == snippet.Path })
		if at < 0 {
			at, o.Editable = len(o.Editable), append(o.Editable, editable{path: snippet.Path})
		}
		for _, symbol := range p.symbolsIn(snippet.Path) {
			shown := snippet.WholeFile || symbol.StartLine <= snippet.EndLine && snippet.StartLine <= symbol.EndLine
			if name := symbol.Qualified(); shown && !slices.Contains(o.Editable[at].symbols, name) {
				o.Editable[at].symbols = append(o.Editable[at].symbols, name)
			}
		}
	}
	o.EditsOnly = p.EditsOnly && len(o.Editable) > 0
	o.Terse = p.Small && o.EditsOnly
	for _, path := range brief.Files {
		if !o.EditsOnly && !slices.ContainsFunc(o.Editable, func(e editable) bool { return e.path == path }) {
			o.Others = append(o.Others, path)
		}
	}
	o.MaySearch = p.Search != nil && len(p.Paths) > len(o.Editable)+len(o.Others)
	return o
}

// symbolsIn lists the definitions that a coder can rewrite on their own.
func (p Planner) symbolsIn(path string) []syntax.Symbol {
	file, err := p.Workspace.Read(path)
	if err != nil {
		return nil // a step that needs the file says why it cannot be read
	}
	symbols, _ := syntax.Symbols(path, []byte(file.Text)) // an unparsable file is edited as text
	parents := map[string]bool{}
	for _, symbol := range symbols {
		parents[symbol.Parent] = true
	}
	return slices.DeleteFunc(symbols, func(s syntax.Symbol) bool {
		return s.Kind == "route" || s.Kind == "heading" || p.EditsOnly && s.Kind == "class" && parents[s.Name]
	})
}

// schema is written out as text because servers keep the order of its
// properties, and Go's maps would sort them.
func (o options) schema() json.RawMessage {
	detail := property{"detail", text(400)}
	steps, most := []string{}, 20
	switch {
	case o.Terse:
		most = 1
	case o.Small:
		detail, most = property{"detail", text(120)}, 4
	}
	if !o.EditsOnly {
		steps = append(steps, step(Create, property{"path", text(200)}, detail))
	}
	if o.MayRun && !o.EditsOnly {
		steps = append(steps, step(Run, property{"command", text(400)}))
	}
	paths := slices.Clone(o.Others)
	for _, e := range o.Editable {
		symbols := e.symbols
		if !o.Terse || len(symbols) == 0 {
			symbols = append(symbols, "")
		}
		where := []property{{"path", oneOf(e.path)}, {"symbol", oneOf(symbols...)}}
		if !o.Terse {
			where = append(where, detail)
		}
		steps = append(steps, step(Edit, where...))
		paths = append(paths, e.path)
	}
	if len(o.Others) > 0 {
		steps = append(steps, step(Edit, property{"path", oneOf(o.Others...)}, property{"symbol", oneOf("")}, detail))
	}
	if o.MayRemove && !o.EditsOnly && len(paths) > 0 {
		path := property{"path", oneOf(paths...)}
		steps = append(steps, step(Delete, path), step(Rename, path, property{"to", text(200)}))
	}
	if o.MaySearch && !o.EditsOnly {
		steps = append(steps, step(search, property{"detail", text(100)}))
	}
	list := fmt.Sprintf(`{"type":"array","minItems":1,"maxItems":%d,"items":{"anyOf":[%s]}}`, most, strings.Join(steps, ","))
	plan := []property{{"steps", list}, {"summary", text(80)}}
	if o.Terse {
		plan = plan[:1]
	}
	if o.MustRun {
		plan = append(plan, property{"then_run", text(400)})
	}
	return json.RawMessage(object(plan...))
}

type property struct{ name, schema string }

func step(action Action, properties ...property) string {
	return object(append([]property{{"action", oneOf(string(action))}}, properties...)...)
}

func object(properties ...property) string {
	var fields, names []string
	for _, p := range properties {
		fields, names = append(fields, fmt.Sprintf("%q:%s", p.name, p.schema)), append(names, fmt.Sprintf("%q", p.name))
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`, strings.Join(fields, ","), strings.Join(names, ","))
}

func text(longest int) string {
	return fmt.Sprintf(`{"type":"string","minLength":1,"maxLength":%d}`, longest)
}

func oneOf(values ...string) string {
	list, _ := json.Marshal(values) // strings always marshal
	return fmt.Sprintf(`{"type":"string","enum":%s}`, list)
}
