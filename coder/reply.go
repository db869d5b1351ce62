package coder

import (
	"path"
	"strings"
)

// edit is one change read from a reply, before it is placed in a file.
type edit struct {
	path string // as the reply names it; "" when it does not

	// A block is a whole file, some definitions or a fragment.
	block    []string
	language string

	// A replacement comes from a search/replace block or a diff's hunk.
	isReplacement   bool
	search, replace []string
	line            int // where a hunk says it starts; 0 when unknown

	deletes bool
}

var errCut = &Refusal{Reason: "the reply was cut off before its edit ended. Send a smaller edit, and close its fence", Cut: true}

// readReply finds the edits in a reply, in any of the forms that models use.
// prose says that the file being written may itself hold fences.
func readReply(reply string, prose bool) ([]edit, error) {
	lines := splitLines(strings.ReplaceAll(reply, "\r\n", "\n"))
	var edits []edit
	named := ""
	for i := 0; i < len(lines); {
		var found []edit
		var err error
		next := i + 1
		switch open, isFence := readFence(lines[i]); {
		case isFence:
			next = open.end(lines, i, prose || isProse(named) || open.language == "markdown" || open.language == "md") + 1
			if next > len(lines) {
				return nil, errCut
			}
			found, err = readFenced(open, outdent(lines[i+1:next-1], open.indent), named)
		case isSearchMarker(lines[i]):
			var one edit
			one, next, err = readReplacement(lines, i, named)
			found = []edit{one}
		case startsDiff(lines, i):
			found, next, err = readDiff(lines, i, named, false)
		case strings.TrimSpace(lines[i]) != "":
			if hint := pathInProse(lines[i]); hint != "" || len(edits) > 0 && !edits[len(edits)-1].isReplacement {
				named = hint
			}
		}
		if err != nil {
			return nil, err
		}
		if len(found) > 0 && !found[0].isReplacement {
			named = "" // a name heads one block, but any number of replacements
		}
		edits, i = append(edits, found...), next
	}
	return edits, nil
}

// readFenced reads what one fence holds.
func readFenced(open fence, body []string, named string) ([]edit, error) {
	if open.path != "" {
		named = open.path
	}
	first := firstText(body)
	if first == len(body) {
		return []edit{{path: named, language: open.language}}, nil
	}
	isPatch := strings.HasSuffix(named, ".diff") || strings.HasSuffix(named, ".patch")
	if !isPatch && (startsDiff(body, first) || open.language == "diff" || open.language == "patch") && !hasMarker(body) {
		edits, _, err := readDiff(body, first, named, true)
		return edits, err
	}
	if !hasMarker(body) {
		return []edit{{path: named, block: body, language: open.language}}, nil
	}
	var edits []edit
	for i := 0; i < len(body); {
		if !isSearchMarker(body[i]) {
			if hint := pathInProse(body[i]); hint != "" {
				named = hint
			}
			i++
			continue
		}
		one, next, err := readReplacement(body, i, named)
		if err != nil {
			return nil, err
		}
		edits, i = append(edits, one), next
	}
	if len(edits) == 0 {
		return nil, refuse("a REPLACE marker has no SEARCH marker before it")
	}
	return edits, nil
}

// readReplacement reads the search/replace block that starts at lines[start].
func readReplacement(lines []string, start int, named string) (e edit, next int, err error) {
	var dividers []int
	for i := start + 1; i < len(lines); i++ {
		switch line := strings.TrimSpace(lines[i]); {
		case len(line) >= 5 && len(line) <= 9 && strings.Trim(line, "=") == "":
			dividers = append(dividers, i)
		case isSearchMarker(line):
			return e, 0, refuse("a SEARCH block has no REPLACE marker")
		case isReplaceMarker(line) && len(dividers) != 1:
			return e, 0, refuse("a SEARCH block needs exactly one ======= line; leave lines of = signs out of it")
		case isReplaceMarker(line):
			return edit{path: named, isReplacement: true, search: lines[start+1 : dividers[0]], replace: lines[dividers[0]+1 : i]}, i + 1, nil
		}
	}
	return e, 0, errCut
}

func isSearchMarker(line string) bool {
	return isMarker(line, "<", "SEARCH") || isMarker(line, "-", "SEARCH")
}
func isReplaceMarker(line string) bool {
	return isMarker(line, ">", "REPLACE") || isMarker(line, "+", "REPLACE")
}

func isMarker(line, sign, word string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, strings.Repeat(sign, 4)) && strings.EqualFold(strings.Trim(line, sign+" >"), word)
}

func hasMarker(lines []string) bool {
	for _, line := range lines {
		if isSearchMarker(line) || isReplaceMarker(line) {
			return true
		}
	}
	return false
}

// pathInProse returns the file that a line such as "**pkg/a.go**" or
// "Here is the new `a.go`:" introduces.
func pathInProse(line string) string {
	words := strings.Fields(line)
	heading := strings.Trim(line, " \t#*`:/->")
	for _, label := range []string{"file:", "filename:", "path:", "file name:"} {
		if len(heading) > len(label) && strings.EqualFold(heading[:len(label)], label) {
			return strings.Trim(heading[len(label):], " *`\"'")
		}
	}
	if bare := strings.TrimRight(strings.TrimLeft(line, " \t#*`"), " \t*`:"); looksLikePath(bare) {
		return bare
	}
	if !strings.HasSuffix(strings.TrimRight(line, " *"), ":") {
		return ""
	}
	found := ""
	for _, word := range words {
		word = strings.TrimRight(strings.Trim(word, "*`\"'(),:"), ".")
		if !looksLikePath(word) || languageOf(word) == "" {
			continue
		}
		if found != "" && found != word {
			return ""
		}
		found = word
	}
	return found
}

// looksLikePath accepts one word with an extension, or a well-known bare name.
func looksLikePath(word string) bool {
	if word == "" || strings.ContainsAny(word, " \t<>|*?\"=,;`") || strings.Contains(word, "://") {
		return false
	}
	base := path.Base(word)
	extension := strings.TrimPrefix(path.Ext(base), ".")
	return base == "Makefile" || base == "Dockerfile" ||
		extension != "" && len(extension) <= 10 && strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz0123456789") == "" && strings.Trim(extension, "0123456789") != ""
}
