package secret

import (
	"slices"
	"strings"
)

// strength is how surely a name says that its value is secret.
type strength int

const (
	notSecret strength = iota
	maybeSecret
	surelySecret
)

// nameStrength goes by how a name ends: TOKEN_TTL is no token.
func nameStrength(name string) strength { return wordsStrength(splitWords(name)) }

// hintsAtSecret also counts the words before a name's end, as in GH_TOKEN_CI.
func hintsAtSecret(name string) bool {
	for words := splitWords(name); len(words) > 0; words = words[:len(words)-1] {
		if wordsStrength(words) != notSecret {
			return true
		}
	}
	return false
}

func wordsStrength(words []string) strength {
	for len(words) > 1 && slices.Contains([]string{"base", "prod", "production", "dev", "live", "test", "staging", "value", "hex", "b", "v"}, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return notSecret
	}
	last, previous := words[len(words)-1], ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	}
	if last == "token" && slices.Contains([]string{"next", "page", "continuation", "eos", "bos", "pad"}, previous) {
		return notSecret
	}
	for _, ending := range []string{"secret", "password", "passwd", "passphrase", "token", "apikey", "secretkey", "accesskey", "privatekey", "credential", "credentials"} {
		if strings.HasSuffix(last, ending) {
			return surelySecret
		}
	}
	switch last {
	case "pass", "pwd", "pw", "pat":
		if previous != "" {
			return surelySecret
		}
		if last != "pwd" { // alone, that is the current folder
			return maybeSecret
		}
	case "key", "keys":
		if slices.Contains([]string{"api", "secret", "private", "access", "auth", "signing", "encryption", "master", "license", "account", "app"}, previous) {
			return surelySecret
		}
		if previous != "public" {
			return maybeSecret
		}
	case "auth", "authorization", "salt", "pepper", "cookie", "secrets", "dsn", "webhook", "authident":
		return maybeSecret
	}
	return notSecret
}

// isDescriptive reports whether a name's value may look random and yet is public.
func isDescriptive(name string) bool {
	words := splitWords(name)
	return len(words) > 0 && slices.Contains([]string{"path", "dir", "file", "version", "image", "tag", "commit", "sha", "revision", "name"}, words[len(words)-1])
}

// splitWords returns the letters of a name or value as lower-case words,
// parted at every other character and where camelCase rises.
func splitWords(text string) (words []string) {
	start := -1
	for i := 0; i <= len(text); i++ {
		letter := i < len(text) && isLetter(text[i])
		rises := letter && start >= 0 && isUpper(text[i]) && (isLower(text[i-1]) || i+1 < len(text) && isLower(text[i+1]))
		if start >= 0 && (!letter || rises) {
			words, start = append(words, strings.ToLower(text[start:i])), -1
		}
		if letter && start < 0 {
			start = i
		}
	}
	return words
}

// isPlaceholder spots a value that only stands for a secret: a reference to a
// variable, a mask, or words such as "your-api-key" and "changeme".
func isPlaceholder(value string) bool {
	isVariable := strings.HasPrefix(value, "$") && strings.Trim(value[1:], "_ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
	for _, pair := range []string{"{}", "<>", "[]"} {
		isVariable = isVariable || strings.HasPrefix(strings.TrimLeft(value, "$#"), pair[:1]) && strings.HasSuffix(value, pair[1:])
	}
	if isVariable || strings.Contains(value, maskPrefix) || strings.Contains(value, "${") || strings.Trim(value, "xX*.-_") == "" {
		return true
	}
	const usual = " a access admin api app auth bar change changeme client db default dev development dummy example fake foo goes here in " +
		"insecure jwt key local me mock my not pass passwd password placeholder please production pwd replace root s sample secret sk " +
		"some test testing the this todo token user value xxx your "
	return !strings.ContainsAny(value, "0123456789") &&
		!slices.ContainsFunc(splitWords(value), func(word string) bool { return !strings.Contains(usual, " "+word+" ") })
}

// isWord reports whether a value could be one ordinary word, such as "postgres".
func isWord(value string) bool {
	return len(value) <= 10 && len(splitWords(value)) == 1 && len(splitWords(value)[0]) == len(value)
}

// isPhrase reports whether a value is only words, such as "user_sessions".
func isPhrase(value string) bool {
	return !strings.ContainsAny(value, "0123456789") && !looksRandom(value)
}

func isLower(c byte) bool    { return c-'a' < 26 }
func isUpper(c byte) bool    { return c-'A' < 26 }
func isLetter(c byte) bool   { return isLower(c | 0x20) }
func isDigit(c byte) bool    { return c-'0' < 10 }
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

// tokenBytes marks the characters of Base64, in both alphabets.
const tokenBytes = "" +
	"................................" + "...........x.x.xxxxxxxxxxx......" +
	".xxxxxxxxxxxxxxxxxxxxxxxxxx....x" + ".xxxxxxxxxxxxxxxxxxxxxxxxxx....." +
	"................................................................" +
	"................................................................"

func isTokenByte(c byte) bool { return tokenBytes[c] == 'x' }

// isSetting spots what no one would use as a secret: a switch, a small number,
// a path or a plain address.
func isSetting(value string) bool {
	isPath := strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "/") && !looksRandom(value)
	return isSwitch(value) || isPath || strings.HasPrefix(value, "-----") || strings.Contains(value, "://") ||
		len(value) < 8 && strings.Trim(value, "0123456789.") == ""
}

// isSwitch also takes an empty value, and a number no longer than a port's.
func isSwitch(value string) bool {
	switch strings.ToLower(value) {
	case "true", "false", "yes", "no", "on", "off", "none", "null", "enabled", "disabled", "required", "optional":
		return true
	}
	return len(value) <= 5 && strings.Trim(value, "0123456789") == ""
}
