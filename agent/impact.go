package agent

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"darn/index"
	"darn/index/syntax"
	"darn/internal/intent"
	"darn/validate"
	"darn/workspace"
)

// touches reports whether failures that were there before pass through the
// changed code, so that they cannot be called no part of the task.
func (r *run) touches(ctx context.Context, result validate.Result, failures []validate.Failure, changes []workspace.Change) bool {
	if result.Kind == validate.Lint { // an old warning is beside the task, unless darn cannot tell what it is about
		return slices.ContainsFunc(failures, func(f validate.Failure) bool {
			return f.Unread && slices.ContainsFunc(changes, func(c workspace.Change) bool { return strings.Contains(result.Command+f.Detail, c.Path) })
		})
	}
	var places []validate.Location
	for _, f := range failures {
		places = append(places, placesOf(f)...)
	}
	if result.Failures = failures; result.Kind == validate.Test {
		for _, line := range r.trace(ctx, result) {
			places = append(places, validate.Location{Path: line.Path, Line: line.Line})
		}
	}
	for _, change := range changes {
		for _, span := range changedSpans(change) {
			isTestOf := func(f validate.Failure) bool {
				return span.Name != "" && strings.HasSuffix(strings.ToLower(f.Test), "test"+strings.ToLower(span.Name)) || strings.HasSuffix(f.Test, "test_"+span.Name)
			}
			isInside := func(p validate.Location) bool {
				if result.Kind == validate.Build {
					return path.Dir(p.Path) == path.Dir(change.Path) && syntax.Language(p.Path) == syntax.Language(change.Path)
				}
				return p.Path == change.Path && span.StartLine <= p.Line && p.Line <= span.EndLine
			}
			if slices.ContainsFunc(failures, isTestOf) || slices.ContainsFunc(places, isInside) {
				return true
			}
		}
	}
	return false
}

// changedSpans lists the innermost definitions that a change altered, and the
// altered lines that lie outside any.
func changedSpans(change workspace.Change) []syntax.Symbol {
	if change.Op != workspace.Write {
		return nil
	}
	before := change.Before()
	symbols, _ := syntax.Symbols(change.Path, []byte(change.Text)) // an unparsable file has only lines
	var spans []syntax.Symbol
	for _, hunk := range workspace.DiffLines(before, change.Text) {
		span := syntax.Symbol{StartLine: min(hunk.New.From()+1, max(1, hunk.New.To())), EndLine: max(1, hunk.New.To())}
		lines := span
		for _, s := range symbols {
			if s.StartLine <= lines.StartLine && lines.EndLine <= s.EndLine && s.Kind != "route" && (s.Kind != "class" || lines.EndLine == s.StartLine) {
				span = s
			}
		}
		if !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	return spans
}

// leftovers finds calls and imports of a definition that the task renamed or
// removed. No check may reach them, and they would fail later, for the user.
func (r *run) leftovers(ctx context.Context, changes []workspace.Change) (failures []validate.Failure, err error) {
	if !r.wording.Reshapes() || len(r.mentions.names) == 0 {
		return nil, nil
	}
	err = r.withIndex(ctx, func(x *index.Index) error {
		for _, name := range r.mentions.names {
			defined, err := x.Symbols(index.Filter{Name: name, Exact: true})
			if err != nil || len(defined) > 0 {
				continue
			}
			matches, err := x.References(ctx, name)
			if err != nil {
				return err
			}
			for _, m := range matches {
				sameLanguage := func(c workspace.Change) bool { return syntax.Language(c.Path) == syntax.Language(m.Path) }
				if slices.ContainsFunc(changes, sameLanguage) && syntax.Language(m.Path) != "markdown" && isUse(m.Text, name) {
					message := fmt.Sprintf("%s is no longer defined, but is still used: %s", name, strings.TrimSpace(m.Text))
					failures = append(failures, validate.Failure{Path: m.Path, Line: m.Line, Message: message})
				}
			}
		}
		return nil
	})
	return failures, err
}

// isUse is sure only of calls and imports. After a dot, a plain word such as
// "close" may be some library's method.
func isUse(line, name string) bool {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "*") {
		return false
	}
	before, after, _ := strings.Cut(line, name)
	distinctive := strings.Contains(name, "_") || name[1:] != strings.ToLower(name[1:])
	isImport := strings.HasPrefix(line, "from ") && slices.Contains(intent.Identifiers(before), "import") || strings.HasPrefix(line, "import {")
	return isImport || strings.HasPrefix(after, "(") && strings.Count(before, `"`)%2 == 0 && (distinctive || !strings.HasSuffix(before, "."))
}
