package retrieval

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Bug reports are written into forms. What the form says, and the listing of
// the reporter's machine that it asks for, are no guide to the code.

// withoutComments drops the hints that an issue form leaves in a report.
func withoutComments(text string) string {
	var kept strings.Builder
	rest := text
	for {
		before, after, _ := strings.Cut(rest, "<!--")
		_, after, closed := strings.Cut(after, "-->")
		if !closed {
			break
		}
		kept.WriteString(before)
		rest = after
	}
	if kept.WriteString(rest); strings.TrimSpace(kept.String()) == "" {
		return text
	}
	return kept.String()
}

func looksLikeCode(line string) bool {
	for _, start := range []string{"    ", "\t", ">>> ", "  File ", "$ "} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}

func isHeading(line string) bool {
	const longest = 60
	return strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ") ||
		len(line) < longest && (strings.HasPrefix(line, "**") || strings.HasPrefix(line, "__")) && strings.ContainsAny(line[len(line)-1:], "*_:")
}

func isAboutSetUp(heading string) bool {
	const mostWords = 5
	words := strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) })
	return len(words) <= mostWords && slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "environment", "version", "versions", "system", "platform", "checklist", "checks", "installation":
			return true
		}
		return false
	})
}

// isFormLine reports a box that is not ticked, or one by which the reporter promises something.
func isFormLine(line string) bool {
	line = strings.TrimLeft(line, "-* ")
	return strings.HasPrefix(line, "[ ]") || strings.HasPrefix(line, "[x] I") || strings.HasPrefix(line, "[X] I")
}

func isVersionLine(line string) bool { return versionLine().MatchString(line) }

var versionLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-* ]*[\w.@/ -]{1,40}(:|==| ) *v?\d+\.\d+\.\d\S*$`)
})
