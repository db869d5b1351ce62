package secret

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSourceSize = 256 << 10
	minKnown      = 6
)

// Load collects the secret values in files, which are sources below root, and
// in environ, which holds NAME=value pairs.
func Load(root string, files, environ []string) *Masker {
	c := collector{values: map[string]bool{}, words: map[string]namedValue{}}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		c.add(name, value, false)
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		c.addFile(filepath.Join(root, file))
	}
	values := slices.Sorted(maps.Keys(c.values))
	m := &Masker{known: newValueSet(values)}
	for _, key := range slices.Sorted(maps.Keys(c.words)) {
		m.words = append(m.words, c.words[key])
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", rulesVersion, values, m.words))
	m.fingerprint = hex.EncodeToString(sum[:4])
	return m
}

type collector struct {
	values map[string]bool
	words  map[string]namedValue
}

// addFile reads names and values from .env, INI, YAML or JSON text. It goes
// line by line, so that one odd line cannot hide the secrets on the others.
func (c collector) addFile(file string) {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return
	}
	data, _ := os.ReadFile(file)
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if spread := new(bytes.Buffer); json.Indent(spread, data, "", "") == nil { // one setting to a line
		data = spread.Bytes()
	}
	for line := range strings.FieldsFuncSeq(string(data), isLineEnd) {
		// A key that is commented out is still a key.
		line = strings.TrimPrefix(strings.TrimLeft(line, "#; \t"), "export ")
		at := strings.IndexAny(line, "=:")
		if strings.HasPrefix(line, "//") { // .npmrc: //host/:_authToken=value
			at = strings.IndexByte(line, '=')
		}
		if at < 0 || strings.Trim(line[at:], `="' `) == "" {
			c.add("", line, true)
			continue
		}
		name := strings.Trim(line[:at], "{\"' \t")
		for _, value := range readings(strings.TrimSpace(line[at+1:])) {
			c.add(name, value, true)
		}
	}
}

// readings returns the values that programs may take a written one for.
func readings(written string) []string {
	if written == "" || !strings.ContainsAny(written[:1], "\"'`") {
		value, _, _ := strings.Cut(written, " #")
		return []string{strings.TrimSpace(value)}
	}
	end := 1
	for ; end < len(written) && written[end] != written[0]; end++ {
		if written[end] == '\\' && written[0] == '"' {
			end++
		}
	}
	value := written[1:min(end, len(written))]
	return []string{value, strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, `$`).Replace(value)}
}

// add notes the secret parts of one setting. In a secret file, random text is
// secret under any name; in the environment, which is full of ids, it is not.
func (c collector) add(name, value string, inFile bool) {
	if isDarnSetting(name) {
		return
	}
	strength := nameStrength(name)
	if strength == notSecret && !inFile && !strings.Contains(value, "://") {
		return
	}
	for line := range strings.FieldsFuncSeq(value, isLineEnd) {
		line = strings.TrimSpace(line)
		if strength != notSecret && !isSetting(line) && !isPlaceholder(line) {
			if len(line) >= minKnown && !isWord(line) && (strength == surelySecret || !isPhrase(line)) {
				c.values[line] = true
				c.values[url.QueryEscape(line)] = true
				continue
			}
			if strength == surelySecret && len(line) > 3 {
				c.words[name+"="+line] = namedValue{name, line}
			}
		}
		c.addParts(line, inFile && !isDescriptive(name))
	}
}

// addParts notes the password in an address and, if asked, any random stretch.
func (c collector) addParts(value string, random bool) {
	for _, s := range findAddressPasswords([]byte(value), nil) {
		if password := value[s.from:s.to]; len(password) >= minKnown {
			c.values[password] = true
			if plain, err := url.PathUnescape(password); err == nil && len(plain) >= minKnown && !strings.ContainsFunc(plain, isLineEnd) {
				c.values[plain] = true
			}
		}
	}
	isAddress := strings.Contains(value, "://")
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r > 127 || !isTokenByte(byte(r)) || isAddress && r == '/' }) {
		if random && len(part) >= minUnquoted && looksRandom(part) {
			c.values[part] = true
		}
	}
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

func isDarnSetting(name string) bool {
	return strings.HasSuffix(name, "_COMMAND") || strings.HasSuffix(name, "MODEL")
}
