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
		return lookUp(ctx, env, a.Path, func(x *index.Index, filter index.Filter) ([]string, error) {
			if a.Regex {
				return grep(ctx, x, a.Pattern, filter)
			}
			return search(ctx, env, x, a.Pattern, filter)
		})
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
		lines = append(lines, stoppedHere)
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

// lookUp lists what find finds in a file, folder or glob. Where the path names
// nothing, it looks everywhere and says so, which saves a request.
func lookUp(ctx context.Context, env Env, named string, find func(*index.Index, index.Filter) ([]string, error)) (string, error) {
	var lines []string
	remark := ""
	err := env.WithIndex(ctx, func(x *index.Index) (err error) {
		var filter index.Filter
		path, err := folder(env, named)
		if err == nil && path != "." {
			if filter.Path, err = x.ResolvePath(path); err != nil {
				filter.Path, err = x.ResolvePath("**/" + path)
			}
		}
		if err != nil {
			remark = fmt.Sprintf("The project has no %s. In the whole project:\n", named)
		}
		lines, err = find(x, filter)
		return err
	})
	return remark + listing(env, lines, "Nothing matches."), err
}
