package coder

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
)

// Lead is how much of a hidden line is given.
type Lead int

// The leads.
const (
	NoLead    Lead = iota
	FirstWord      // its keyword, or the name that it assigns to
	SomeWords      // up to a place that the seed picks: a long line is mostly right
)

func (l Lead) of(line string, seed int) string {
	if l == NoLead {
		return ""
	}
	first := firstWords(line)
	var cuts []int // before a word, where a tokenizer would cut too
	for i := len(first) + 2; i < len(line) && l == SomeWords; i++ {
		if line[i] == ' ' && line[i-1] != ' ' || unicode.IsLetter(rune(line[i])) && strings.ContainsRune("([.", rune(line[i-1])) {
			cuts = append(cuts, i)
		}
	}
	if len(cuts) == 0 {
		return first
	}
	return line[:cuts[rand.New(rand.NewPCG(uint64(seed), 0)).IntN(len(cuts))]]
}

// firstWords is the keyword that opens a line, or the name that it assigns to. It
// keeps the model's line in step with the code below, which it cannot see.
func firstWords(line string) string {
	fields := strings.Fields(line)
	lead := 0
	for lead < len(fields)-1 && slices.Contains([]string{"}", "else", "if", "elif", "while", "for", "return", "case", "yield", "const", "let", "var"}, fields[lead]) {
		lead++
	}
	if len(fields) > lead+2 && slices.Contains([]string{"=", ":=", "+=", "-="}, fields[lead+1]) && !strings.Contains(fields[lead], "[") {
		lead++
	}
	return strings.Join(fields[:lead], " ")
}
