package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The rules here decide what a command is not given. They are wider than those
// for masks, since a command can do without a harmless value more easily than
// a model can read code that is masked all over.
var (
	urlLogin    = lazyPattern(`://([^/\s@:]*:[^/\s]+|[\w-]{20,})@([^/\s:]+)`)
	xmlSecret   = lazyPattern(`(?is)<(password|passphrase)>.*?</(password|passphrase)>|<httpHeaders>.*?</httpHeaders>`)
	settingName = lazyPattern(`([\w.-]+)["']?\s*[=:]|^\s*set\s+-\w+\s+(\w+)`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// InVariable reports whether an environment variable may hold a credential.
func InVariable(name, value string) bool {
	// Git's variables hold names of settings, and Corepack's public keys.
	if isSwitch(value) || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || name == "COREPACK_INTEGRITY_KEYS" {
		return false
	}
	if hintsAtSecret(name) {
		return true
	}
	// A local database's address is of use only if the user lets its port through.
	if login := urlLogin().FindStringSubmatch(value); login != nil {
		return login[2] != "localhost" && login[2] != "127.0.0.1"
	}
	return !strings.HasPrefix(value, "/") && len(findShapes([]byte(value))) > 0 || strings.Contains(strings.ToLower(value), "authorization: ")
}

// Scrub takes the secrets out of a tool's settings, and keeps what a build
// needs from them, such as a mirror's address.
func Scrub(text string) string {
	text = urlLogin().ReplaceAllString(xmlSecret().ReplaceAllString(text, ""), "://$2")
	shapes := findShapes([]byte(text))
	var kept strings.Builder
	end := 0
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		if !namesSecret(line) && !slices.ContainsFunc(shapes, func(s span) bool { return start <= s.from && s.from < end }) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func namesSecret(line string) bool {
	// A section header or XML tag may mention a secret's name, but holds no value.
	if start := strings.TrimSpace(line); strings.HasPrefix(start, "[") || strings.HasPrefix(start, "<") {
		return false
	}
	return slices.ContainsFunc(settingName().FindAllStringSubmatch(line, -1), func(setting []string) bool {
		return hintsAtSecret(setting[1] + setting[2])
	})
}
