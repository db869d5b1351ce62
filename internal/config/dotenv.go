package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 1 << 20

// readProjectFile takes darn's keys from dir/.env. The file is the project's too, so
// other lines are never parsed, and no fault in it stops darn.
func (r *reader) readProjectFile(dir string) {
	text, err := readText(filepath.Join(dir, ".env"))
	if err != nil {
		r.warnings = append(r.warnings, fmt.Sprintf(".env is ignored: %v", err))
		return
	}
	r.takeAssignments(text)
}

func (r *reader) takeAssignments(text string) {
	var accepted strings.Builder // darn's lines so far, which a later one may refer to
	for _, a := range assignments(text) {
		scope, ok := keys[a.key]
		if !ok || scope == flagOnly {
			continue
		}
		v := value{key: a.key, layer: fromProject}
		if scope == notInProject {
			if strings.HasPrefix(a.key, "DARN_") { // the others may well be the project's own
				r.ignore(v, "a project may not set it; use a flag, the environment or "+UserFile())
			}
			continue
		}
		if isCommand(a.key) {
			r.layers[fromProject][a.key] = commandAsTyped(a.raw)
			continue
		}
		line := a.key + "=" + withoutComment(a.raw) + "\n"
		parsed, err := godotenv.Unmarshal(accepted.String() + line)
		if err != nil { // not shown: godotenv's errors quote the file
			r.ignore(v, fmt.Sprintf("line %d cannot be read; check its quotes", a.line))
			continue
		}
		accepted.WriteString(line)
		r.layers[fromProject][a.key] = parsed[a.key]
	}
}

// readText reads a settings file however it was saved. What is missing or is no file,
// such as a virtual environment named .env, reads as empty.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	if err == nil && info.Size() > maxFileSize {
		return "", errors.New("it is larger than 1 MiB")
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	raw, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(raw)), err
}

// An assignment is one KEY=value of a .env file, its value still as written.
type assignment struct {
	key, raw string
	line     int
}

// assignments splits a file so that one bad line costs only itself, and so that the
// inside of a quoted value of several lines is never taken for a setting.
func assignments(text string) []assignment {
	var found []assignment
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
		if at := strings.IndexAny(line, "=:"); at > 0 && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words := strings.Fields(line[:at])
			raw := strings.TrimLeft(line[at+1:], " \t")
			first := number
			if inner, after, ok := cutQuoted(text[len(line)-len(raw):]); ok {
				raw, rest = raw[:1]+inner+raw[:1], after
				number += strings.Count(inner, "\n")
			}
			if len(words) == 1 || len(words) == 2 && (words[0] == "export" || words[0] == "set") {
				found = append(found, assignment{words[len(words)-1], raw, first})
			}
		}
		text = rest
	}
	return found
}

// cutQuoted cuts off a value that is quoted as a whole: only a comment follows it on
// the line where it ends.
func cutQuoted(text string) (inner, rest string, ok bool) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return "", "", false
	}
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && text[0] == '"':
			i++
		case text[i] == text[0]:
			tail, rest, _ := strings.Cut(text[i+1:], "\n")
			comment := strings.TrimSpace(tail)
			return text[1:i], rest, comment == "" || comment[0] == '#' && tail[0] != '#'
		}
	}
	return "", "", false
}

// commandAsTyped leaves $, # and backslashes for the shell, where godotenv would
// expand or drop them.
func commandAsTyped(raw string) string {
	inner, _, quoted := cutQuoted(raw)
	switch {
	case !quoted:
		return withoutComment(raw)
	case raw[0] == '"':
		return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(inner)
	}
	return inner
}

// withoutComment cuts at a # that the shell would take for a comment too.
func withoutComment(raw string) string {
	var quote byte
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '#' && (i == 0 || raw[i-1] == ' ' || raw[i-1] == '\t'):
			return strings.TrimSpace(raw[:i])
		}
	}
	return strings.TrimSpace(raw)
}
