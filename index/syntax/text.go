package syntax

import (
	"bytes"
	"slices"
	"strings"
)

const (
	maxSignature = 200 // bytes
	// maxLookBack bounds searches for the start of a line, which on a
	// minified file would otherwise cost its length for every symbol.
	maxLookBack = 4096
)

// lineCounter turns offsets, asked for in rising order, into line numbers.
type lineCounter struct {
	src           []byte
	offset, lines int
}

func (c *lineCounter) at(offset int) int {
	c.lines += countLines(c.src[c.offset:offset])
	c.offset = offset
	return c.lines + 1
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

func lineStart(src []byte, offset int) int {
	from := max(0, offset-maxLookBack)
	return from + bytes.LastIndexByte(src[from:offset], '\n') + 1
}

// lineEnd returns the offset of the next line break, or the end of src.
func lineEnd(src []byte, offset int) int { return offset + len(firstLine(src[offset:])) }

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte{'\n'})
	return line
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' }

func trimEnd(text []byte) []byte {
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func endsWith(text []byte, suffix string) bool { return bytes.HasSuffix(text, []byte(suffix)) }

func hasWord(text []byte, words ...string) bool {
	for len(text) > 0 {
		word := lastWord(text)
		if len(word) > 0 && slices.Contains(words, string(word)) {
			return true
		}
		text = text[:len(text)-max(1, len(word))]
	}
	return false
}

func lastWord(text []byte) []byte {
	start := len(text)
	for start > 0 && isWord(text[start-1]) {
		start--
	}
	return text[start:]
}

func isWord(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '$' || c >= 0x80
}

func containsAny(src []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(src, []byte(part)) })
}

// commentLinesAbove counts the lines of comment directly above the one at offset.
func commentLinesAbove(src []byte, offset int, marker string) int {
	if marker == "" {
		return 0
	}
	own := lineStart(src, offset)
	top := own
	for top > 0 && src[top-1] == '\n' {
		above := lineStart(src, top-1)
		line := bytes.TrimSpace(src[above:top])
		if marker != "#" && bytes.HasSuffix(line, []byte("*/")) && !hasPrefix(line, marker) {
			above = lineStart(src, max(0, bytes.LastIndex(src[:top], []byte("/*"))))
			if !hasPrefix(bytes.TrimSpace(src[above:top]), "/*") {
				break
			}
		} else if !hasPrefix(line, marker) || hasPrefix(line, "#!") {
			break
		}
		top = above
	}
	return countLines(src[top:own])
}

// signature returns the head of a definition: from the line of its name, or
// the lines of plain modifiers and types above that, up to end.
func signature(src []byte, start, name, end int) string {
	from := lineStart(src, name)
	if from > start && hasPrefix(bytes.TrimSpace(src[from:name]), "}") { // C's typedef has the name last
		return oneLine(firstLine(src[start:])) + " … " + strings.TrimRight(oneLine(src[from:max(from, end)]), ";")
	}
	for from > start {
		above := lineStart(src, from-1)
		if bytes.ContainsAny(src[above:from], "@#()[]/;") {
			break
		}
		from = above
	}
	// Keywords just before the node ("type", "export const") help; other code does not.
	if from < start && bytes.ContainsAny(src[from:start], ";,(){}") {
		from = start
	}
	return strings.TrimRight(oneLine(src[from:max(from, end)]), " {:;,=")
}

// oneLine joins text into a line of at most maxSignature bytes and an ellipsis.
func oneLine(text []byte) string {
	var buffer [maxSignature + 1]byte
	line, gap := buffer[:0], false
	for _, c := range text {
		if isSpace(c) {
			gap = len(line) > 0
			continue
		}
		if len(line) >= maxSignature {
			return strings.ToValidUTF8(string(line), "") + "…"
		}
		if gap && line[len(line)-1] != '(' && c != ')' {
			line = append(line, ' ')
		} else if gap && line[len(line)-1] == ',' {
			line = line[:len(line)-1]
		}
		line, gap = append(line, c), false
	}
	return string(line)
}

// blanked returns src with spaces in place of some parts, and the same lines.
func blanked(src []byte, parts ...span) []byte {
	if len(parts) == 0 {
		return src
	}
	code := bytes.Clone(src)
	for _, part := range parts {
		for i := part.start; i < part.end; i++ {
			if code[i] != '\n' {
				code[i] = ' '
			}
		}
	}
	return code
}
