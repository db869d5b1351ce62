package llm

import (
	"encoding/json"
	"strings"
)

type tagPair struct{ open, close string }

var reasoningTags = []tagPair{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}}

// splitReasoning parts a reply into the reasoning at its start and the answer. The
// opening tag may be missing, as some templates put it in the prompt. A tag inside code
// is code.
func splitReasoning(text string) (reasoning, answer string) {
	if tag, ok := openingTag(text); ok {
		_, rest, _ := strings.Cut(text, tag.open)
		end := closingTag(rest, tag.close)
		if end < 0 {
			end = strings.Index(rest, tag.close)
		}
		if end < 0 {
			return rest, ""
		}
		return rest[:end], trimBlankLines(rest[end+len(tag.close):])
	}
	for _, tag := range reasoningTags {
		if end := closingTag(text, tag.close); end >= 0 && !json.Valid([]byte(text)) {
			return text[:end], trimBlankLines(text[end+len(tag.close):])
		}
	}
	return "", text
}

func openingTag(text string) (tagPair, bool) {
	for _, tag := range reasoningTags {
		if strings.HasPrefix(strings.TrimSpace(text), tag.open) {
			return tag, true
		}
	}
	return tagPair{}, false
}

// mayOpenReasoning reports whether text could still grow into an opening tag.
func mayOpenReasoning(text string) bool {
	for _, tag := range reasoningTags {
		if strings.HasPrefix(tag.open, strings.TrimSpace(text)) {
			return true
		}
	}
	return false
}

// closingTag finds the first tag that is neither inside code nor mentioned in passing, or -1.
func closingTag(text, tag string) int {
	if !strings.Contains(text, tag) {
		return -1
	}
	var code codeState
	offset := 0
	for line := range strings.Lines(text) {
		if before, after, ok := strings.Cut(line, tag); ok {
			atTag := code
			if before != "" {
				atTag.read(before)
			}
			alone := before == "" && strings.TrimSpace(after) == ""
			switch {
			case !atTag.inside(line) && endsReasoning(before, after):
				return offset + len(before)
			case alone && atTag.fence != "" && isWholeCode(text[offset+len(line):]):
				return offset // the reasoning broke off inside a draft
			}
		}
		code.read(line)
		offset += len(line)
	}
	return -1
}

// endsReasoning judges a tag outside code blocks by the rest of its line.
func endsReasoning(before, after string) bool {
	if before == "" {
		return true
	}
	unfenced := strings.ReplaceAll(before, "```", "")
	quoted := strings.Count(unfenced, `"`)%2 == 1 || strings.Count(unfenced, "`")%2 == 1 ||
		strings.Contains(before, "'") && strings.Contains(after, "'") && strings.Count(before, "'")%2 == 1
	after = strings.TrimSpace(after)
	answerFollows := strings.HasPrefix(after, "```") || strings.HasPrefix(after, "{") || strings.HasPrefix(after, "<<<<<")
	inSentence := strings.HasSuffix(before, " ") && !strings.HasSuffix(before, ". ") && !answerFollows
	return !quoted && !inSentence && !strings.HasSuffix(before, "\t") && !containsAny(before, "<think", "[THINK]")
}

// isWholeCode reports whether text opens and closes code blocks of its own.
func isWholeCode(text string) bool {
	var code codeState
	opened := false
	for line := range strings.Lines(text) {
		code.read(line)
		opened = opened || code.fence != ""
	}
	return opened && code.fence == ""
}

// codeState follows the three ways in which a reply holds code.
type codeState struct {
	fence       string // the open fence's marks
	block, diff bool   // a search/replace block; a diff with no fence
}

func (c *codeState) read(line string) {
	trimmed := strings.TrimSpace(line)
	marks := trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`~"))]
	switch {
	case c.fence != "":
		if marks == trimmed && strings.HasPrefix(marks, c.fence) {
			c.fence = ""
		}
	case c.block:
		c.block = !strings.HasPrefix(trimmed, ">>>>>")
	case len(marks) >= 3 && !strings.Contains(trimmed[len(marks):], "`"):
		c.fence = marks
	case strings.HasPrefix(trimmed, "<<<<<"):
		c.block = true
	case strings.HasPrefix(line, "@@"):
		c.diff = true
	}
}

func (c *codeState) inside(line string) bool {
	return c.fence != "" || c.block || c.diff && strings.ContainsAny(line[:1], "+- ")
}

// trimBlankLines drops the space before an answer, but not its first line's indentation.
func trimBlankLines(text string) string {
	blank := text[:len(text)-len(strings.TrimLeft(text, " \t\r\n"))]
	if at := strings.LastIndexByte(blank, '\n'); at >= 0 {
		return text[at+1:]
	}
	return text[len(blank):]
}
