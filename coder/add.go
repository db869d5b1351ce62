package coder

import (
	"slices"
	"strings"

	"darn/workspace"
)

// addRun inserts the new definitions in run, which the reply put between the
// twins of previous and next.
func (m *merger) addRun(run span, added []*definition, previous, next, parent *definition, old []*definition) error {
	have := lineSet(essence(m.file))
	isNew := func(line string) bool { return !have[strings.TrimSpace(line)] && !isBracket(line) }
	if loose := looseLines(m.block, added, run); slices.ContainsFunc(loose, isNew) {
		return refuse("it is not clear where this line goes in %s: %s\nSend the whole file, or a SEARCH/REPLACE block", m.path, strings.TrimSpace(loose[slices.IndexFunc(loose, isNew)]))
	}
	added = slices.DeleteFunc(slices.Clone(added), func(d *definition) bool { return m.isStrayTest(d, old) })
	if len(added) == 0 {
		return nil
	}
	first, body := added[0], m.withGroup(span{added[0].doc, added[len(added)-1].end}, run)
	anchor, after := m.anchorFor(first, previous, next, parent, old)
	if anchor == nil {
		m.patches = append(m.patches, patch{span{len(m.file), len(m.file)}, append([]string{""}, m.block[body.start:body.end]...)})
		return nil
	}
	lines := m.block[body.start:body.end]
	if body.start == first.doc {
		lines = m.fit(lines, first, m.file[anchor.start])
	}
	gap := make([]string, m.blankLinesBetween(anchor, first))
	if after {
		m.patches = append(m.patches, patch{span{anchor.end, anchor.end}, slices.Concat(gap, lines)})
	} else {
		m.patches = append(m.patches, patch{span{anchor.doc, anchor.doc}, slices.Concat(lines, gap)})
	}
	return nil
}

// withGroup widens body to the brackets of a new group, such as Go's "const (".
func (m *merger) withGroup(body, run span) span {
	opens := func(line string) bool { return isBracket(line) && strings.HasSuffix(line, "(") }
	closer := slices.Index(m.block[body.start:run.end], ")")
	if body.start > run.start && opens(m.block[body.start-1]) && closer >= 0 {
		body.start--
	}
	unclosed := false
	for _, line := range m.block[body.start:body.end] {
		unclosed = opens(line) || unclosed && line != ")"
	}
	if unclosed && body.end < run.end && m.block[body.end] == ")" {
		body.end++
	}
	return body
}

// anchorFor chooses the old definition beside which a new one belongs.
func (m *merger) anchorFor(d, previous, next, parent *definition, old []*definition) (anchor *definition, after bool) {
	switch {
	case previous != nil:
		anchor, after = previous, true
	case next != nil:
		anchor = next
	case m.focus != nil && parent == nil:
		anchor, after = m.focus, !d.isValue()
	case len(old) > 0:
		anchor, after = old[len(old)-1], true
	default:
		return nil, true
	}
	member := parent == nil && m.isMember(d) && !d.isValue()
	if member && len(anchor.members) > 0 {
		return anchor.members[len(anchor.members)-1], true
	}
	if parent == nil && !m.isMember(d) {
		for _, outer := range old {
			if outer.start <= anchor.start && anchor.end <= outer.end {
				return outer, after
			}
		}
	}
	return anchor, after
}

func (m *merger) blankLinesBetween(anchor, d *definition) int {
	switch {
	case anchor.isValue() && d.isValue():
		return 0
	case strings.HasSuffix(m.path, ".py") && indentOf(m.file[anchor.start]) == "":
		return 2
	}
	return 1
}

// isStrayTest spots a test that the reply repeats beside the code under test.
func (p *placer) isStrayTest(d *definition, old []*definition) bool {
	isTest := func(d *definition) bool {
		return strings.HasPrefix(d.Name, "test_") || strings.Contains(d.Signature, "*testing.T")
	}
	return isTest(d) && !workspace.IsTest(p.path) && !slices.ContainsFunc(flatten(old), isTest) && !p.task.Builds()
}

// isBracket matches a line that only opens or closes a group, as in Go's "const (".
func isBracket(line string) bool {
	return slices.Contains([]string{"const (", "var (", "type (", ")", "}", "};", "<?php"}, strings.TrimSpace(line))
}
