package coder

import (
	"path"
	"slices"
	"strings"

	"darn/index/syntax"
)

// fence is the line that opens a Markdown code block.
type fence struct {
	indent   string
	marks    string // such as ```
	info     string
	language string
	path     string
}

func readFence(line string) (fence, bool) {
	text := strings.TrimSpace(line)
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return fence{}, false
	}
	info := strings.TrimLeft(text, text[:1])
	if strings.Contains(info, "`") {
		return fence{}, false
	}
	f := fence{indent: indentOf(line), marks: text[:len(text)-len(info)], info: strings.TrimSpace(info)}
	for i, word := range strings.FieldsFunc(info, func(r rune) bool { return strings.ContainsRune(" :=\"'{}", r) }) {
		switch {
		case looksLikePath(word):
			f.path = word
		case i == 0:
			f.language = strings.ToLower(word)
		}
	}
	return f, true
}

// end finds the line that closes the fence at lines[start], or len(lines).
// Models nest fences of the same length, so an inner opening fence is counted.
// In prose a bare inner fence looks like the end, and the last one is taken.
func (f fence) end(lines []string, start int, prose bool) int {
	depth, inReplacement, end, closers := 0, false, len(lines), 0
	for i := start + 1; i < len(lines); i++ {
		inReplacement = isSearchMarker(lines[i]) || inReplacement && !isReplaceMarker(lines[i])
		inner, ok := readFence(lines[i])
		if !ok || inReplacement || !strings.HasPrefix(inner.marks, f.marks) || len(inner.indent) > len(f.indent) {
			continue
		}
		switch {
		case inner.info != "" && closers%2 == 1 && (inner.path != "" || looksLikePath(strings.Trim(lines[i-1], " *`#:"))):
			return end // the next file's block
		case inner.info != "":
			depth++
		case depth > 0:
			depth--
		case !prose || len(f.marks) > 3 || hasMarker(lines[start:i]):
			return i
		default:
			end, closers = i, closers+1
		}
	}
	if closers%2 == 0 || depth > 0 {
		return len(lines)
	}
	return end
}

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown", ".rst", ".txt"}, strings.ToLower(path.Ext(file)))
}

// languageOf is the word that would follow a fence around this file, for the
// kinds of file that are common enough to be recognised within a sentence.
func languageOf(file string) string {
	if language := syntax.Language(file); language != "" {
		return language
	}
	extension := strings.TrimPrefix(path.Ext(file), ".")
	if slices.Contains([]string{"json", "yaml", "yml", "toml", "txt", "md", "html", "css", "xml", "ini", "cfg", "mod"}, extension) {
		return extension
	}
	return ""
}

// suits reports whether a block marked with this language can belong in file.
func suits(language, file string) bool {
	family := func(name string) string {
		if known := syntax.Language("x." + name); known != "" {
			name = known
		}
		switch name {
		case "shell", "console", "zsh":
			return "bash"
		case "typescript", "tsx":
			return "javascript"
		case "cpp", "c++":
			return "c"
		case "golang":
			return "go"
		case "python3":
			return "python"
		case "c#":
			return "csharp"
		case "yml":
			return "yaml"
		}
		return name
	}
	want := family(languageOf(file))
	return language == "" || want == "" || isProse(file) || family(language) == want || want == "vue" || want == "svelte"
}
