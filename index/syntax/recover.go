package syntax

import (
	"bytes"

	sitter "github.com/smacker/go-tree-sitter"
)

// recoverFrom looks for what an error cost the rest of a file. A grammar that
// cannot read one definition may lose those after it, or take them for its
// body, so each paragraph of a broken node is parsed again on its own.
func (w *walker) recoverFrom(root *sitter.Node) {
	known := map[int]bool{}
	for _, d := range w.found {
		known[d.nameAt] = true
	}
	var broken []span
	for _, node := range children(root) {
		if root.IsError() || node.HasError() {
			broken = append(broken, span{int(node.StartByte()), int(node.EndByte())})
		}
	}
	text := w.excerpt.text
	for start := 0; start < len(text) && len(broken) > 0; {
		end := endOfParagraph(text, start)
		if broken[0].start < end && end-start < len(text) {
			w.recoverParagraph(span{start, end}, known)
		}
		for len(broken) > 0 && broken[0].end <= end {
			broken = broken[1:]
		}
		start = end
	}
}

func (w *walker) recoverParagraph(paragraph span, known map[int]bool) {
	tree, err := parse(w.path, w.lang, w.excerpt.text[paragraph.start:paragraph.end], w.deadline)
	if err != nil {
		return
	}
	defer tree.Close()
	if tree.Root().HasError() {
		return
	}
	alone := &walker{file: &file{lang: w.lang, src: w.src}, excerpt: w.excerpt, query: w.query, base: paragraph.start}
	alone.visitChildren(tree.Root(), scope{})
	w.missed = w.missed || alone.missed
	for _, d := range alone.found {
		if !known[d.nameAt] {
			w.found = append(w.found, d)
		}
	}
}

// endOfBroken returns where a function with an error in it ends. The grammar may
// have run on into the next; a lone brace in line with the head is the better guide.
func (w *walker) endOfBroken(node *sitter.Node, d definition) int {
	line := w.src[lineStart(w.src, d.start):]
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	start := w.base + int(node.StartByte())
	before, after, found := bytes.Cut(w.excerpt.text[start:w.base+int(node.EndByte())], []byte("\n"+string(indent)+"}"))
	if !found || len(trimEnd(firstLine(after))) > 0 {
		return d.end
	}
	return w.excerpt.offset(start+len(before)+len(indent)+1) + 1
}

// endOfParagraph returns the start of the next line that begins at the margin after an empty one.
func endOfParagraph(text []byte, at int) int {
	for afterEmpty := false; at < len(text); at = lineEnd(text, at) + 1 {
		if afterEmpty && !isSpace(text[at]) && text[at] != '}' {
			return at
		}
		afterEmpty = len(trimEnd(firstLine(text[at:]))) == 0
	}
	return len(text)
}
