// Package secret finds secret files and values, and masks the values.
package secret

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
)

// Masker replaces secret values with stable masks.
type Masker struct{ values []string }

// Load collects the secret values of the workspace at root and of environ.
func Load(root string, environ []string) *Masker {
	data, _ := os.ReadFile(filepath.Join(root, ".env"))
	m := &Masker{}
	for _, line := range append(strings.Split(string(data), "\n"), environ...) {
		name, value, _ := strings.Cut(line, "=")
		value = strings.Trim(value, "\"' \r")
		if len(value) >= 8 && (strings.HasSuffix(name, "TOKEN") || strings.HasSuffix(name, "KEY") || strings.HasSuffix(name, "PASSWORD")) {
			m.values = append(m.values, value)
		}
	}
	return m
}

// Mask replaces each secret in text. Line counts are kept.
func (m *Masker) Mask(text string) string { return string(m.MaskBytes([]byte(text))) }

// MaskBytes is Mask for bytes. Text without secrets is not copied.
func (m *Masker) MaskBytes(text []byte) []byte {
	for _, value := range m.values {
		if bytes.Contains(text, []byte(value)) {
			sum := sha256.Sum256([]byte(value))
			text = bytes.ReplaceAll(text, []byte(value), []byte("REDACTED_"+hex.EncodeToString(sum[:3])))
		}
	}
	return text
}

// Fingerprint changes whenever the same text could be masked differently.
func (m *Masker) Fingerprint() string {
	sum := sha256.Sum256([]byte(strings.Join(m.values, "\n")))
	return hex.EncodeToString(sum[:8])
}
