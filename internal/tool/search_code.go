package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"darn/index"
	"darn/retrieval"
)

//go:embed search_code.txt
var searchCodeDescription string

type searchArguments struct {
	Pattern string `json:"pattern"`
	Regex   bool   `json:"regex,omitempty"`
	Path    string `json:"path,omitempty"`
}

const mostMatches = 200

func searchCode() Tool {
	return New("search_code", searchCodeDescription, func(ctx context.Context, env Env, a searchArguments) (string, error) {
		if strings.TrimSpace(a.Pattern) == "" {
			return "", errors.New("pattern is empty; give a name or a few words")
		}
		var lines []string
		err := withFilter(ctx, env, a.Path, func(x *index.Index, filter index.Filter) (err error) {
			if a.Regex {
				lines, err = grep(ctx, x, a.Pattern, filter)
			} else {
				lines, err = search(ctx, env, x, a.Pattern, filter)
			}
			return err
		})
		return listing(env, lines, "Nothing matches."), err
	})
}

// search lists the lines that hold the text as it is, or as the regular
// expression that it looks like. Where those are none or too many, it ranks.
func search(ctx context.Context, env Env, x *index.Index, pattern string, filter index.Filter) ([]string, error) {
	const few, mostHits = 30, 10
	lines, err := grep(ctx, x, regexp.QuoteMeta(pattern), filter)
	if _, invalid := regexp.Compile(pattern); err == nil && len(lines) == 0 && invalid == nil && strings.ContainsAny(pattern, `|\^*[`) {
		lines, err = grep(ctx, x, pattern, filter)
	}
	isWords := strings.Contains(pattern, " ") && regexp.QuoteMeta(pattern) == pattern
	if err != nil || len(lines) > 0 && len(lines) <= few && !isWords {
		return lines, err
	}
	hits, err := retrieval.Search(ctx, x, env.Workspace(), retrieval.Query{Text: pattern, Path: filter.Path, Limit: mostHits})
	var ranked []string
	for i, excerpt := range retrieval.Excerpts(env.Workspace(), hits) {
		ranked = append(ranked, place(hits[i].Path, excerpt.Line, excerpt.Text, hits[i].Name))
	}
	return distinct(append(ranked, lines...)), err
}

func grep(ctx context.Context, x *index.Index, pattern string, filter index.Filter) ([]string, error) {
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%w; correct it, or leave regex out", err)
	}
	matches, err := x.Grep(ctx, expression, filter, mostMatches)
	var lines []string
	for _, match := range matches {
		lines = append(lines, place(match.Path, match.Line, match.Text, match.Enclosing.Name))
	}
	if len(lines) == mostMatches {
		lines = append(lines, "[the search stopped here]")
	}
	return lines, err
}

// place is one line of a file, and the definition that it lies in.
func place(path string, line int, text, inside string) string {
	text = fmt.Sprintf("%s:%d: %.200s", path, line, strings.TrimSpace(text))
	if !strings.Contains(text, inside) {
		text += "  (in " + inside + ")"
	}
	return text
}

func distinct(lines []string) (kept []string) {
	seen := map[string]bool{}
	for _, line := range lines {
		if !seen[line] {
			seen[line], kept = true, append(kept, line)
		}
	}
	return kept
}

// withFilter lends the index, and a filter for a file, folder or glob.
func withFilter(ctx context.Context, env Env, named string, use func(*index.Index, index.Filter) error) error {
	path, err := folder(env, named)
	if err != nil {
		return err
	}
	return env.WithIndex(ctx, func(x *index.Index) error {
		var filter index.Filter
		if path != "." {
			if filter.Path, err = x.ResolvePath(path); err != nil {
				return fmt.Errorf("%w, or leave path out", err)
			}
		}
		return use(x, filter)
	})
}
