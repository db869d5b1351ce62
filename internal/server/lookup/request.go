package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"darn/index"
	"darn/workspace"
)

const (
	rankedLimit = 10
	listLimit   = 200
	mostLimit   = 100_000
)

// Scope is what both requests take.
type Scope struct {
	Path     string `json:"path,omitempty" jsonschema:"only this folder, file or glob, from the workspace's root"`
	Language string `json:"language,omitempty" jsonschema:"only this language, such as go or python"`
	Kind     string `json:"kind,omitempty" jsonschema:"only this kind: function, method, class, type, constant, route, component..."`
	Limit    int    `json:"limit,omitempty" jsonschema:"the most entries to return; by default 10 if they are ranked, else 200"`
}

// SearchRequest is `darn search` as a server's client asks it.
type SearchRequest struct {
	Query string `json:"query" jsonschema:"a name, a few words, a bug report or a stack trace"`
	Scope
	Regex   bool `json:"regex,omitempty" jsonschema:"list the lines that match the query as an RE2 expression, unranked"`
	Explain bool `json:"explain,omitempty" jsonschema:"give each signal's share of the score"`
}

// SymbolsRequest is `darn symbols` as a server's client asks it.
type SymbolsRequest struct {
	Name string `json:"name,omitempty" jsonschema:"part of a name, in any case"`
	Scope
	Exact bool   `json:"exact,omitempty" jsonschema:"match the name whole and in its case"`
	Refs  string `json:"refs,omitempty" jsonschema:"list the lines that use this name, instead of definitions"`
}

// Search answers from the files as they are now.
func (l *Live) Search(ctx context.Context, r SearchRequest) (Answer, error) {
	if r.Query == "" || !r.Regex && strings.TrimSpace(r.Query) == "" {
		return Answer{}, Invalid{errors.New(`the query is empty; say what to find, such as "jwt authentication"`)}
	}
	return l.answer(ctx, r.Scope, func(s *snapshot, filter index.Filter, limit int) (Answer, error) {
		q := Query{Text: r.Query, Filter: filter, Limit: cmp.Or(r.Limit, rankedLimit), Regex: r.Regex, Explain: r.Explain}
		if r.Regex {
			q.Limit = limit + 1 // to see whether there are more
		}
		return Search(ctx, s.index, s.ws, q)
	})
}

// Symbols answers from the files as they are now.
func (l *Live) Symbols(ctx context.Context, r SymbolsRequest) (Answer, error) {
	name, refs := strings.TrimSpace(r.Name), strings.TrimSpace(r.Refs)
	if name != "" && refs != "" {
		return Answer{}, Invalid{errors.New("give name for definitions or refs for uses, not both")}
	}
	return l.answer(ctx, r.Scope, func(s *snapshot, filter index.Filter, limit int) (Answer, error) {
		filter.Name, filter.Exact = name, r.Exact
		if name == "" { // with one, an exact match comes first wherever it lies
			filter.Limit = limit + 1
		}
		return Symbols(ctx, s.index, filter, refs)
	})
}

func (l *Live) answer(ctx context.Context, scope Scope, ask func(s *snapshot, filter index.Filter, limit int) (Answer, error)) (Answer, error) {
	limit := cmp.Or(scope.Limit, listLimit)
	if limit < 1 || limit > mostLimit {
		return Answer{}, Invalid{fmt.Errorf("the limit is %d; ask for 1 to %d entries", limit, mostLimit)}
	}
	s, err := l.current(ctx)
	if err != nil {
		return Answer{}, err
	}
	defer s.readers.Done()
	filter, err := scope.filter(s.ws)
	if err != nil {
		return Answer{}, Invalid{err}
	}
	a, err := ask(s, filter, limit)
	a.Truncated = max(len(a.Results), len(a.Symbols), len(a.References)) > limit
	a.Results, a.Symbols, a.References = first(a.Results, limit), first(a.Symbols, limit), first(a.References, limit)
	return a, err
}

// filter confines the path, and makes it absolute because a client knows
// nothing of the server's current folder.
func (s Scope) filter(ws *workspace.Workspace) (index.Filter, error) {
	filter := index.Filter{Language: s.Language, Kind: s.Kind}
	if s.Path == "" {
		return filter, nil
	}
	path, err := ws.Clean(s.Path)
	filter.Path = filepath.Join(ws.Root(), path)
	return filter, err
}

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }
