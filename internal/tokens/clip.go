package tokens

import "strings"

// Clip brings text within about budget tokens by cutting out its middle, since
// what matters in an error or a diff is at its start or its end.
func Clip(text string, budget int) string {
	cost := Count(text)
	if cost <= budget {
		return text
	}
	half := len(text) * max(0, budget) / cost / 2
	return strings.ToValidUTF8(text[:half]+"\n[... cut ...]\n"+text[len(text)-half:], "")
}
