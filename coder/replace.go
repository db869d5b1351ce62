package coder

import (
	"slices"
	"strconv"
	"strings"

	"darn/internal/prompt"
)

// replace applies one search/replace block or hunk. It matches whole lines
// exactly, then loosely, then part of a line; an ambiguous match is refused.
func (p *placer) replace(file []string, e edit) ([]string, error) {
	if len(essence(e.search)) == 0 {
		return p.insert(file, e)
	}
	search, replacement := e.search, e.replace
	spans := findLines(file, search, func(a, b string) bool { return a == b })
	loose := len(spans) == 0
	if loose {
		search, replacement = trimBlank(search), trimBlank(replacement)
		spans = findLoosely(file, search)
	}
	if at := slices.IndexFunc(spans, func(s span) bool { return s.start+1 == e.line }); at >= 0 {
		spans = spans[at : at+1]
	}
	switch len(spans) {
	case 0:
		if p.drafted && len(replacement) > 0 && len(findLoosely(file, replacement)) == 1 {
			return file, nil // the block was sent before, and is in place
		}
		return p.replaceWithinLines(file, search, replacement)
	case 1:
	default:
		starts := make([]int, len(spans))
		for i, s := range spans {
			starts[i] = s.start + 1
		}
		return nil, p.ambiguous(starts)
	}
	found := spans[0]
	if loose {
		p.note("matched the search text in %s apart from white space", p.path)
		replacement = fitTo(replacement, search, file[found.start:found.end], file)
	} else if unit := indentUnit(file); unit != "" && !strings.Contains(joinLines(file), "\n"+swapIndent(unit)) {
		replacement = convertIndent(replacement, search, unit, file)
	}
	return slices.Concat(file[:found.start], replacement, file[found.end:]), nil
}

// span is a half-open range of lines, counted from 0.
type span struct{ start, end int }

func findLines(file, search []string, equal func(a, b string) bool) []span {
	var spans []span
	for i := 0; i+len(search) <= len(file); i++ {
		if slices.EqualFunc(file[i:i+len(search)], search, equal) {
			spans = append(spans, span{i, i + len(search)})
		}
	}
	return spans
}

// findLoosely ignores blank lines and the amount of white space.
func findLoosely(file, search []string) []span {
	var text, want []string
	var numbers []int
	for i, line := range file {
		if !isBlank(line) {
			text, numbers = append(text, squeeze(line)), append(numbers, i)
		}
	}
	for _, line := range essence(search) {
		want = append(want, squeeze(line))
	}
	spans := findLines(text, want, func(a, b string) bool { return a == b })
	for i, s := range spans {
		spans[i] = span{numbers[s.start], numbers[s.end-1] + 1}
	}
	return spans
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), " ") }

// fitTo indents a replacement like the lines that its search text matched.
// Lines that it only repeats keep the file's own white space.
func fitTo(replacement, search, matched, file []string) []string {
	m := marginBetween(slices.Concat(search, replacement), search[0], file, matched[0])
	if len(search) == 1 && len(replacement) > 0 && indentOf(search[0]) == "" {
		m.from = indentOf(replacement[0])
	}
	fitted := slices.Clone(m.apply(replacement, file))
	for i, line := range fitted {
		if at := slices.IndexFunc(matched, func(old string) bool { return indentOf(old) == indentOf(line) && squeeze(old) == squeeze(line) }); at >= 0 &&
			slices.ContainsFunc(search, func(s string) bool { return strings.TrimSpace(s) == strings.TrimSpace(line) }) {
			fitted[i] = matched[at]
		}
	}
	return fitted
}

// swapIndent is the kind of indentation that a file with this unit does not use.
func swapIndent(unit string) string {
	if unit == "\t" {
		return "  "
	}
	return "\t"
}

// convertIndent mends new lines that are indented with spaces in a file of
// tabs, or the reverse, unless changing the indentation is the edit itself.
func convertIndent(replacement, search []string, unit string, file []string) []string {
	if slices.Equal(essence(replacement), essence(search)) {
		return replacement
	}
	m := margin{fromUnit: "\t", toUnit: unit}
	if unit == "\t" {
		m.fromUnit = "    "
	}
	converted := m.apply(replacement, file)
	out := slices.Clone(replacement)
	for i, line := range replacement {
		if strings.HasPrefix(line, m.fromUnit) {
			out[i] = converted[i]
		}
	}
	return out
}

// replaceWithinLines matches text that starts or ends inside a line, though
// never inside a word: "n = 1" must not change "len = 10".
func (p *placer) replaceWithinLines(file, search, replacement []string) ([]string, error) {
	text, want := joinLines(file), strings.TrimSpace(joinLines(search))
	var offsets, lines []int
	for from := 0; ; {
		at := strings.Index(text[from:], want)
		if at < 0 {
			break
		}
		at, from = from+at, from+at+1
		if !joinsWord(text, at) && !joinsWord(text, at+len(want)) {
			offsets, lines = append(offsets, at), append(lines, 1+strings.Count(text[:at], "\n"))
		}
	}
	switch len(offsets) {
	case 0:
		return nil, refuse("this search text is not in %s:\n%sThe nearest lines there are:\n%s", p.path, quote(search), quote(nearest(file, search)))
	case 1:
		return splitLines(text[:offsets[0]] + strings.TrimSpace(joinLines(replacement)) + text[offsets[0]+len(want):]), nil
	}
	return nil, p.ambiguous(lines)
}

func joinsWord(text string, at int) bool {
	inWord := func(b byte) bool {
		return b == '_' || b >= 0x80 || b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9'
	}
	return at > 0 && at < len(text) && inWord(text[at-1]) && inWord(text[at])
}

// insert places a replacement that searches for nothing.
func (p *placer) insert(file []string, e edit) ([]string, error) {
	switch {
	case len(file) == 0:
		return e.replace, nil
	case e.line > 0 && e.line <= len(file):
		return slices.Concat(file[:e.line], e.replace, file[e.line:]), nil
	case len(p.outline(e.replace)) > 0 || len(e.replace) > 0 && e.replace[0] == file[0]: // definitions, or the file again
		return p.placeBlock(file, e.replace)
	}
	return slices.Concat(file, e.replace), nil
}

func (p *placer) ambiguous(lines []int) error {
	const shown = 10
	numbers := make([]string, min(shown, len(lines)))
	for i := range numbers {
		numbers[i] = strconv.Itoa(lines[i])
	}
	return refuse("the search text occurs %d times in %s, at lines %s. Include more of the lines around it", len(lines), p.path, strings.Join(numbers, ", "))
}

// nearest returns the stretch of the file that shares most words with search.
func nearest(file, search []string) []string {
	want := lineSet(words(search))
	size := min(len(file), len(search)+2)
	scores := make([]int, len(file))
	best, bestScore, score := 0, -1, 0
	for i, line := range file {
		for word := range lineSet(words([]string{line})) {
			if want[word] {
				scores[i]++
			}
		}
		if score += scores[i]; i >= size {
			score -= scores[i-size]
		}
		if i >= size-1 && score > bestScore {
			best, bestScore = i-size+1, score
		}
	}
	return file[best : best+size]
}

func quote(lines []string) string {
	const shown = 20
	return prompt.Fence("", joinLines(lines[:min(shown, len(lines))])) + "\n"
}
