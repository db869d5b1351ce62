package syntax

import (
	"bytes"
	"cmp"
	"strings"
)

// luaReader finds Lua's functions, tables and tests by matching each block with
// its end. The grammar is of no use: its scanner keeps its state in globals, so
// it cannot run twice at once, and it hangs on some unclosed strings.
type luaReader struct {
	*file
	recent [5]span // the last tokens, the newest first
	blocks []luaBlock
}

type luaBlock struct {
	defines int // its place in found, or -1
	parent  string
	isTable bool
	isLocal bool // what it holds is no symbol
}

func addLuaDefinitions(f *file) {
	r := &luaReader{file: f, blocks: []luaBlock{{defines: -1}}}
	for token := luaToken(f.src, 0); token.start < len(f.src); token = luaToken(f.src, token.end) {
		switch top := r.blocks[len(r.blocks)-1]; r.text(token) {
		case "function":
			r.openFunction(token, top)
		case "{":
			r.openTable(token, top)
		case "(":
			r.openParenthesis(token, top)
		case "if", "do":
			r.blocks = append(r.blocks, luaBlock{defines: -1, parent: top.parent, isLocal: top.isLocal})
		case "end", "}", ")":
			if top.defines >= 0 {
				f.found[top.defines].end = token.end
			}
			r.blocks = r.blocks[:max(1, len(r.blocks)-1)]
		}
		copy(r.recent[1:], r.recent[:])
		r.recent[0] = token
	}
}

func (r *luaReader) openFunction(keyword span, in luaBlock) {
	block := luaBlock{defines: -1, isLocal: true}
	head := lineEnd(r.src[:min(keyword.end+maxSignature, len(r.src))], keyword.end)
	if closed := bytes.IndexByte(r.src[keyword.end:head], ')'); closed >= 0 {
		head = keyword.end + closed + 1
	}
	switch name, caller := luaToken(r.src, keyword.end), r.text(r.recent[3]); {
	case r.isName(name):
		block.defines = r.define("function", r.text(name), span{r.startOf(keyword, r.recent[0]), head}, in)
	case r.isAssigned():
		block.defines = r.define("function", r.text(r.recent[1]), span{r.startOf(r.recent[1], r.recent[2]), head}, in)
	case r.text(r.recent[2]) == "(" && (caller == "describe" || caller == "it"):
		block.defines = r.define("test", r.text(r.recent[1]), span{r.recent[3].start, head}, in)
		if block.defines >= 0 && caller == "describe" {
			block.parent, block.isLocal = dotted(in.parent, r.found[block.defines].name), false
		}
	}
	r.blocks = append(r.blocks, block)
}

func (r *luaReader) openTable(brace span, in luaBlock) {
	block := luaBlock{defines: -1, parent: in.parent, isTable: true, isLocal: in.isLocal || len(r.blocks) > maxDepth}
	if r.isAssigned() && !block.isLocal {
		name := r.text(r.recent[1])
		block.parent = dotted(in.parent, name)
		if !in.isTable && in.parent == "" {
			block.defines = r.define("variable", name, span{r.startOf(r.recent[1], r.recent[2]), brace.end}, in)
		}
	}
	r.blocks = append(r.blocks, block)
}

// openParenthesis takes a wrapped function, as in "name = cached(function() end)", for a function.
func (r *luaReader) openParenthesis(parenthesis span, in luaBlock) {
	block := luaBlock{defines: -1, parent: in.parent, isLocal: in.isLocal}
	before := r.recent[:]
	if r.isName(before[0]) {
		before = before[1:]
	}
	if r.text(before[0]) == "=" && r.isName(before[1]) && r.text(luaToken(r.src, parenthesis.end)) == "function" {
		block.defines = r.define("function", r.text(before[1]), span{r.startOf(before[1], before[2]), parenthesis.start}, in)
	}
	r.blocks = append(r.blocks, block)
}

// define adds a definition that so far spans its head, and returns its place, or -1.
func (r *luaReader) define(kind, written string, head span, in luaBlock) int {
	qualifier, name := splitQualified(written)
	if kind == "test" {
		qualifier, name = "", unquoted(oneLine([]byte(written)))
	}
	if in.isLocal || name == "" {
		return -1
	}
	if kind == "function" && (qualifier != "" || in.isTable && in.parent != "") {
		kind = "method"
	}
	r.found = append(r.found, definition{
		name: name, parent: dotted(in.parent, qualifier), kind: kind, span: head,
		signature: strings.TrimRight(oneLine(r.src[head.start:head.end]), " ={"),
	})
	return len(r.found) - 1
}

func (r *luaReader) isAssigned() bool { return r.text(r.recent[0]) == "=" && r.isName(r.recent[1]) }

func (r *luaReader) isName(token span) bool {
	return token.start < token.end && isWord(r.src[token.start])
}

func (r *luaReader) text(token span) string { return string(r.src[token.start:token.end]) }

func (r *luaReader) startOf(token, before span) int {
	if r.text(before) == "local" {
		return before.start
	}
	return token.start
}

// luaToken returns the next token from i on. A name takes its qualifiers with it.
func luaToken(src []byte, i int) span {
	for i < len(src) {
		switch c := src[i]; {
		case isSpace(c):
			i++
		case hasPrefix(src[i:], "--"):
			i = cmp.Or(endOfLongBrackets(src, i+2), lineEnd(src, i))
		case c == '"' || c == '\'':
			if end := endOfQuote(src, i+1, string(c), false); end > 0 {
				return span{i, end}
			}
			i = lineEnd(src, i)
		case isWord(c):
			end := i
			for end < len(src) && (isWord(src[end]) || (src[end] == '.' || src[end] == ':') && end+1 < len(src) && isWord(src[end+1])) {
				end++
			}
			return span{i, end}
		default:
			return span{i, max(i+1, endOfLongBrackets(src, i))}
		}
	}
	return span{i, i}
}

// endOfLongBrackets returns the offset after [[text]] or [==[text]==] at i, or 0 if none starts there.
func endOfLongBrackets(src []byte, i int) int {
	if !hasPrefix(src[i:], "[") {
		return 0
	}
	rest := bytes.TrimLeft(src[i+1:], "=")
	if !hasPrefix(rest, "[") {
		return 0
	}
	l := lexer{src: src}
	return l.after(i, "]"+string(src[i+1:len(src)-len(rest)])+"]")
}
