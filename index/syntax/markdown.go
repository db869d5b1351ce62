package syntax

import "bytes"

// addHeadings finds Markdown's headings, each with its section as its range.
// Reading lines is enough for that, and far quicker than the grammar.
func addHeadings(f *file) {
	var sections [7]int // by level: one more than the index of the open section
	var fence []byte    // what closes the code block or comment that we are in
	paragraph := -1     // where the paragraph that we are in starts
	add := func(level, start int, title []byte) {
		d := definition{name: oneLine(title), kind: "heading", span: span{start, len(f.src)}}
		d.signature = oneLine(firstLine(f.src[start:]))
		for l, section := range sections {
			if section > 0 && l < level {
				d.parent = f.found[section-1].name
			} else if section > 0 {
				f.found[section-1].end, sections[l] = start, 0
			}
		}
		if d.name != "" {
			f.found = append(f.found, d)
			sections[level] = len(f.found)
		}
	}
	for at := afterFrontMatter(f.src); at < len(f.src); at = lineEnd(f.src, at) + 1 {
		line := trimEnd(firstLine(f.src[at:]))
		text := bytes.TrimLeft(line, " \t")
		indented := len(line)-len(text) > 3 || hasPrefix(line, "\t")
		marks := leadingRun(text)
		inParagraph := paragraph
		paragraph = -1
		switch {
		case fence != nil:
			if closesFence(text, fence) {
				fence = nil
			}
		case len(text) == 0:
		case opensFence(text) != nil:
			fence = opensFence(text)
		case indented:
			paragraph = inParagraph
		case text[0] == '#' && marks <= 6 && (marks == len(text) || isSpace(text[marks])):
			add(marks, at, withoutClosingMarks(text[marks:]))
		case marks == len(text) && (text[0] == '=' || text[0] == '-'):
			if inParagraph >= 0 && !startsBlock(f.src[inParagraph:]) {
				add(1+bytes.IndexByte([]byte("=-"), text[0]), inParagraph, f.src[inParagraph:at])
			}
		case inParagraph >= 0 && !startsBlock(text):
			paragraph = inParagraph
		default:
			paragraph = at
		}
	}
}

func afterFrontMatter(src []byte) int {
	if string(trimEnd(firstLine(src))) == "---" {
		if end := bytes.Index(src, []byte("\n---")); end > 0 {
			return lineEnd(src, end+1) + 1
		}
	}
	return 0
}

// opensFence returns what will close the code block or comment that a line opens, or nil.
func opensFence(text []byte) []byte {
	if hasPrefix(text, "<!--") && !bytes.Contains(text, []byte("-->")) {
		return []byte("-->")
	}
	text = bytes.TrimLeft(text, "-*+.0123456789 ") // a list item may start with one
	n := leadingRun(text)
	if n >= 3 && (text[0] == '~' || text[0] == '`' && !bytes.Contains(text[n:], []byte("`"))) {
		return text[:n]
	}
	return nil
}

func closesFence(text, fence []byte) bool {
	if string(fence) == "-->" {
		return bytes.Contains(text, fence)
	}
	return bytes.HasPrefix(text, fence) && leadingRun(text) == len(text)
}

// startsBlock reports whether a line starts a list item, quotation, table or
// HTML, under which a row of dashes makes no heading.
func startsBlock(text []byte) bool {
	text = bytes.TrimLeft(text, " ")
	return hasPrefix(text, "- ") || hasPrefix(text, "* ") || bytes.ContainsAny(text[:1], ">|<")
}

func withoutClosingMarks(title []byte) []byte {
	if bare := bytes.TrimRight(title, "#"); endsWith(bare, " ") {
		return bare
	}
	return title
}

// leadingRun counts how often the first byte stands at the start.
func leadingRun(text []byte) int {
	n := 0
	for n < len(text) && text[n] == text[0] {
		n++
	}
	return n
}
