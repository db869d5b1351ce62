package terms

// stem cuts common English endings from a lower-case word, in place, so that
// parse, parses, parser and parsing are one term. A stem need not be a word.
func stem(w []byte) []byte {
	if len(w) < 4 {
		return w
	}
	if last, before := w[len(w)-1], w[len(w)-2]; last == 's' && before != 's' && before != 'u' {
		w = w[:len(w)-1]
	}
	switch {
	case ends(w, "ization", 3), ends(w, "uration", 3):
		w = w[:len(w)-len("ation")]
	case ends(w, "tion", 3), ends(w, "ssion", 3):
		w = w[:len(w)-len("ion")]
	case ends(w, "ing", 3) && hasVowel(w[:len(w)-3]):
		w = w[:len(w)-len("ing")]
	case ends(w, "ed", 3) && w[len(w)-3] != 'e':
		w = w[:len(w)-len("ed")]
	}
	// A second step, so that "rendering" and "render" end alike.
	if ends(w, "er", 4) || ends(w, "tor", 4) || ends(w, "ssor", 3) {
		w = w[:len(w)-2]
	}
	if len(w) < 4 {
		return w
	}
	switch last := w[len(w)-1]; {
	case last == 'e', last == w[len(w)-2] && isLower(last) && last != 's':
		w = w[:len(w)-1]
	case last == 'y':
		w[len(w)-1] = 'i'
	}
	return w
}

// ends reports whether w has the suffix after at least keep other bytes.
func ends(w []byte, suffix string, keep int) bool {
	at := len(w) - len(suffix)
	return at >= keep && w[len(w)-1] == suffix[len(suffix)-1] && string(w[at:]) == suffix
}

func hasVowel(w []byte) bool {
	for _, c := range w {
		switch c {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			return true
		}
	}
	return false
}

// isStopWord reports English glue, and keywords that nearly every definition holds.
func isStopWord(w []byte) bool {
	switch string(w) {
	case "am", "an", "as", "at", "be", "by", "do", "if", "in", "is", "it", "me", "my", "no", "of", "on", "or",
		"so", "to", "us", "we", "and", "are", "but", "can", "did", "for", "had", "has", "how", "its", "may",
		"not", "our", "the", "too", "was", "who", "why", "you", "also", "been", "does", "from", "have", "here",
		"into", "just", "such", "than", "that", "them", "then", "they", "this", "very", "were", "what", "when",
		"will", "with", "your", "about", "being", "could", "their", "there", "these", "those", "which",
		"would", "should", "because",
		"def", "fn", "let", "mut", "nil", "pub", "var", "else", "elif", "func", "self", "void", "const", "return":
		return true
	}
	return false
}
