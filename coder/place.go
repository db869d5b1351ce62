package coder

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"darn/internal/intent"
	"darn/internal/prompt"
	"darn/validate"
)

// Placement says what an answer did to the draft.
type Placement struct {
	Paths []string // the files that it changed
	Notes []string // each correction that was needed
}

// placer places edits in one file.
type placer struct {
	path    string
	target  Target
	task    intent.Task
	notes   *[]string
	drafted bool // an earlier reply has changed the file
}

func (p *placer) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(*p.notes, note) {
		*p.notes = append(*p.notes, note)
	}
}

// Place adds all of an answer's edits to the draft, or none with a Refusal.
func (d *Draft) Place(brief prompt.Brief, answer Answer) (Placement, error) {
	var placed Placement
	p := placer{target: answer.Target, task: intent.Read(brief.Task + "\n" + answer.Detail), notes: &placed.Notes}
	byFile, err := d.editsByFile(&p, answer)
	if err != nil {
		return placed, err
	}
	changed := map[string]entry{}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		before, err := d.load(file)
		if err != nil {
			return placed, err
		}
		p.path, p.target = file, answer.Target
		p.drafted = before.base != nil && before.text != before.base.Text
		if file != answer.Path {
			p.target = Target{Path: file}
		}
		after, err := p.change(before, byFile[file], answer)
		if err != nil {
			return placed, err
		}
		if after != before {
			changed[file], placed.Paths = after, append(placed.Paths, file)
		}
	}
	if len(changed) == 0 {
		return placed, ErrUnchanged
	}
	maps.Copy(d.entries, changed)
	return placed, nil
}

// ErrUnchanged is the refusal of a reply that only repeats the code.
var ErrUnchanged = &Refusal{Reason: "the reply is the same as the code that is there, so it changes nothing"}

func (p *placer) change(e entry, edits []edit, answer Answer) (entry, error) {
	if slices.ContainsFunc(edits, func(e edit) bool { return e.deletes }) {
		if !p.task.Reshapes() {
			return e, refuse("the reply deletes %s, which the task does not ask for", p.path)
		}
		return entry{base: e.base}, nil
	}
	var lines []string
	var err error
	if answer.Hide && p.path == answer.Path {
		lines, err = p.placeHidden(splitLines(e.text), answer)
	} else {
		lines, err = p.placeAll(splitLines(e.text), edits)
	}
	if err != nil || e.present && slices.Equal(lines, splitLines(e.text)) {
		return e, err
	}
	if hasMarker(lines) && !hasMarker(splitLines(e.text)) {
		return e, refuse("the edit would leave a SEARCH or REPLACE marker in %s", p.path)
	}
	return entry{base: e.base, text: p.mend(e.text, joinLines(lines)), present: true}, nil
}

// placeAll applies edits to one file, in order.
func (p *placer) placeAll(file []string, edits []edit) ([]string, error) {
	original := file
	for _, e := range p.withoutAsides(file, edits) {
		if line := placeholder(original, slices.Concat(e.block, e.replace), isProse(p.path)); line != "" {
			return nil, refusePlaceholder(line)
		}
		var err error
		switch {
		case e.isReplacement:
			if e.line > 0 {
				e.line += len(file) - len(original)
			}
			file, err = p.replace(file, e)
		case len(essence(file)) == 0:
			file = trimBlank(e.block)
		default:
			file, err = p.placeBlock(file, e.block)
		}
		if err != nil {
			return nil, err
		}
	}
	return file, nil
}

// withoutAsides drops the blocks that quote the old code or show how to use the new.
func (p *placer) withoutAsides(file []string, edits []edit) []edit {
	if len(edits) < 2 {
		return edits
	}
	old, blocks := p.outline(file), 0
	hasReplacement := slices.ContainsFunc(edits, func(e edit) bool { return e.isReplacement })
	kept := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool {
		if e.isReplacement {
			return false
		}
		block := trimBlank(e.block)
		if len(block) == 0 || len(findLoosely(file, block)) > 0 || hasReplacement && e.path == "" {
			return true
		}
		blocks++
		defines := slices.ContainsFunc(p.outlineReply(block), func(d *definition) bool {
			return !d.isValue() && !p.isStrayTest(d, old) || find(old, d.Name, 0) != nil
		})
		onlyImports := len(essence(withoutImports(block))) == 0
		return !defines && !onlyImports && e.path == "" && (blocks > 1 || len(old) > 0)
	})
	if len(kept) == 0 {
		return edits[:1]
	}
	return kept
}

// editsByFile reads the answer and decides which file each edit is for.
func (d *Draft) editsByFile(p *placer, answer Answer) (map[string][]edit, error) {
	if answer.Hide {
		return map[string][]edit{answer.Path: nil}, nil
	}
	edits, err := readReply(answer.whole(), isProse(answer.Path))
	if err != nil {
		return nil, err
	}
	byFile := map[string][]edit{}
	for _, e := range edits {
		e = d.withPathComment(e, answer.Path)
		isOutput := slices.Contains([]string{"text", "plaintext", "txt"}, e.language) && len(edits) == 1
		if e.path == "" && !suits(e.language, answer.Path) && !isOutput {
			continue
		}
		file, err := d.fileFor(p, e)
		if err != nil {
			return nil, err
		}
		if e.path != "" && !suits(e.language, file) && len(edits) > 1 {
			continue // "Run calculator.py:" heads a command, not the file
		}
		byFile[file] = append(byFile[file], e)
	}
	if len(byFile) == 0 {
		return nil, refuse("the reply holds no edit. Send the code in a fenced code block")
	}
	return byFile, nil
}

// withPathComment reads a first line such as "# pkg/a.py" as the block's name.
func (d *Draft) withPathComment(e edit, target string) edit {
	if len(e.block) == 0 || !isComment(e.block[0]) && !looksLikePath(e.block[0]) {
		return e
	}
	named := pathInProse(strings.Trim(e.block[0], "/*#<!-> "))
	if named == "" || path.Base(named) != path.Base(target) && (!isComment(e.block[0]) || len(validate.ResolvePath(named, d.paths)) == 0) {
		return e
	}
	if e.path == "" {
		e.path = named
	}
	for _, file := range append(validate.ResolvePath(e.path, d.paths), target) {
		if text, _ := d.Text(file); strings.HasPrefix(text, e.block[0]+"\n") { // an unreadable file is refused later
			return e
		}
	}
	e.block = e.block[1:]
	return e
}

// fileFor corrects a doubled, shortened or invented path where only one file
// can be meant.
func (d *Draft) fileFor(p *placer, e edit) (string, error) {
	if e.path == "" {
		return p.target.Path, nil
	}
	named, err := d.files.Clean(e.path)
	if err != nil {
		return "", refuse("%v", err)
	}
	found, err := d.load(named)
	if err != nil || found.present || named == p.target.Path {
		return named, err
	}
	candidates := validate.ResolvePath(named, d.paths)
	if p.target.Create && path.Base(named) == path.Base(p.target.Path) {
		candidates = []string{p.target.Path}
	}
	switch {
	case len(candidates) > 1:
		return "", refuse("there is no %s; it could mean any of %s. Name the file in full", named, strings.Join(candidates[:min(5, len(candidates))], ", "))
	case len(candidates) == 1 && d.isEditOf(candidates[0], e, p.target):
		p.note("corrected the path %s to %s", e.path, candidates[0])
		return candidates[0], nil
	case d.isEditOf(p.target.Path, e, Target{}) && path.Ext(named) == path.Ext(p.target.Path) && !p.task.NamesFile(named):
		p.note("corrected the path %s to %s", e.path, p.target.Path)
		return p.target.Path, nil
	case len(essence(e.search)) > 0 || e.deletes:
		return "", refuse("there is no file %s", named)
	}
	return named, nil
}

// isEditOf tells an edit of file from a new file with a similar name.
func (d *Draft) isEditOf(file string, e edit, target Target) bool {
	if file == target.Path || e.deletes {
		return true
	}
	text, _ := d.Text(file) // an unreadable file matches nothing
	lines, p := splitLines(text), placer{path: file}
	if len(essence(e.search)) > 0 {
		return len(findLoosely(lines, e.search)) > 0
	}
	block, old := trimBlank(slices.Concat(e.block, e.replace)), p.outline(lines)
	return len(block) > 0 && slices.ContainsFunc(p.outlineReply(block), func(d *definition) bool { return find(old, d.Qualified(), 0) != nil })
}
