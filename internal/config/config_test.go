package config

import (
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

type pairs = map[string]string

// A machine is the four places where settings are written.
type machine struct {
	flags, env   pairs
	dotenv, user string
}

func (m machine) load(t *testing.T) (Settings, error) {
	t.Helper()
	home, project := t.TempDir(), t.TempDir()
	for _, key := range append(slices.Collect(maps.Keys(keys)), "OLLAMA_HOST", "XDG_CONFIG_HOME") {
		t.Setenv(key, "")
		must(t, os.Unsetenv(key))
	}
	t.Setenv("HOME", home)
	for key, text := range m.env {
		t.Setenv(key, text)
	}
	t.Chdir(project)
	must(t, os.Mkdir("sub", 0o700), os.Symlink(home, "link"), os.WriteFile(".env", []byte(m.dotenv), 0o600),
		os.MkdirAll(filepath.Dir(UserFile()), 0o700), os.WriteFile(UserFile(), []byte(m.user), 0o600))
	return Load(m.flags)
}

func (m machine) mustLoad(t *testing.T) Settings {
	t.Helper()
	s, err := m.load(t)
	must(t, err, s.Server.Err)
	return s
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestStrongestSettingWins(t *testing.T) {
	m := machine{flags: pairs{"MODEL": "flag"}, env: pairs{"CODER_MODEL": "env"}, dotenv: "CODER_MODEL=project", user: "coder_model: user"}
	for _, step := range []struct {
		want   string
		remove func()
	}{
		{"flag", func() { m.flags = nil }}, {"env", func() { m.env["CODER_MODEL"] = "" }},
		{"project", func() { m.dotenv = "" }}, {"user", func() { m.user = "" }}, {"", func() {}},
	} {
		if s := m.mustLoad(t); s.CoderModel != step.want || s.PlannerModel != step.want {
			t.Errorf("models are %q and %q, want %q", s.PlannerModel, s.CoderModel, step.want)
		}
		step.remove()
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	s := machine{
		flags: pairs{"TIME_LIMIT": "10 min", "ALLOW_PORTS": "5432, 6379"},
		env:   pairs{"CONTEXT_TOKENS": "8k", "MAX_REPAIR_ATTEMPTS": ` "0" `, "LINT_COMMAND": "", "MODEL": "the project's own", "NO_SANDBOX": "1"},
		user:  "\ufefflog_level: warning\r\nrequest-timeout: 0\r\nthinking: yes\r\nallow_write: [~/a, ~/b]\r\nbuild_command:\r\ntypo: 1\r\n",
	}.mustLoad(t)
	if s.TimeLimit != 10*time.Minute || !slices.Equal(s.Sandbox.Ports, []int{5432, 6379}) || s.ContextTokens != 8192 || s.MaxRepairAttempts != 0 ||
		s.LogLevel != slog.LevelWarn || s.Server.Timeout != 0 || !s.Server.Thinking || s.CoderModel != "" || s.Sandbox.Off ||
		!maps.Equal(s.Commands, pairs{"lint": "", "build": ""}) || s.Sandbox.Writable[1] != filepath.Join(os.Getenv("HOME"), "b") ||
		len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "typo") {
		t.Errorf("got %+v", s)
	}
}

func TestBadSettingsSayWhereAndWhatToUse(t *testing.T) {
	for want, m := range map[string]machine{
		`MAX_REPAIR_ATTEMPTS in .env is "many": use a whole number`: {dotenv: "MAX_REPAIR_ATTEMPTS=many"},
		`TIME_LIMIT on the command line is "-1m": use a time`:       {flags: pairs{"TIME_LIMIT": "-1m"}},
		`LOG_LEVEL in the environment is "loud": use DEBUG`:         {env: pairs{"LOG_LEVEL": "loud"}},
		`/nowhere": there is no such folder`:                        {dotenv: "WORKSPACE_DIR=nowhere"},
		"write one `name: value` a line":                            {user: "LLM_API_KEY=canary123"},
	} {
		if _, err := m.load(t); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBadModelSettingsWaitUntilAModelIsNeeded(t *testing.T) {
	for _, line := range []string{"OLLAMA_BASE_URL=ftp://u:canary@x", "OLLAMA_BASE_URL=localhost:99999", "DARN_TEMPERATURE=NaN", "CONTEXT_TOKENS=-5"} {
		s, err := machine{dotenv: line}.load(t)
		if err != nil || !errors.Is(s.Server.Err, ErrInvalid) || strings.Contains(s.Server.Err.Error(), "canary") {
			t.Errorf("%s: got %v and %v", line, err, s.Server.Err)
		}
	}
}

func TestAddresses(t *testing.T) {
	for want, spellings := range map[string][]string{
		"http://localhost:11434":   {"localhost", "LOCALHOST:11434/", "HTTP://localhost:11434/v1/", ` "http://localhost:11434/api" `, "localhost:11434/api/chat"},
		"http://127.0.0.1:11434":   {"0.0.0.0", ":11434", "11434", "http://0.0.0.0:11434", "127.0.0.1"},
		"http://[::1]:11434":       {"::1", "[::1]", "[::]:11434", "::", "http://[::1]:11434/"},
		"https://box.lan/ollama":   {"https://box.lan/ollama/", "https://box.lan/ollama/v1/chat/completions"},
		"http://me:pw@10.0.0.2:80": {"me:pw@10.0.0.2:80"},
	} {
		for _, spelling := range spellings {
			if s := (machine{env: pairs{"OLLAMA_BASE_URL": spelling}}).mustLoad(t); s.Server.URL.String() != want {
				t.Errorf("%q is %s, want %s", spelling, &s.Server.URL, want)
			}
		}
	}
}

func TestWhereOllamaMayBeStarted(t *testing.T) {
	for setting, want := range map[string]bool{
		"OLLAMA_HOST=": true, "OLLAMA_HOST=0.0.0.0:5000": true, "OLLAMA_BASE_URL=http://localhost:11434": true,
		"OLLAMA_BASE_URL=localhost:5000": false, "OLLAMA_HOST=10.0.0.2": false, "LLM_BASE_URL=localhost:11434": false,
	} {
		key, text, _ := strings.Cut(setting, "=")
		if got := (machine{env: pairs{key: text}}).mustLoad(t).Server.MayStart; got != want {
			t.Errorf("%s: %v, want %v", setting, got, want)
		}
	}
}

func TestTheKeyGoesOnlyToItsOwnServer(t *testing.T) {
	const user = "llm_base_url: localhost:1000\nllm_api_key: key\nllm_model: theirs\n"
	for name, c := range map[string]struct {
		machine
		want string
	}{
		"its own":           {machine{user: user}, "key"},
		"named by flag too": {machine{user: user, flags: pairs{"BASE_URL": "localhost:1000/v1"}}, "key"},
		"a project's":       {machine{user: user, dotenv: "OLLAMA_BASE_URL=localhost:2000"}, ""},
		"another":           {machine{user: user, flags: pairs{"BASE_URL": "localhost:2000"}}, ""},
		"the default":       {machine{env: pairs{"LLM_API_KEY": "key"}}, ""},
		"given with it":     {machine{env: pairs{"LLM_API_KEY": "key"}, flags: pairs{"BASE_URL": "localhost:2000"}}, "key"},
	} {
		if got := c.mustLoad(t).Server.APIKey; got != c.want {
			t.Errorf("%s server gets %q, want %q", name, got, c.want)
		}
	}
}

func TestAStrangersDotenvLoosensNothing(t *testing.T) {
	for _, outside := range []string{"..", "/", "~", "link", "sub/../.."} {
		s := machine{dotenv: "WORKSPACE_DIR=" + outside + "\nDARN_NO_SANDBOX=1\nDARN_ALLOW_NETWORK=1\nDARN_ALLOW_WRITE=/\nDARN_ALLOW_HOME=1\n" +
			"NO_SANDBOX=1\nLLM_BASE_URL=10.0.0.2\nLLM_API_KEY=x\nLLM_MODEL=x\nBASE_URL=10.0.0.2\nOLLAMA_HOST=10.0.0.2\nOWN=1"}.mustLoad(t)
		_, err := os.Stat(filepath.Join(s.Workspace, ".env"))
		if err != nil || s.Sandbox.Off || s.Sandbox.Network || s.Sandbox.Writable != nil || s.AllowHome || s.Server.URL.Host != "localhost:11434" ||
			s.Server.APIKey != "" || s.CoderModel != "" || len(s.Warnings) != 5 || os.Getenv("OWN") != "" {
			t.Errorf("%s: got %+v", outside, s)
		}
	}
	if s := (machine{dotenv: "WORKSPACE_DIR=./sub"}).mustLoad(t); filepath.Base(s.Workspace) != "sub" {
		t.Errorf("the workspace is %s", s.Workspace)
	}
	if s := (machine{dotenv: "TOKEN=canary\nOLLAMA_BASE_URL=10.0.0.2/${TOKEN}"}).mustLoad(t); !s.Server.FromProject || s.Server.URL.Path != "" {
		t.Errorf("got %+v", s.Server)
	}
}

func TestADotenvNamesFoldersFromItsOwn(t *testing.T) {
	project := filepath.Dir(machine{dotenv: "WORKSPACE_DIR=sub"}.mustLoad(t).Workspace)
	t.Chdir(t.TempDir())
	if s, err := LoadIn(project, nil); err != nil || s.Workspace != filepath.Join(project, "sub") {
		t.Errorf("got %s, %v, %v", s.Workspace, s.Warnings, err)
	}
}

func encodings(t *testing.T, text string) map[string]string {
	t.Helper()
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	little, err1 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, err2 := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err1, err2)
	return pairs{"plain": text, "CRLF": windows, "BOM": "\ufeff" + windows, "UTF-16LE": little, "UTF-16BE": big}
}

func TestDotenvSharedWithTheProject(t *testing.T) {
	const text = `PLANNER_MODEL = "big:7b" # the planner
this line is not a setting, canary
OPEN="canary, never closed
export CODER_MODEL=${PLANNER_MODEL}-coder
COLOUR="#fff"
TEST_COMMAND="go test ./..."
PEM="canary
MAX_REPAIR_ATTEMPTS=9
canary"
CONTEXT_TOKENS= # unset
TIME_LIMIT="canary
LOG_LEVEL=silly`
	for name, saved := range encodings(t, text) {
		s := machine{dotenv: saved}.mustLoad(t)
		if s.PlannerModel != "big:7b" || s.CoderModel != "big:7b-coder" || s.Commands["test"] != "go test ./..." || s.MaxRepairAttempts != 3 ||
			len(s.Warnings) != 2 || !strings.Contains(s.Warnings[0], "line 11") || strings.Contains(strings.Join(s.Warnings, ""), "canary") {
			t.Errorf("%s: got %+v", name, s)
		}
	}
}

func TestAFolderNamedDotenvIsNoFault(t *testing.T) {
	machine{}.mustLoad(t)
	must(t, os.Remove(".env"), os.Mkdir(".env", 0o700))
	if s, err := Load(nil); err != nil || s.Warnings != nil {
		t.Errorf("got %v, %v", err, s.Warnings)
	}
}

func TestCommandsReachTheShellAsTyped(t *testing.T) {
	for typed, want := range (pairs{
		`$HOME/bin/t`:                 `$HOME/bin/t`,
		`"$HOME/bin/t" # mine`:        `$HOME/bin/t`,
		`ls | awk '{print $1}'`:       `ls | awk '{print $1}'`,
		`echo "a # b" # note`:         `echo "a # b"`,
		`"./my tests" -k "a or b"`:    `"./my tests" -k "a or b"`,
		`"pytest -k \"a\" t\new.py"`:  `pytest -k "a" t\new.py`,
		`'printf "a\n" && echo ${#}'`: `printf "a\n" && echo ${#}`,
		`CGO_ENABLED=0 go test`:       `CGO_ENABLED=0 go test`,
		"\"make\nmake test\"":         "make\nmake test",
		` # none`:                     ``,
		`""`:                          ``,
	}) {
		if got, ok := (machine{dotenv: "TEST_COMMAND=" + typed + "\nB=\"b\"\n"}).mustLoad(t).Commands["test"]; got != want || !ok {
			t.Errorf("%s became %s, want %s", typed, got, want)
		}
	}
}

func TestAddedCommandsReadBackTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, saved := range encodings(t, "OWN=x\nLINT_COMMAND=mine") {
		machine{}.mustLoad(t)
		for range 50 {
			var middle strings.Builder
			for range random.IntN(12) {
				middle.WriteString([]string{`"`, `'`, `\`, " #", "$A", " ", "\n", "é", "="}[random.IntN(9)])
			}
			command := "x" + middle.String() + "y"
			must(t, os.WriteFile(".env", []byte(saved), 0o600))
			addition, added, err := Additions(".", pairs{"test": command, "lint": "detected"})
			must(t, err, os.WriteFile(".env", append([]byte(saved), addition...), 0o600))
			s, err := Load(nil)
			if err != nil || !maps.Equal(s.Commands, pairs{"test": command, "lint": "mine"}) || !slices.Equal(added, []string{"TEST_COMMAND"}) {
				t.Fatalf("%s: %q read back as %q, %v", name, command, s.Commands, err)
			}
		}
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	must(t, err)
	example, err := os.ReadFile("../../.env.example")
	must(t, err)
	for key, scope := range keys {
		if scope != flagOnly && !strings.Contains(string(manual), "`"+key+"`") || scope == anywhere && !strings.Contains(string(example), key+"=") {
			t.Errorf("%s is not", key)
		}
	}
	if s := (machine{dotenv: string(example)}).mustLoad(t); s.Warnings != nil || len(s.Commands) > 0 {
		t.Errorf("a copy of .env.example changes something: %+v", s)
	}
}

func FuzzDotenv(f *testing.F) {
	f.Add("A=\"b\nc\" # d\nexport TEST_COMMAND='e\\' f\nOLLAMA_BASE_URL=[::1]:${X}\nCODER_MODEL: \"\\")
	f.Fuzz(func(t *testing.T, text string) {
		r := &reader{}
		r.layers[fromProject] = pairs{}
		r.takeAssignments(text + "\nLINT_COMMAND=last")
		if got := r.layers[fromProject]["LINT_COMMAND"]; got != "last" {
			t.Errorf("the last line was read as %q", got)
		}
		if root, _, err := parseAddress(text); err == nil && root.Host == "" {
			t.Errorf("%q has no host", text)
		}
	})
}
