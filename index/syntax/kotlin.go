package syntax

import (
	"bytes"
	"regexp"
	"sync"
)

var splitClassHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bclass \w+(?:<.*>)?((?:\s*//.*)*\s+)(?:@?\w+(?:\(.*\))?\s+)*constructor\b`)
})

// withJoinedClassHeads moves a primary constructor up to the line of its class,
// for Kotlin's grammar otherwise loses all the members. Offsets stay as they are.
func withJoinedClassHeads(src []byte) []byte {
	if !containsAny(src, "constructor") {
		return src
	}
	code := bytes.Clone(src)
	for _, m := range splitClassHead().FindAllSubmatchIndex(src, -1) {
		copy(code[m[2]:], bytes.Repeat([]byte(" "), m[3]-m[2]))
		copy(code[m[3]:], bytes.ReplaceAll(src[m[3]:m[1]], []byte("\n"), []byte(" ")))
	}
	return code
}

// overflowsKotlin looks for deep nesting: at 1,024 open strings, the grammar aborts the process.
func overflowsKotlin(src []byte) bool {
	const limit = 500
	open := 0
	for _, c := range src {
		switch c {
		case '{':
			open++
		case '}':
			open = max(0, open-1)
		}
		if open > limit {
			return true
		}
	}
	return false
}
