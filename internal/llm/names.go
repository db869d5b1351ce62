package llm

import (
	"slices"
	"strconv"
	"strings"
)

func isCloudName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ":cloud") || strings.Contains(name, ":") && strings.HasSuffix(name, "-cloud")
}

func canonical(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ":local"), ":latest")
	return strings.TrimPrefix(strings.TrimPrefix(name, "registry.ollama.ai/"), "library/")
}

// billions finds a parameter count, such as 7b or 135M, in a model's name or size.
func billions(text string) float64 {
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("-_:/ ", r) }) {
		scale := map[byte]float64{'m': 1e-3, 'b': 1, 't': 1e3}[word[len(word)-1]]
		if n, err := strconv.ParseFloat(word[:len(word)-1], 64); err == nil && n*scale >= 0.01 {
			return n * scale
		}
	}
	return 0
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
