package coder

import (
	"regexp"
	"strings"
	"sync"
)

var placeholderComment = sync.OnceValue(func() *regexp.Regexp {
	const (
		code    = `(code|file|functions?|methods?|class(es)?|imports?|implementations?|logic|contents?|body|definitions?|tests?|cases?|lines?|fields?|sections?|config\w*)`
		others  = `(rest|remainder|remaining|other|existing|previous|original|same|unchanged|more|your|old)`
		elision = `(\.\.\.|…)`
		as      = `(as before|as above|as is|unchanged|the same|omitted|truncated|elided|not shown|for brevity|goes? here|stays?|remains?)`
	)
	return regexp.MustCompile(`(?i)^[\s(\[]*(` +
		elision + `[\s)\]]*$` +
		`|` + elision + `.*\b(` + others + `|` + code + `|` + as + `)\b` +
		`|(keep |all |the )*` + others + `\b.*` + elision + `[\s)\]]*$` +
		`|(the )?(rest|remainder) of (the |your |this )?(\w+ )?` + code + `([\s.)\]]*$|.*\b(` + as + `|here)\b)` +
		`|(keep |all |the )*` + others + ` (\w+ )?` + code + `( \w+){0,2} \(?(` + as + `|here)[\s.)\]]*$` +
		`|(keep |all |the )*(existing|unchanged|remaining) (code|implementation)[\s.)\]]*$` +
		`|(code |everything else |rest )?(is |stays |remains )?(unchanged|same as before|omitted for brevity|omitted)[\s.)\]]*$)`)
})

// placeholder returns the first new line that stands in for code which the
// model did not write out, or "".
func placeholder(file, lines []string, prose bool) string {
	have, inside := lineSet(essence(file)), InsideString(lines)
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if have[line] || inside[i] && !prose {
			continue
		}
		if line == "..." && !isStub(lines[:i], file) && len(file) > 0 || placeholderComment().MatchString(commentIn(line)) {
			return line
		}
	}
	return ""
}

func refusePlaceholder(line string) error {
	return refuse("%q stands in for code that was left out. Write out everything that you change, with no placeholder", line)
}

// isStub reports whether "..." is the body of a new Python declaration.
func isStub(above, file []string) bool {
	header := essence(above)
	return len(header) > 0 && strings.HasSuffix(header[len(header)-1], ":") && !lineSet(essence(file))[header[len(header)-1]]
}

// commentIn returns the text of a line's comment, or of a bracketed aside.
func commentIn(line string) string {
	if hasAnyPrefix(line, "... ", "…", "[...", "(...", "[rest ", "(rest ") && !strings.HasSuffix(line, ",") {
		return line
	}
	for _, opener := range []string{"/*", "//", "<!--", "#", "--"} {
		if before, text, found := strings.Cut(line, opener); found && (before == "" || hasAnyPrefix(before, "{", "...", "pass ") || strings.HasSuffix(before, "{ ")) {
			for _, closer := range []string{"*/", "-->"} {
				text, _, _ = strings.Cut(text, closer)
			}
			return text
		}
	}
	return ""
}
