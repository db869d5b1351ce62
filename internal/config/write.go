package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Additions returns the bytes to append to dir/.env so that it sets these commands, by
// kind, and the keys that they set. A key that the file has is left as it is, and the
// bytes are in the file's own encoding and line ends.
func Additions(dir string, commands map[string]string) (addition []byte, added []string, err error) {
	path := filepath.Join(dir, ".env")
	text, err := readText(path)
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", path, err)
	}
	present := assignments(text)
	lines := ""
	for _, kind := range slices.Sorted(maps.Keys(commands)) {
		key := CommandKeys[kind]
		if !slices.ContainsFunc(present, func(a assignment) bool { return a.key == key }) {
			lines += key + "=" + quote(commands[kind]) + "\n"
			added = append(added, key)
		}
	}
	if lines == "" && text != "" {
		return nil, nil, nil
	}
	lines = "# darn: BUILD_COMMAND, LINT_COMMAND and TEST_COMMAND are detected if unset, and skipped if empty.\n" + lines
	if text != "" { // after a blank line
		lines = "\n" + lines
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines = "\n" + lines
	}
	addition, err = encodeLike(path, lines)
	return addition, added, err
}

func encodeLike(path, lines string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	if bytes.ContainsRune(raw, '\r') {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if bytes.HasPrefix(raw, []byte(mark)) {
			return unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(lines))
		}
	}
	return []byte(lines), nil
}

// quote is the reverse of commandAsTyped.
func quote(command string) string {
	if !strings.Contains(command, "'") {
		return "'" + command + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(command) + `"`
}
