package proc

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// unattended keeps tools from waiting for a person.
const unattended = "EDITOR=true VISUAL=true GIT_EDITOR=true GIT_SEQUENCE_EDITOR=true " +
	"PAGER=cat GIT_PAGER=cat MANPAGER=cat GIT_TERMINAL_PROMPT=0"

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	harmlessValue = lazyPattern(`(?i)^(|true|false|yes|no|on|off|none|\d{1,5})$`)
	tokenValue    = lazyPattern(`\b(gh[pousr]_|github_pat_|glpat-|xox[abps]-|sk-|[sr]k_live_|hf_|npm_|AKIA|AIza)[\w-]{16,}|PRIVATE KEY-----|(?i:authorization: )`)
	urlLogin      = lazyPattern(`://([^/\s@:]*:[^/\s]+|[\w-]{20,})@([^/\s:]+)`)
	xmlSecret     = lazyPattern(`(?is)<(password|passphrase)>.*?</(password|passphrase)>|<httpHeaders>.*?</httpHeaders>`)
	settingName   = lazyPattern(`([\w.-]+)["']?\s*[=:]|^\s*set\s+-\w+\s+(\w+)`)
)

// inherited returns darn's environment for a command, and the names of the
// variables held back. The model server's key is held back even with no sandbox.
func inherited(confined bool) (env, withheld []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if name == "LLM_API_KEY" || confined && secretVariable(name, value) {
			withheld = append(withheld, name)
		} else {
			env = append(env, variable)
		}
	}
	return append(env, strings.Fields(unattended)...), withheld
}

func secretVariable(name, value string) bool {
	if harmlessValue().MatchString(value) || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	if secretName(name) || !strings.HasPrefix(value, "/") && tokenValue().MatchString(value) {
		return true
	}
	// A local database's address is of use only if the user lets its port through.
	login := urlLogin().FindStringSubmatch(value)
	return login != nil && login[2] != "localhost" && login[2] != "127.0.0.1"
}

func secretName(name string) bool {
	name = strings.ToUpper(name)
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'A' || r > 'Z' })
	return strings.HasSuffix(name, "_PWD") || slices.ContainsFunc(words, func(word string) bool {
		for _, ending := range []string{"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY"} {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
		return slices.Contains([]string{"KEY", "KEYS", "PASS", "PAT", "AUTH", "AUTHIDENT", "COOKIE", "DSN", "WEBHOOK"}, word) && !strings.HasPrefix(name, "COREPACK_")
	})
}

// scrub takes the secrets out of a tool's settings, and keeps what a build
// needs from them, such as a mirror's address.
func scrub(text string) string {
	text = urlLogin().ReplaceAllString(xmlSecret().ReplaceAllString(text, ""), "://$2")
	var kept strings.Builder
	for line := range strings.Lines(text) {
		secret := tokenValue().MatchString(line)
		// A section header or XML tag may mention a secret's name, but holds no value.
		if start := strings.TrimSpace(line); !strings.HasPrefix(start, "[") && !strings.HasPrefix(start, "<") {
			for _, setting := range settingName().FindAllStringSubmatch(line, -1) {
				secret = secret || secretName(setting[1]+setting[2])
			}
		}
		if !secret {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
