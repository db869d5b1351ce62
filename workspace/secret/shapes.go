package secret

import (
	"bytes"
	"strings"
)

// The shortest values that count as secret by shape alone.
const (
	minShaped   = 8  // repeated elsewhere in the text
	minQuoted   = 10 // in quotes, after a secret's name
	minUnquoted = 20
)

// findShapes returns the places of secret-shaped values. It runs over every
// indexed file, so each search skips most bytes and none is a regular expression.
func findShapes(text []byte) []span {
	spans := findLongTokens(text, nil)
	spans = findQuoted(text, '"', spans)
	spans = findQuoted(text, '\'', spans)
	spans = findAddressPasswords(text, spans)
	return findPrivateKeys(text, spans)
}

// findLongTokens judges each run of at least minUnquoted token characters. It
// reads backward from where such a run would have to reach.
func findLongTokens(text []byte, spans []span) []span {
	for from := 0; from+minUnquoted <= len(text); {
		i := from + minUnquoted - 1
		for i >= from && isTokenByte(text[i]) {
			i--
		}
		if i >= from {
			from = i + 1
			continue
		}
		to := endOfToken(text, from+minUnquoted)
		if s, ok := judgeToken(text, from, to); ok {
			spans, to = append(spans, s), s.to
		}
		from = to + 1
	}
	return spans
}

func endOfToken(text []byte, i int) int {
	for i < len(text) && isTokenByte(text[i]) {
		i++
	}
	return i
}

func judgeToken(text []byte, from, to int) (span, bool) {
	// A token may follow a slash, as in an address, or the n of an escaped line end.
	for at := from; at+minUnquoted <= to; at++ {
		if at == from || text[at-1] == '/' || at == from+1 && from > 0 && text[from-1] == '\\' {
			if end, ok := issuedToken(text, at, to); ok {
				return span{at, end}, true
			}
		}
	}
	before := text[max(0, from-80):from]
	if len(before) == 0 || !strings.ContainsRune("=: \t\"'`>/", rune(before[len(before)-1])) && !bytes.HasSuffix(before, []byte("hooks.slack.")) {
		return span{}, false
	}
	bare := bytes.TrimRight(before, "\"'`")
	introduced := bytes.HasSuffix(bare, []byte("Bearer ")) || bytes.HasSuffix(bare, []byte("Basic ")) ||
		bytes.HasSuffix(before, []byte("hooks.slack.")) || assignedName(bare) == surelySecret
	if !introduced || !looksRandom(string(text[from:to])) {
		return span{}, false
	}
	if isQuoted := len(bare) < len(before); !isQuoted && isIdentifier(string(text[from:to])) {
		return span{}, false
	}
	for to+1 < len(text) && text[to] == '.' && endOfToken(text, to+1) > to+minShaped {
		to = endOfToken(text, to+1)
	}
	return span{from, to}, true
}

// issuedToken recognises the formats that services give their keys, and
// returns where the key ends.
func issuedToken(text []byte, from, to int) (end int, ok bool) {
	token := text[from:to]
	if bytes.HasPrefix(token, []byte("eyJ")) && bytes.HasPrefix(text[to:], []byte(".eyJ")) { // a signed JSON Web Token
		dot := endOfToken(text, to+1)
		end = endOfToken(text, min(dot+1, len(text)))
		return end, end > dot+minUnquoted && text[dot] == '.'
	}
	if len(token) == 22 && from >= 3 && string(text[from-3:from]) == "SG." && to < len(text) && text[to] == '.' { // SendGrid
		return endOfToken(text, to+1), true
	}
	for _, prefix := range issuedPrefixes(token[0]) {
		if len(token) < len(prefix) || string(token[:len(prefix)]) != prefix {
			continue
		}
		body := string(token[len(prefix):])
		if prefix == "AKIA" || prefix == "ASIA" {
			return to, len(body) == 16 && body == strings.ToUpper(body) && !strings.ContainsAny(body, "_-/+")
		}
		// The longer prefixes are evidence enough, whatever follows, short of a filler.
		isSure := len(prefix) > 3 && prefix != "npm_" && strings.ContainsAny(body, "0123456789")
		return to, isSure || looksRandom(body)
	}
	return 0, false
}

func issuedPrefixes(first byte) []string { return prefixesByInitial[first&127] }

var prefixesByInitial = [128][]string{
	'A': {"AKIA", "ASIA", "AIza", "AGE-SECRET-KEY-1"},
	'G': {"GOCSPX-"},
	'd': {"dop_v1_", "dckr_pat_"},
	'g': {"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "gsk_"},
	'h': {"hf_"},
	'n': {"npm_"},
	'p': {"pypi-AgE"},
	'r': {"rk_live_"},
	's': {"sk_live_", "sk_test_", "sk-ant-", "sk-proj-", "sk-", "shpat_", "shpss_"},
	'w': {"whsec_"},
	'x': {"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"},
}

// findQuoted finds random strings that are given to a secret's name.
func findQuoted(text []byte, quote byte, spans []span) []span {
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], quote)
		if i < 0 {
			return spans
		}
		opening := at + i
		at = opening + 1
		if opening == 0 || text[opening-1] != ' ' && text[opening-1] != '=' && text[opening-1] != ':' {
			continue
		}
		end := at
		for end < len(text) && text[end] > ' ' && text[end] != quote {
			end++
		}
		if end-at < minQuoted || end == len(text) || text[end] != quote || assignedName(text[max(0, opening-80):opening]) != surelySecret {
			continue
		}
		if value := string(text[at:end]); looksRandom(value) && !isPlaceholder(value) && !isSetting(value) && !strings.Contains(value, `\`) {
			spans = append(spans, span{at, end})
		}
	}
}

// assignedName judges the name that before ends with, if an assignment follows it.
func assignedName(before []byte) strength {
	before = bytes.TrimRight(before, " \t")
	if len(before) == 0 || !strings.ContainsRune("=:>", rune(before[len(before)-1])) {
		return notSecret
	}
	before = bytes.TrimRight(before, "=:>\"'] \t")
	for _, annotation := range []string{": str", ": string", ": String", ": &str", " string"} {
		before = bytes.TrimSuffix(before, []byte(annotation))
	}
	start := len(before)
	for start > 0 && (isWordByte(before[start-1]) || before[start-1] == '-' || before[start-1] == '.') {
		start--
	}
	return nameStrength(string(before[start:]))
}

// findAddressPasswords finds the password in scheme://user:password@host.
func findAddressPasswords(text []byte, spans []span) []span {
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], '@')
		if i < 0 {
			return spans
		}
		sign := at + i
		at = sign + 1
		start := sign
		for start > max(0, sign-256) && text[start-1] > ' ' && !strings.ContainsRune("/\"'`", rune(text[start-1])) {
			start--
		}
		colon := bytes.IndexByte(text[start:sign], ':')
		if colon < 0 || !bytes.HasSuffix(text[:start], []byte("://")) {
			continue
		}
		password := string(text[start+colon+1 : sign])
		if len(password) >= minKnown && !isWord(password) && !isPlaceholder(password) && !strings.HasPrefix(password, "%(") {
			spans = append(spans, span{start + colon + 1, sign})
		}
	}
}

// findPrivateKeys finds each line of Base64 in a PEM or OpenPGP private key,
// also where the block is written as string literals.
func findPrivateKeys(text []byte, spans []span) []span {
	const marker, maxGap = "VATE KEY", 120
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte(marker))
		if i < 0 {
			return spans
		}
		isStart := bytes.Contains(text[max(at, at+i-24):at+i], []byte("BEGIN "))
		at += i + len(marker)
		for last, inBody := at, false; isStart && at < len(text) && at-last < maxGap; {
			if text[at] == '\\' { // an escaped line end
				at = min(at+2, len(text))
				continue
			}
			end := endOfToken(text, at)
			token := string(text[at:end])
			if strings.Contains(token, "-END") {
				break
			}
			isFull := len(token) >= minUnquoted && !strings.ContainsAny(token, "_-") && (len(token) >= 60 || (inBody || len(token) >= 40) && looksRandom(token))
			isTail := inBody && len(token) > 1 && bytes.Contains(text[end:min(end+24, len(text))], []byte("-----END"))
			if (isFull || isTail) && !strings.Contains(token, maskPrefix) {
				spans, last, inBody = append(spans, span{at, end}), end, isFull
			}
			at = max(end, at+1)
		}
	}
}
