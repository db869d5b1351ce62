package coder

import (
	"slices"
	"strings"

	"darn/internal/intent"
)

// placeBlock puts a fenced block into an existing file: as the whole file if
// it is one, else definition by definition, else by its first and last lines.
func (p *placer) placeBlock(file, block []string) ([]string, error) {
	old := p.outline(file)
	block = p.withoutExample(trimBlank(block), file)
	if len(block) == 0 {
		return nil, refuse("the code block for %s is empty", p.path)
	}
	fresh := p.outlineReply(block)
	// The one definition that was asked for is not the whole file, even if it is the only one.
	asAsked := p.target.Symbol != "" && len(fresh) == 1 && len(looseLines(withoutImports(block), fresh, span{0, len(block)})) == 0 && !hasPreamble(block)
	isScript := func(lines []string, definitions []*definition) bool {
		return len(looseLines(withoutImports(lines), definitions, span{0, len(lines)})) > 0
	}
	switch {
	case p.target.Symbol == "" && !slices.ContainsFunc(old, func(d *definition) bool { return !d.isValue() }) &&
		isScript(file, old) && isScript(block, fresh) && len(essence(block)) >= len(essence(file)) && p.isWholeText(file, block):
		return p.replaceFile(file, block), nil
	case len(old) > 0 && len(fresh) > 0 && !asAsked && p.isWholeFile(file, old, block, fresh):
		return p.replaceFile(file, block), nil
	case len(fresh) > 0 && (len(old) > 0 || !p.isWholeText(file, block)):
		return p.merge(file, old, block, fresh)
	case len(old) > 0 && len(essence(withoutImports(block))) == 0:
		return p.withImports(file, importsIn(block)), nil
	case p.isWholeText(file, block) && !slices.ContainsFunc(old, func(d *definition) bool { return !p.mayDrop(d, old, fresh) && !slices.Contains(words(block), d.Name) }):
		return p.replaceFile(file, block), nil
	}
	return p.placeFragment(file, block)
}

// isWholeFile reports whether the block has all that the file has, apart from
// what the task asks to take out.
func (p *placer) isWholeFile(file []string, old []*definition, block []string, fresh []*definition) bool {
	if indentOf(block[0]) != indentOf(file[firstText(file)]) || !p.keepsAll(old, fresh, file, block) {
		return false
	}
	if hasPreamble(file) && !hasPreamble(block) && (!p.task.Removes() || !p.task.Says("import*")) {
		return false
	}
	file, block = withoutImports(file), withoutImports(block)
	return p.keepsLoose(looseLines(file, old, span{0, len(file)}), looseLines(block, fresh, span{0, len(block)}))
}

func (p *placer) keepsLoose(old, fresh []string) bool {
	return 3*len(fresh) >= 2*len(old) || p.task.Removes() && p.target.Symbol == ""
}

// keepsAll reports whether fresh has every old definition, members included.
func (p *placer) keepsAll(old, fresh []*definition, file, block []string) bool {
	for _, d := range old {
		twins := slices.DeleteFunc(slices.Clone(fresh), func(f *definition) bool { return f.Qualified() != d.Qualified() })
		namesakes := slices.DeleteFunc(slices.Clone(old), func(o *definition) bool { return o.Qualified() != d.Qualified() })
		switch {
		case len(twins) < len(namesakes):
			if !p.mayDrop(d, old, fresh) && (!lostLastUse(d, file, block) || 2*len(fresh) < len(old)) {
				return false
			}
		case !p.keepsAll(d.members, twins[slices.Index(namesakes, d)].members, file, block):
			return false
		}
	}
	return true
}

// mayDrop reports whether the task asks for d to go or to change its name.
// Otherwise a definition that a reply leaves out is one that it did not touch.
func (p *placer) mayDrop(d *definition, old, fresh []*definition) bool {
	if !p.task.Reshapes() {
		return false
	}
	missing := slices.DeleteFunc(slices.Clone(old), func(o *definition) bool {
		return slices.ContainsFunc(fresh, func(f *definition) bool { return f.Name == o.Name })
	})
	if slices.ContainsFunc(missing, func(o *definition) bool { return p.task.Names(o.Name) }) {
		return p.task.Names(d.Name)
	}
	// "Remove the deprecated functions" names none.
	return p.task.Removes() && p.target.Symbol == "" && p.task.Says("function* method* class* constant* type* helper* code") && 2*len(missing) <= len(old)
}

// lostLastUse reports whether d is a private helper that the block stopped using.
func lostLastUse(d *definition, file, block []string) bool {
	private := strings.HasPrefix(d.Name, "_") && !strings.HasSuffix(d.Name, "__") || len(packageLines(block)) > 0 && strings.ToLower(d.Name[:1]) == d.Name[:1]
	usedBefore := slices.Contains(words(slices.Concat(file[:d.doc], file[d.end:])), d.Name)
	return private && usedBefore && !slices.Contains(words(block), d.Name)
}

// isWholeText is isWholeFile for text without definitions, where a block that
// is shorter than the file is most often only the part that changed.
func (p *placer) isWholeText(file, block []string) bool {
	old, fresh := essence(file), essence(block)
	kept, have := 0, lineSet(fresh)
	for _, line := range old {
		if have[line] {
			kept++
		}
	}
	switch {
	case len(old) == 0 || p.target.Create || p.task.Says("rewrit* translat* overwrit*") && 2*len(fresh) >= len(old):
		return true
	case len(fresh) >= len(old):
		appends := p.task.Says("append*") || p.task.Says("add*") && p.task.Says("line* entry entries section* item* paragraph* end")
		return 3*kept >= len(old) || sharesWords(old, fresh) || len(old) <= 2 && !appends
	case p.task.Reshapes():
		return 2*kept >= len(old) || kept == len(fresh) && len(old) <= 5
	}
	return have[old[0]] && have[old[len(old)-1]] && 3*len(fresh) >= 2*len(old)
}

// sharesWords reports whether fresh has most of old's words, in any case.
func sharesWords(old, fresh []string) bool {
	lower := func(lines []string) []string { return intent.Identifiers(strings.ToLower(joinLines(lines))) }
	all, have := lower(old), lineSet(lower(fresh))
	total := len(all)
	return 4*len(slices.DeleteFunc(all, func(word string) bool { return have[word] })) < total
}

func (p *placer) replaceFile(file, block []string) []string {
	if firstText(file) == len(file) {
		return block
	}
	first, last := firstText(file), firstText(file)+len(trimBlank(file))
	if !isProse(p.path) && !p.task.Says("indent* tab tabs spaces format*") {
		block = marginBetween(block, "", file, "").apply(block, file)
	}
	return slices.Concat(file[:first], block, file[last:])
}

// placeFragment accepts a run of lines whose ends each occur once in the file.
func (p *placer) placeFragment(file, block []string) ([]string, error) {
	first, last := findLoosely(file, block[:1]), findLoosely(file, block[len(block)-1:])
	if len(block) > 2 && len(first) == 1 && len(last) == 1 {
		if from, to := first[0].start, last[0].end; to > from+1 && to-from <= len(block)+1 {
			p.note("placed a fragment in %s by its first and last lines", p.path)
			return slices.Concat(file[:from], marginBetween(block, block[0], file, file[from]).apply(block, file), file[to:]), nil
		}
	}
	return nil, refuse("the code block is only a part of %s, and it is not clear where it goes. Send whole definitions, or a SEARCH/REPLACE block", p.path)
}

// withoutExample drops the usage example that small models append to code.
func (p *placer) withoutExample(block, file []string) []string {
	if len(block) == 0 || p.target.Symbol == "" || p.task.Says("print* main __main__ example* log* output*") {
		return block
	}
	end := 0
	known := p.outline(file)
	for _, d := range p.outlineReply(block) {
		if !d.isValue() && !p.isStrayTest(d, known) || find(known, d.Name, 0) != nil {
			end = d.end
		}
	}
	tail, have := essence(block[end:]), lineSet(essence(file))
	isExample := slices.ContainsFunc(tail, func(line string) bool {
		return hasAnyPrefix(line, "print(", "assert ", "console.log(", "console.assert(", "if __name__", "def test_")
	})
	if end == 0 || !isExample || slices.ContainsFunc(tail, func(line string) bool { return have[line] && len(line) > 3 }) {
		return block
	}
	p.note("left out the usage example after the code for %s", p.path)
	return block[:end]
}
