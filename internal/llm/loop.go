package llm

import (
	"strings"
	"time"
	"unicode"
)

// Code and tables repeat themselves too, so a repetition counts as a loop only once it
// is both longer than they usually are and costly to sit through.
const (
	fewestRepeats = 5
	suspectWords  = 1 << 10 // bytes of repeated text with words in it
	suspectData   = 8 << 10 // bytes of repeated numbers and marks
	certainLoop   = 32 << 10
	loopPatience  = 5 * time.Second
	checkEvery    = 128 // bytes
)

// A loopWatch follows a growing text.
type loopWatch struct {
	checked int
	since   time.Time // when the repetition that is going on became suspect
}

func (w *loopWatch) looping(text, prompt string, now time.Time) bool {
	if len(text) < w.checked+checkEvery {
		return false
	}
	w.checked = len(text)
	span, period := repetition(text)
	repeated, least := text[len(text)-span:], suspectData
	if unit := repeated[:period]; strings.ContainsFunc(unit, isWordLetter) || strings.TrimSpace(unit) == "" {
		least = suspectWords
	}
	if span < least || strings.Contains(prompt, repeated) { // the model may be copying a file
		w.since = time.Time{}
		return false
	}
	if w.since.IsZero() {
		w.since = now
	}
	return span >= certainLoop || now.Sub(w.since) >= loopPatience
}

// isWordLetter leaves out the letters of hexadecimal numbers.
func isWordLetter(r rune) bool {
	return unicode.IsLetter(r) && !strings.ContainsRune("abcdefxABCDEFX", r)
}

// repetition finds the longest end of text that is one unit over and over, and the
// unit's length. It runs the Knuth-Morris-Pratt prefix function backwards.
func repetition(text string) (span, period int) {
	last := len(text) - 1
	border := make([]int32, min(len(text), certainLoop))
	for i, k := 1, 0; i < len(border); i++ {
		for k > 0 && text[last-i] != text[last-k] {
			k = int(border[k-1])
		}
		if text[last-i] == text[last-k] {
			k++
		}
		border[i] = int32(k)
		if unit := i + 1 - k; i+1 >= fewestRepeats*unit {
			span, period = i+1, unit
		}
	}
	return span, period
}
