package coder

import "strings"

// Replace drafts one search and replacement, matched and mended as in a
// model's reply. An empty search adds to the file, or creates it.
func (d *Draft) Replace(path, search, replacement string) (notes []string, err error) {
	before, err := d.load(path)
	if err != nil {
		return nil, err
	}
	p := placer{path: path, target: Target{Path: path}, notes: &notes}
	change := edit{isReplacement: true, search: splitLines(withLF(search)), replace: splitLines(withLF(replacement))}
	after, err := p.change(before, []edit{change}, Answer{})
	if err != nil {
		return nil, err
	}
	return notes, d.store(path, before, after)
}

// Write drafts a file's whole text as it is given, unless it leaves code out.
func (d *Draft) Write(path, text string) error {
	before, err := d.load(path)
	if err != nil {
		return err
	}
	text = withLF(text)
	if line := placeholder(splitLines(before.text), splitLines(text), isProse(path)); line != "" {
		return refusePlaceholder(line)
	}
	return d.store(path, before, entry{base: before.base, text: text, present: true})
}

func (d *Draft) store(path string, before, after entry) error {
	if after == before {
		return ErrUnchanged
	}
	d.entries[path] = after
	return nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
