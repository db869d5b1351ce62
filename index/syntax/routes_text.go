package syntax

import (
	"bytes"
	"strings"
)

func joinRoute(prefix, path string) string {
	if prefix == "" || path == "" {
		return prefix + path
	}
	return strings.TrimSuffix(prefix, "/") + "/" + strings.TrimPrefix(path, "/")
}

// httpMethod returns the method that a function is named after, or "".
func httpMethod(name string) string {
	switch name = strings.ToUpper(name); name {
	case "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT":
		return name
	case "ANY", "ALL":
		return "ANY"
	}
	return ""
}

// hasCall reports whether fits accepts any call in src, given the text before
// its parenthesis and the start of its arguments.
func hasCall(src []byte, fits func(before, arguments []byte) bool) bool {
	for at := 0; ; at++ {
		n := bytes.IndexByte(src[at:], '(')
		if n < 0 {
			return false
		}
		if at += n; fits(src[:at], src[at+1:]) {
			return true
		}
	}
}

// methodName returns the name at the end of text if a dot stands before it.
func methodName(text []byte) string {
	if word := lastWord(text); len(word) <= 10 && endsWith(trimEnd(text[:len(text)-len(word)]), ".") {
		return string(word)
	}
	return ""
}
