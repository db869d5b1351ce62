package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"darn/index"
	"darn/internal/server/lookup"
	"darn/internal/ui"
	"darn/workspace"
)

func (a *app) searchCommand() *cobra.Command {
	var query lookup.Query
	cmd := &cobra.Command{
		Use:   `search "query"`,
		Short: "Find code by a name, a few words, a bug report or a stack trace",
		Long:  "Rank the workspace's definitions for a query, with no model. A query of - is read from standard input.",
		Example: `  darn search "jwt authentication"
  pytest 2>&1 | darn search -
  darn search --regex 'TODO\(\w+\)' --language go`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if query.Limit < 1 {
				return usage(fmt.Errorf("-n is %d; ask for one result or more", query.Limit))
			}
			if query.Regex && !cmd.Flags().Changed("limit") {
				query.Limit = 0
			}
			if query.Text, err = a.searchQuery(cmd.Context(), args, query.Regex); err != nil {
				return usage(err)
			}
			answer, err := a.lookUp(cmd.Context(), func(x *index.Index, ws *workspace.Workspace) (lookup.Answer, error) {
				return lookup.Search(cmd.Context(), x, ws, query)
			})
			if err != nil {
				return err
			}
			return a.printResults(answer)
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&query.Limit, "limit", "n", 10, "show at most `N` results; --regex shows all unless this is given")
	flags.StringVar(&query.Filter.Path, "path", "", "only under `DIR`, which may also be a file or a glob")
	flags.StringVar(&query.Filter.Language, "language", "", "only files in `LANGUAGE`, such as go or python")
	flags.StringVar(&query.Filter.Kind, "kind", "", "only this `KIND`: function, method, class, type, constant, route, component...")
	flags.BoolVar(&query.Regex, "regex", false, "list the lines that match the query as a regular expression, unranked")
	flags.BoolVar(&query.Explain, "explain", false, "show each signal's share of the score")
	return cmd
}

func (a *app) searchQuery(ctx context.Context, args []string, regex bool) (string, error) {
	query := strings.Join(args, " ")
	if query == "-" {
		text, err := a.readInput(ctx, 16<<20)
		if err != nil {
			return "", err
		}
		query = strings.TrimRight(text, "\n")
	}
	if query == "" || !regex && strings.TrimSpace(query) == "" {
		return "", errors.New(`the query is empty; say what to find, as in: darn search "jwt authentication"`)
	}
	return query, nil
}

// lookUp puts a question to the index, once that is up to date.
func (a *app) lookUp(ctx context.Context, ask func(*index.Index, *workspace.Workspace) (lookup.Answer, error)) (lookup.Answer, error) {
	ws, err := a.workspace()
	if err != nil {
		return lookup.Answer{}, err
	}
	x, err := a.updateIndex(ctx, ws, false)
	if err != nil {
		return lookup.Answer{}, err
	}
	defer x.Close()
	answer, err := ask(x, ws)
	if errors.As(err, new(lookup.Invalid)) {
		err = usage(err)
	}
	return answer, err
}

func (a *app) printResults(answer lookup.Answer) (err error) {
	if a.json {
		err = a.ui.JSON(answer)
	} else {
		a.ui.ClearStatus()
		out := bufio.NewWriter(a.ui.Out)
		for _, r := range answer.Results {
			a.printResult(out, r)
		}
		err = out.Flush()
	}
	if err == nil && len(answer.Results) == 0 {
		a.ui.Note("Nothing found. Try other words, fewer filters, or --regex for exact text.")
		return errQuiet
	}
	return err
}

func (a *app) printResult(out io.Writer, r lookup.Result) {
	style := a.ui.OutStyle
	heading := a.sourceLine(r.Path, r.StartLine)
	if r.Symbol != "" {
		name := lookup.Dotted(r.Parent, r.Symbol)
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
