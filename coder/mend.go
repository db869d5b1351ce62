package coder

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"darn/workspace"
)

// mend repairs without the model what a tool can: it puts back what the reply
// changed by accident, then sees to imports and formatting.
func (p *placer) mend(before, after string) string {
	if before != "" {
		after = p.undoAccidents(before, after)
	}
	switch path.Ext(p.path) {
	case ".go":
		after = p.mendGo(before, after)
	case ".py":
		after = p.mendPython(before, after)
	}
	if before != "" && !strings.HasSuffix(before, "\n") {
		return strings.TrimSuffix(after, "\n")
	}
	return after
}

// undoAccidents restores trailing white space, docstrings and file headers,
// which models drop when they copy code.
func (p *placer) undoAccidents(before, after string) string {
	old, fresh := splitLines(before), splitLines(after)
	trimmed := func(lines []string) string {
		out := make([]string, len(lines))
		for i, line := range lines {
			out[i] = strings.TrimRight(line, " \t\f")
		}
		return joinLines(out)
	}
	hunks := workspace.DiffLines(trimmed(old), trimmed(fresh))
	if len(hunks) == 0 || p.task.Says("whitespace trailing format*") {
		return after
	}
	var out []string
	done := 0
	for _, hunk := range hunks {
		out = append(out, old[done:hunk.Old.From()]...)
		added := hunk.New.Of(fresh)
		if n := p.lostProse(old, span{hunk.Old.From(), hunk.Old.To()}, added, after); n > 0 {
			p.note("kept the documentation that the reply left out of %s", p.path)
			out = append(out, old[hunk.Old.From():hunk.Old.From()+n]...)
		}
		out, done = append(out, added...), hunk.Old.To()
	}
	return joinLines(append(out, old[done:]...))
}

// lostProse counts the lines at the start of a removed span that are a whole
// docstring or the file's header, with nothing like them in their place.
func (p *placer) lostProse(old []string, removed span, added []string, after string) int {
	if removed.start == removed.end || p.task.Reshapes() && p.task.Says("doc* comment* licen* header* shebang copyright") ||
		len(added) > 0 && (isComment(added[0]) || hasAnyPrefix(strings.TrimLeft(added[0], " \tr"), `"""`, `'''`)) {
		return 0
	}
	if removed.start == 0 {
		end := min(headerEnd(withoutImports(old)), removed.end)
		if end == 0 || strings.Contains(after, old[0]+"\n") {
			return 0
		}
		return end + firstText(old[end:removed.end])
	}
	if start, end := docstring(old[removed.start-1:]); start == 1 && end > 0 && removed.start-1+end <= removed.end && path.Ext(p.path) == ".py" {
		return end - 1
	}
	return 0
}

// pythonModules are the standard modules whose import models most often forget.
const pythonModules = "collections copy datetime functools hashlib heapq itertools json math os random re string sys time"

func (p *placer) mendPython(before, after string) string {
	lines := splitLines(after)
	inside := InsideString(lines)
	var code []string
	for i, line := range lines {
		if line, _, _ = strings.Cut(line, "#"); !inside[i] {
			code = append(code, line)
		}
	}
	text, known := joinLines(code), words(splitLines(before))
	for module := range strings.FieldsSeq(pythonModules) {
		if !strings.Contains(text, module+".") || slices.Contains(known, module) || strings.Contains(text, "import *") {
			continue
		}
		// Any other use of the name may be what binds it.
		uses := regexp.MustCompile(`(^|[^\w."'/])`+module+`\.\w+\(`).FindAllString(text, -1)
		others := regexp.MustCompile(`\b`+module+`\b[^.]`).FindAllString(text, -1)
		if len(uses) > 0 && len(others) == 0 {
			p.note("added the missing import of %s to %s", module, p.path)
			lines = p.withImports(lines, [][]string{{"import " + module}})
		}
	}
	return joinLines(lines)
}
