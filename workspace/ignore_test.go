package workspace

import (
	"strings"
	"testing"
)

func TestManyStarsDoNotHangTheGlob(t *testing.T) {
	if matchGlob(strings.Repeat("*a", 40)+"[b]", strings.Repeat("a", 200)) {
		t.Error("matched without a b")
	}
}

func FuzzIgnoreRule(f *testing.F) {
	f.Add("a/**/[[:alpha:]x-z]*.c\\ ", "a/b/c.c ")
	f.Add("[\\", "[")
	f.Fuzz(func(t *testing.T, line, text string) {
		rule, ok := parseRule(line)
		if ok && rule.matches(text) != (strings.HasPrefix(text, rule.head) && matchGlob(rule.pattern[len(rule.head):], text[len(rule.head):])) {
			t.Errorf("the quick checks of %q change its verdict on %q", line, text)
		}
	})
}

func FuzzGitIndex(f *testing.F) {
	entry := strings.Repeat("\x00", 62)
	f.Add("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + "a\x00")
	f.Add("DIRC\x00\x00\x00\x04\xff\xff\xff\xff" + entry + "\x00ab\x00" + entry + "\x01c\x00" + entry + "\xff\xff")
	f.Fuzz(func(t *testing.T, data string) {
		if paths, _ := parseGitIndex(data, 20); len(paths) > len(data)/len(entry) {
			t.Errorf("%d paths from %d bytes", len(paths), len(data))
		}
	})
}
