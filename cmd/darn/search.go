package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"darn/index"
	"darn/index/syntax"
	"darn/internal/ui"
	"darn/retrieval"
	"darn/workspace"
)

// searchResult is one line of the answer, in the shape that --json prints.
type searchResult struct {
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

type searchOptions struct {
	filter         index.Filter
	limit          int
	regex, explain bool
}

func (a *app) searchCommand() *cobra.Command {
	var opts searchOptions
	cmd := &cobra.Command{
		Use:   `search "query"`,
		Short: "Find code by a name, a few words, a bug report or a stack trace",
		Long:  "Rank the workspace's definitions for a query, with no model. A query of - is read from standard input.",
		Example: `  darn search "jwt authentication"
  pytest 2>&1 | darn search -
  darn search --regex 'TODO\(\w+\)' --language go`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.limit < 1 {
				return usage(fmt.Errorf("-n is %d; ask for one result or more", opts.limit))
			}
			if opts.regex && !cmd.Flags().Changed("limit") {
				opts.limit = 0
			}
			query, err := a.searchQuery(args, opts.regex)
			if err != nil {
				return usage(err)
			}
			results, err := a.search(cmd.Context(), query, opts)
			if err != nil {
				return err
			}
			return a.printResults(results)
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&opts.limit, "limit", "n", 10, "show at most `N` results; --regex shows all unless this is given")
	flags.StringVar(&opts.filter.Path, "path", "", "only under `DIR`, which may also be a file or a glob")
	flags.StringVar(&opts.filter.Language, "language", "", "only files in `LANGUAGE`, such as go or python")
	flags.StringVar(&opts.filter.Kind, "kind", "", "only this `KIND`: function, method, class, type, constant, route, component...")
	flags.BoolVar(&opts.regex, "regex", false, "list the lines that match the query as a regular expression, unranked")
	flags.BoolVar(&opts.explain, "explain", false, "show each signal's share of the score")
	return cmd
}

func (a *app) searchQuery(args []string, regex bool) (string, error) {
	const limit = 16 << 20
	query := strings.Join(args, " ")
	if query == "-" {
		raw, err := io.ReadAll(io.LimitReader(a.ui.In, limit+1))
		if err != nil {
			return "", fmt.Errorf("read the query from standard input: %w", err)
		}
		text, ok := workspace.View(raw)
		if !ok || len(raw) > limit {
			return "", fmt.Errorf("standard input is not text, or is over %d MiB; pipe in the part that matters", limit>>20)
		}
		query = strings.TrimRight(string(text), "\n")
	}
	if query == "" || !regex && strings.TrimSpace(query) == "" {
		return "", errors.New(`the query is empty; say what to find, as in: darn search "jwt authentication"`)
	}
	return query, nil
}

func (a *app) search(ctx context.Context, query string, opts searchOptions) ([]searchResult, error) {
	var pattern *regexp.Regexp
	if opts.regex {
		var err error
		if pattern, err = regexp.Compile(query); err != nil {
			return nil, usage(fmt.Errorf("%w; the syntax is Go's (RE2), where a backslash makes a mark literal", err))
		}
	}
	ws, err := a.workspace()
	if err != nil {
		return nil, err
	}
	x, err := a.updateIndex(ctx, ws, false)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	if opts.filter.Path, err = x.ResolvePath(opts.filter.Path); err != nil {
		return nil, usage(err)
	}
	if opts.regex {
		matches, err := x.Grep(ctx, pattern, opts.filter, opts.limit)
		return matchResults(matches), err
	}
	hits, err := retrieval.Search(ctx, x, ws, retrieval.Query{
		Text: query, Path: opts.filter.Path, Language: opts.filter.Language, Kind: opts.filter.Kind, Limit: opts.limit,
	})
	return hitResults(hits, retrieval.Excerpts(ws, hits), opts.explain), err
}

func hitResults(hits []retrieval.Hit, excerpts []retrieval.Excerpt, explain bool) []searchResult {
	const width = 160
	results := make([]searchResult, len(hits))
	for i, hit := range hits {
		results[i] = searchResult{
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

func matchResults(matches []index.Match) []searchResult {
	results := make([]searchResult, len(matches))
	for i, m := range matches {
		results[i] = searchResult{
			Path: m.Path, StartLine: m.Line, EndLine: m.Line, Symbol: m.Enclosing.Name, Parent: m.Enclosing.Parent,
			Kind: cmp.Or(m.Enclosing.Kind, "text"), Line: m.Line, Snippet: strings.TrimSpace(m.Text),
		}
	}
	return results
}

func (a *app) printResults(results []searchResult) (err error) {
	if a.json {
		err = a.ui.JSON(map[string]any{"results": results})
	} else {
		a.ui.ClearStatus()
		out := bufio.NewWriter(a.ui.Out)
		for _, r := range results {
			a.printResult(out, r)
		}
		err = out.Flush()
	}
	if err == nil && len(results) == 0 {
		a.ui.Note("Nothing found. Try other words, fewer filters, or --regex for exact text.")
		return errQuiet
	}
	return err
}

func (a *app) printResult(out io.Writer, r searchResult) {
	style := a.ui.OutStyle
	heading := a.sourceLine(r.Path, r.StartLine)
	if r.Symbol != "" {
		name := dottedName(syntax.Symbol{Name: r.Symbol, Parent: r.Parent})
		heading += fmt.Sprintf("  %s %s", r.Kind, style.Bold(ui.Printable(name)))
	}
	if r.StartLine == r.EndLine && r.Line >= r.StartLine {
		fmt.Fprintf(out, "%s  %s\n", heading, ui.Printable(r.Snippet))
	} else {
		fmt.Fprintf(out, "%s\n%s  %s\n", heading, style.Dim(fmt.Sprintf("%6d", r.Line)), ui.Printable(r.Snippet))
	}
	if len(r.Signals) > 0 {
		var shares []string
		for _, signal := range r.Signals {
			if math.Abs(signal.Share) >= 0.005 {
				shares = append(shares, fmt.Sprintf("%s %.0f%%", signal.Name, 100*signal.Share))
			}
		}
		fmt.Fprintln(out, style.Dim(fmt.Sprintf("        score %.1f: %s", r.Score, strings.Join(shares, ", "))))
	}
}
