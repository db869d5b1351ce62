package coder

import (
	"slices"
	"strings"

	"darn/index/syntax"
)

// patch replaces a span of the file.
type patch struct {
	span
	lines []string
}

// merger puts a block's definitions in place of their namesakes, adds the new
// ones beside them, and leaves the rest of the file alone.
type merger struct {
	*placer
	file, block []string
	focus       *definition // the definition that was asked for, if any
	patches     []patch
}

func (p *placer) merge(file []string, old []*definition, block []string, fresh []*definition) ([]string, error) {
	m := merger{placer: p, file: file, block: withoutImports(block)}
	if p.path == p.target.Path {
		m.focus = find(old, p.target.Symbol, p.target.Line)
	}
	if err := m.mergeLevel(nil, old, fresh, span{0, len(block)}); err != nil {
		return nil, err
	}
	slices.SortStableFunc(m.patches, func(a, b patch) int { return 2*(a.start-b.start) + min(a.end-a.start, 1) - min(b.end-b.start, 1) })
	var out []string
	done := 0
	for _, s := range m.patches {
		if s.start < done {
			return nil, refuse("the reply defines the same thing twice for %s. Send each definition once", p.path)
		}
		out, done = append(append(out, file[done:s.start]...), s.lines...), s.end
	}
	return p.withImports(append(out, file[done:]...), importsIn(block)), nil
}

// mergeLevel merges the fresh definitions in within into the members of
// parent, which is nil at the top of the file.
func (m *merger) mergeLevel(parent *definition, old, fresh []*definition, within span) error {
	var previous *definition
	var added []*definition
	from := within.start
	for _, d := range fresh {
		twin, err := m.twinOf(d, parent, old, fresh)
		if err != nil {
			return err
		}
		if twin == nil {
			added = append(added, d)
			continue
		}
		if err := m.addRun(span{from, max(from, d.doc)}, added, previous, twin, parent, old); err != nil {
			return err
		}
		if err := m.replace(twin, d); err != nil {
			return err
		}
		previous, added, from = twin, nil, d.end
	}
	return m.addRun(span{from, max(from, within.end)}, added, previous, nil, parent, old)
}

// twinOf finds the old definition that d stands for, or nil if d is new.
func (m *merger) twinOf(d, parent *definition, old, fresh []*definition) (*definition, error) {
	pool := old
	if parent == nil {
		pool = flatten(old) // a method may come without its class
	}
	twins := slices.DeleteFunc(slices.Clone(pool), func(o *definition) bool {
		return o.Name != d.Name || parent == nil && d.Parent != "" && o.Parent != d.Parent || !m.sameLevel(o, d, old)
	})
	if len(twins) == 0 {
		return m.renamed(d, pool, fresh), nil
	}
	for _, prefer := range []func(*definition) bool{
		func(o *definition) bool { return (o.Kind == "prototype") == (d.Kind == "prototype") },
		func(o *definition) bool {
			return squeeze(m.file[o.start]+o.Signature) == squeeze(m.block[d.start]+d.Signature)
		},
		func(o *definition) bool { return o == m.focus },
		func(o *definition) bool { return m.focus != nil && o.Parent == m.focus.Parent },
	} {
		if better := slices.DeleteFunc(slices.Clone(twins), func(o *definition) bool { return !prefer(o) }); len(better) > 0 {
			twins = better
		}
	}
	if len(twins) > 1 {
		return nil, refuse("%s defines %s %d times, and it is not clear which one is meant. Use a SEARCH/REPLACE block", m.path, d.Name, len(twins))
	}
	return twins[0], nil
}

// sameLevel keeps a new function from replacing a method that shares its name.
func (m *merger) sameLevel(o, d *definition, old []*definition) bool {
	if o == m.focus || o.Parent == d.Parent || d.Parent != "" {
		return true
	}
	return !slices.Contains(old, o) && (m.isMember(d) || squeeze(o.Signature) == squeeze(d.Signature))
}

// isMember reports whether d, though it stands alone, is written as a member.
func (m *merger) isMember(d *definition) bool {
	return indentOf(m.block[d.start]) != "" || d.Kind == "method" && d.Parent == "" ||
		strings.Contains(d.Signature, "(self") || strings.Contains(d.Signature, "(cls") || strings.Contains(d.Signature, "(&self") || strings.Contains(d.Signature, "(&mut self")
}

// renamed finds the definition that the task asks to be given d's name.
func (m *merger) renamed(d *definition, pool, fresh []*definition) *definition {
	if !m.task.Says("renam* replac*") || !m.task.Names(d.Name) {
		return nil
	}
	gone := slices.DeleteFunc(slices.Clone(pool), func(o *definition) bool {
		return !m.task.Names(o.Name) || o.isValue() != d.isValue() || (len(o.members) > 0) != (len(d.members) > 0) || find(fresh, o.Name, 0) != nil
	})
	if slices.Contains(gone, m.focus) {
		return m.focus
	}
	if len(gone) == 1 {
		return gone[0]
	}
	return nil
}

// replace swaps one definition, or only those of its members that were sent.
func (m *merger) replace(old, fresh *definition) error {
	inner := func(d *definition) span { return span{d.start + 1, d.end} }
	if len(old.members) > 0 && (!m.keepsAll(old.members, fresh.members, m.file, m.block) ||
		!m.keepsLoose(looseLines(m.file, old.members, inner(old)), looseLines(m.block, fresh.members, inner(fresh)))) {
		m.note("kept the members of %s that the reply left out", old.Name)
		if old.Name != fresh.Name {
			return refuse("the reply renames %s but leaves out some of its members. Use a SEARCH/REPLACE block", old.Name)
		}
		return m.mergeLevel(old, old.members, fresh.members, fresh.span)
	}
	at, from := old.span, fresh.start
	doc := fresh.doc
	if old.doc < old.start && doc == fresh.start { // a reply's first comment is no file header, so a line goes before it
		doc = syntax.Symbol{StartLine: doc + 2, DocLine: doc + 2}.FirstDocLine(append([]string{""}, m.block...)) - 2
	}
	if doc < fresh.start {
		at.start, from = old.doc, doc
	}
	lines := m.fit(m.block[from:fresh.end], fresh, m.file[old.start])
	if m.lostFirstIndent(old, fresh) {
		lines = slices.Clone(m.block[from:fresh.end])
		lines[0] = indentOf(m.file[old.start]) + lines[0]
	}
	if kept := m.forgottenDecorators(old, fresh); len(kept) > 0 {
		lines = slices.Insert(slices.Clone(lines), fresh.start-from, kept...)
	}
	m.patches = append(m.patches, patch{at, lines})
	return nil
}

// lostFirstIndent spots a member that is indented as in the file, apart from
// the block's first line.
func (m *merger) lostFirstIndent(old, fresh *definition) bool {
	margin, rest := indentOf(m.file[old.start]), m.block[fresh.doc+1:fresh.end]
	body := margin + indentUnit(m.file)
	return margin != "" && indentOf(m.block[fresh.doc]) == "" && firstText(rest) < len(rest) && indentOf(rest[firstText(rest)]) == body &&
		indentUnit(append([]string{margin}, rest...)) != body && !slices.ContainsFunc(rest, func(line string) bool { return !isBlank(line) && !strings.HasPrefix(line, margin) })
}

// forgottenDecorators are those of old, when fresh has none and the task does not ask for that.
func (m *merger) forgottenDecorators(old, fresh *definition) []string {
	decorates := func(line string) bool { return hasAnyPrefix(strings.TrimSpace(line), "@", "#[") }
	lines := m.file[old.start:old.end]
	header := slices.IndexFunc(lines, func(line string) bool { return !decorates(line) && slices.Contains(words([]string{line}), old.Name) })
	if !decorates(lines[0]) || decorates(m.block[fresh.start]) || header < 0 ||
		m.task.Says("decorat* annotation*") || m.task.Reshapes() && slices.ContainsFunc(words(lines[:header]), m.task.Names) {
		return nil
	}
	return lines[:header]
}

func (m *merger) fit(lines []string, d *definition, like string) []string {
	return marginBetween(m.block, m.block[d.start], m.file, like).apply(lines, m.file)
}
