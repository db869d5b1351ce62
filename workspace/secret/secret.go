// Package secret finds secret files and values, and masks the values.
//
// A value is secret because it is known, from the workspace's secret files or
// the environment, or because of its shape. Its mask is an identifier, so that
// masked code still parses, and follows from the value, so that it is the same
// in every file, prompt and run.
package secret

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// rulesVersion changes with the rules, so that an index masks its files anew.
const rulesVersion = "3"

const (
	maskPrefix = "REDACTED_"
	maskDigits = 6
)

// Masker replaces secret values with masks. It is safe for concurrent use.
type Masker struct {
	known       *valueSet
	words       []namedValue // secret only beside their names
	fingerprint string
}

// Masks holds the values behind the masks in one text. A mask that stands for
// two values maps to "".
type Masks map[string]string

// span is the place of a secret in a text. It never holds a line end.
type span struct{ from, to int }

// Mask replaces each secret in text. Line counts are kept.
func (m *Masker) Mask(text string) string {
	masked, _ := m.MaskReversibly(text)
	return masked
}

// MaskBytes is Mask for bytes. Text without secrets is not copied.
func (m *Masker) MaskBytes(text []byte) []byte {
	masked, _ := m.mask(text)
	return masked
}

// MaskReversibly is Mask for text that is to be edited and given to Unmask.
func (m *Masker) MaskReversibly(text string) (string, Masks) {
	masked, masks := m.mask([]byte(text))
	if masks == nil {
		return text, nil
	}
	return string(masked), masks
}

// Unmask puts the values back into an edited text, which began as the masked
// form of original. It refuses a mask that it cannot restore, and an edit that
// moves a secret to where it would no longer be recognised.
func (m *Masker) Unmask(edited, original string, masks Masks) (string, error) {
	var out strings.Builder
	var restored []string
	for {
		before, after, found := strings.Cut(edited, maskPrefix)
		out.WriteString(before)
		if !found {
			break
		}
		digits := after[:min(maskDigits, len(after)-len(strings.TrimLeft(after, "0123456789abcdef")))]
		mask := maskPrefix + digits
		edited = after[len(digits):]
		value, isOurs := masks[mask]
		// Anything new that starts like a mask may be one that the model mangled.
		isNew := !strings.Contains(original, mask+edited[:min(1, len(edited))])
		switch {
		case value != "":
			out.WriteString(value)
			restored = append(restored, value)
		case isOurs || isNew && (len(masks) > 0 || len(digits) > maskDigits/2):
			return "", fmt.Errorf("%s stands for a secret that darn cannot put in this file; leave masks exactly where they are, and add none", mask)
		default:
			out.WriteString(mask)
		}
	}
	if len(restored) > 0 {
		was, now := m.Mask(original), m.Mask(out.String())
		exposed := func(value string) bool {
			return !isWord(value) && strings.Contains(now, value) && !strings.Contains(was, value)
		}
		if slices.ContainsFunc(restored, exposed) {
			return "", errors.New("the change would expose a secret; keep each " + maskPrefix + " mask beside the name that it has now")
		}
	}
	return out.String(), nil
}

// Fingerprint changes whenever the same text could be masked differently.
func (m *Masker) Fingerprint() string { return m.fingerprint }

func (m *Masker) mask(text []byte) ([]byte, Masks) {
	spans := findShapes(text)
	if len(spans) > 0 {
		// What is secret in one place is secret in the rest of the text.
		values := map[string]bool{}
		for _, s := range spans {
			if s.to-s.from >= minShaped {
				values[string(text[s.from:s.to])] = true
			}
		}
		spans = newValueSet(slices.Collect(maps.Keys(values))).find(text, spans)
	}
	spans = m.known.find(text, spans)
	for _, word := range m.words {
		spans = word.find(text, spans)
	}
	if len(spans) == 0 {
		return text, nil
	}
	out, masks, done := make([]byte, 0, len(text)), Masks{}, 0
	for _, s := range merge(spans) {
		value := string(text[s.from:s.to])
		mask := maskOf(value)
		if other, seen := masks[mask]; seen && other != value {
			value = ""
		}
		masks[mask] = value
		out, done = append(append(out, text[done:s.from]...), mask...), s.to
	}
	for _, rest := range bytes.Split(text, []byte(maskPrefix))[1:] {
		if mask := maskPrefix + string(rest[:min(maskDigits, len(rest))]); masks[mask] != "" {
			masks[mask] = "" // it is also there as plain text
		}
	}
	return append(out, text[done:]...), masks
}

func merge(spans []span) (merged []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.from < merged[last].to {
			merged[last].to = max(merged[last].to, s.to)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// maskOf keeps so little of the hash that it cannot single out a guessed value
// among more than a few million.
func maskOf(value string) string {
	sum := sha256.Sum256([]byte(value))
	return maskPrefix + hex.EncodeToString(sum[:maskDigits/2])
}
