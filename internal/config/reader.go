package config

import (
	"fmt"
	"os"
	"strings"
)

// A layer is a place where settings are written. Lower is stronger.
type layer int

const (
	fromFlag layer = iota
	fromEnvironment
	fromProject
	fromUser
	layerCount
)

// A scope says which layers may set a key.
type scope int

const (
	anywhere scope = iota
	notInProject
	flagOnly // names too common to claim in the environment
)

var keys = map[string]scope{
	"BASE_URL": flagOnly, "MODEL": flagOnly,

	"OLLAMA_BASE_URL": anywhere, "PLANNER_MODEL": anywhere, "CODER_MODEL": anywhere,
	"WORKSPACE_DIR": anywhere, "BUILD_COMMAND": anywhere, "LINT_COMMAND": anywhere, "TEST_COMMAND": anywhere,
	"MAX_REPAIR_ATTEMPTS": anywhere, "TIME_LIMIT": anywhere, "CONTEXT_TOKENS": anywhere, "LOG_LEVEL": anywhere,
	"DARN_CONTEXT_WINDOW": anywhere, "DARN_TEMPERATURE": anywhere, "DARN_TOP_P": anywhere,
	"DARN_OUTPUT_TOKENS": anywhere, "DARN_THINKING": anywhere,
	"DARN_REQUEST_TIMEOUT": anywhere, "DARN_REQUEST_RETRIES": anywhere,
	"DARN_COMMAND_TIMEOUT": anywhere, "DARN_TOOL_CALLS_PER_TURN": anywhere,

	"LLM_BASE_URL": notInProject, "LLM_API_KEY": notInProject, "LLM_MODEL": notInProject,
	"DARN_NO_SANDBOX": notInProject, "DARN_ALLOW_NETWORK": notInProject, "DARN_ALLOW_PORTS": notInProject,
	"DARN_ALLOW_WRITE": notInProject, "DARN_ALLOW_HOME": notInProject, "DARN_CHAT_HISTORY": notInProject,
	"DARN_CHROMIUM": notInProject,
}

// keyNamed finds a key by its name in a flag or the config file, where case, dashes
// and the DARN_ prefix do not matter.
func keyNamed(name string) (string, bool) {
	name = strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	if _, ok := keys[name]; ok {
		return name, true
	}
	_, ok := keys["DARN_"+name]
	return "DARN_" + name, ok
}

func isCommand(key string) bool { return strings.HasSuffix(key, "_COMMAND") }

// A value is a setting's text and where it was written.
type value struct {
	key, text string
	layer     layer
}

func (v value) origin() string {
	switch v.layer {
	case fromFlag:
		return strings.TrimPrefix(v.key, "DARN_") + " on the command line"
	case fromEnvironment:
		return v.key + " in the environment"
	case fromProject:
		return v.key + " in .env"
	}
	return v.key + " in " + UserFile()
}

// A reader looks settings up through the layers, and collects what is wrong with them.
type reader struct {
	layers   [layerCount]map[string]string
	warnings []string
	errs     []error

	toolServers []ToolServer
	workers     []Worker
}

func newReader(flags map[string]string, dir string) (*reader, error) {
	r := &reader{}
	for i := range r.layers {
		r.layers[i] = map[string]string{}
	}
	for name, text := range flags {
		key, ok := keyNamed(name)
		if !ok {
			return nil, fmt.Errorf("%w: there is none named %s", ErrInvalid, name)
		}
		r.layers[fromFlag][key] = text
	}
	for key, scope := range keys {
		if text, ok := os.LookupEnv(key); ok && scope != flagOnly {
			r.layers[fromEnvironment][key] = text
		}
	}
	r.readProjectFile(dir)
	return r, r.readUserFile()
}

// lookup returns the strongest value among the keys; within a layer the earlier key
// wins. An empty value counts only for a command, where it means skip.
func (r *reader) lookup(names ...string) (value, bool) {
	for at, values := range r.layers {
		for _, key := range names {
			text, ok := values[key]
			if text = strings.TrimSpace(text); !isCommand(key) {
				text = unquote(text)
			}
			if ok && (text != "" || isCommand(key)) {
				return value{key, text, layer(at)}, true
			}
		}
	}
	return value{}, false
}

// unquote drops the quotes that cmd.exe and `docker --env-file` leave on a value.
func unquote(text string) string {
	if n := len(text); n >= 2 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		return strings.TrimSpace(text[1 : n-1])
	}
	return text
}

// read parses a setting, or returns the fallback if it is unset or bad.
func read[T any](r *reader, key string, fallback T, parse func(string) (T, error)) T {
	v, ok := r.lookup(key)
	if !ok {
		return fallback
	}
	parsed, err := parse(v.text)
	if err != nil {
		r.errs = append(r.errs, fmt.Errorf("%w: %s is %q: %w", ErrInvalid, v.origin(), v.text, err))
		return fallback
	}
	return parsed
}

func (r *reader) ignore(v value, why string) {
	delete(r.layers[v.layer], v.key)
	r.warnings = append(r.warnings, fmt.Sprintf("%s is ignored: %s", v.origin(), why))
}
