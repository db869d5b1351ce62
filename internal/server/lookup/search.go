// Package lookup answers questions about the index in the JSON shapes that
// the commands and the servers share.
package lookup

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"darn/index"
	"darn/retrieval"
	"darn/workspace"
)

// Invalid is an error in the question, which asking again will not mend.
type Invalid struct{ error }

func (e Invalid) Unwrap() error { return e.error }

// Query is a search.
type Query struct {
	Text    string
	Filter  index.Filter // its Path as typed
	Limit   int          // 0 lets a Regex list every line
	Regex   bool
	Explain bool
}

// Result is one place that a search found.
type Result struct {
	Path      string             `json:"path"`
	StartLine int                `json:"start_line"`
	EndLine   int                `json:"end_line"`
	Symbol    string             `json:"symbol"`
	Parent    string             `json:"parent,omitempty"`
	Kind      string             `json:"kind"`
	Score     float64            `json:"score"`
	Line      int                `json:"line"`
	Snippet   string             `json:"snippet"`
	Signals   []retrieval.Signal `json:"signals,omitempty"`
}

// Answer is the reply to any question. It has the one list that was asked for.
type Answer struct {
	Results    []Result    `json:"results,omitzero"`
	Symbols    []Symbol    `json:"symbols,omitzero"`
	References []Reference `json:"references,omitzero"`
	Truncated  bool        `json:"truncated,omitempty"` // a server cut an unranked list at its limit
}

// Search ranks definitions for a query, or lists the lines that match it.
func Search(ctx context.Context, x *index.Index, ws *workspace.Workspace, q Query) (_ Answer, err error) {
	if q.Filter, err = x.Resolve(q.Filter); err != nil {
		return Answer{}, Invalid{err}
	}
	if q.Regex {
		pattern, err := regexp.Compile(q.Text)
		if err != nil {
			return Answer{}, Invalid{fmt.Errorf("%w; the syntax is Go's (RE2), where a backslash makes a mark literal", err)}
		}
		matches, err := x.Grep(ctx, pattern, q.Filter, q.Limit)
		return Answer{Results: matchResults(matches)}, err
	}
	hits, err := retrieval.Search(ctx, x, ws, retrieval.Query{
		Text: q.Text, Path: q.Filter.Path, Language: q.Filter.Language, Kind: q.Filter.Kind, Limit: q.Limit,
	})
	return Answer{Results: hitResults(hits, retrieval.Excerpts(ws, hits), q.Explain)}, err
}

func hitResults(hits []retrieval.Hit, excerpts []retrieval.Excerpt, explain bool) []Result {
	const width = 160
	results := make([]Result, len(hits))
	for i, hit := range hits {
		results[i] = Result{
			Path: hit.Path, StartLine: hit.StartLine, EndLine: hit.EndLine,
			Symbol: hit.Name, Parent: hit.Parent, Kind: cmp.Or(hit.Kind, "text"), Score: math.Round(hit.Score*1000) / 1000,
			Line: excerpts[i].Line, Snippet: ansi.Truncate(excerpts[i].Text, width, "…"),
		}
		if explain {
			results[i].Signals = hit.Signals
		}
	}
	return results
}

func matchResults(matches []index.Match) []Result {
	results := make([]Result, len(matches))
	for i, m := range matches {
		results[i] = Result{
			Path: m.Path, StartLine: m.Line, EndLine: m.Line, Symbol: m.Enclosing.Name, Parent: m.Enclosing.Parent,
			Kind: cmp.Or(m.Enclosing.Kind, "text"), Line: m.Line, Snippet: strings.TrimSpace(m.Text),
		}
	}
	return results
}
