package coder

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	importStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(import[ ({]|from \S+ import |(pub )?use [\w:\\]|#include\b|using [\w.]+;|require(_relative)? |(const|let|var) .*= *require\()`)
	})
	packageClause = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^package [\w.]+;?\s*(//.*)?$`) })
)

// importSpans finds the import statements that start at the left margin.
func importSpans(lines []string) []span {
	var spans []span
	inside := InsideString(lines)
	for i := 0; i < len(lines); i++ {
		if inside[i] || !importStart().MatchString(lines[i]) {
			continue
		}
		start := i
		for depth := 0; i < len(lines); i++ {
			depth += strings.Count(lines[i], "(") + strings.Count(lines[i], "{") - strings.Count(lines[i], ")") - strings.Count(lines[i], "}")
			if depth <= 0 && !strings.HasSuffix(lines[i], `\`) {
				break
			}
		}
		spans = append(spans, span{start, min(i+1, len(lines))})
	}
	return spans
}

func importsIn(lines []string) [][]string {
	var statements [][]string
	for _, s := range importSpans(lines) {
		statements = append(statements, lines[s.start:s.end])
	}
	return statements
}

// hasPreamble reports whether the lines have imports or a package clause.
func hasPreamble(lines []string) bool { return len(importSpans(lines))+len(packageLines(lines)) > 0 }

func packageLines(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !packageClause().MatchString(line) })
}

// withoutImports blanks imports and the package clause, keeping line numbers.
func withoutImports(lines []string) []string {
	out := slices.Clone(lines)
	for _, s := range importSpans(lines) {
		clear(out[s.start:s.end])
	}
	if at := slices.IndexFunc(out, packageClause().MatchString); at >= 0 {
		out[at] = ""
	}
	return out
}

// withImports adds the statements that the file lacks after its own. One that
// takes more names from the same module replaces the old one, as does one that
// has the new name in a rename.
func (p *placer) withImports(file []string, statements [][]string) []string {
	if len(packageLines(file)) > 0 && !strings.Contains(packageLines(file)[0], ";") && parseGo(joinLines(file)) != nil {
		return withGoImports(file, statements)
	}
	for _, statement := range statements {
		spans := importSpans(file)
		wanted := words(statement)
		covers := func(a, b []string) bool {
			return !slices.ContainsFunc(b, func(word string) bool { return !slices.Contains(a, word) })
		}
		sameModule := func(s span) bool { return moduleOf(file[s.start:s.end]) == moduleOf(statement) }
		if slices.ContainsFunc(spans, func(s span) bool { return sameModule(s) && covers(words(file[s.start:s.end]), wanted) }) {
			continue
		}
		supersedes := func(s span) bool {
			old := words(file[s.start:s.end])
			if p.task.Says("renam*") && slices.ContainsFunc(wanted, func(word string) bool { return p.task.Names(word) && !slices.Contains(old, word) }) {
				old = slices.DeleteFunc(old, p.task.Names)
			}
			return sameModule(s) && covers(wanted, old)
		}
		if at := slices.IndexFunc(spans, supersedes); at >= 0 {
			file = slices.Concat(file[:spans[at].start], statement, file[spans[at].end:])
			continue
		}
		at := headerEnd(file)
		switch {
		case len(spans) > 0:
			at = leadingImportsEnd(file, spans)
		case at < len(file) && !isBlank(file[at]):
			statement = append(slices.Clone(statement), "")
		case at > 0:
			statement = append([]string{""}, statement...)
		}
		file = slices.Concat(file[:at], statement, file[at:])
	}
	return file
}

// moduleOf is what a statement imports from, or else the whole statement.
func moduleOf(statement []string) string {
	text := squeeze(strings.Join(statement, " "))
	if parts := strings.FieldsFunc(text, func(r rune) bool { return r == '"' || r == '\'' }); len(parts) > 1 {
		return parts[1]
	}
	for _, separator := range []string{" import ", "::{"} {
		if module, _, found := strings.Cut(text, separator); found {
			return module
		}
	}
	return text
}

// leadingImportsEnd is the end of the first stretch of imports; later ones may
// come after the code that needs the new one.
func leadingImportsEnd(file []string, spans []span) int {
	end := spans[0].end
	for _, s := range spans[1:] {
		if len(looseLines(file, nil, span{end, s.start})) > 0 {
			break
		}
		end = s.end
	}
	return end
}

// headerEnd is the line after a file's package clause, or after the shebang,
// licence and docstring that must stay first.
func headerEnd(file []string) int {
	if at := slices.IndexFunc(file, packageClause().MatchString); at >= 0 {
		return at + 1
	}
	inside, end := append(InsideString(file), false), 0
	for i, line := range file {
		switch {
		case inside[i] || hasAnyPrefix(line, `"""`, `'''`, `r"""`, "#!", "<?php", `"use `, `'use `, "//!"):
			end = i + 1
		case isBlank(line) && i > 0 && isComment(file[i-1]):
			end = i
		case !isBlank(line) && !isComment(line):
			return end
		}
	}
	return end
}
