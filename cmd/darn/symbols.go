package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"darn/index"
	"darn/index/syntax"
	"darn/internal/ui"
)

func (a *app) symbolsCommand() *cobra.Command {
	var filter index.Filter
	var refs string
	cmd := &cobra.Command{
		Use:   "symbols [NAME]",
		Short: "List definitions, routes and components, or where a name is used",
		Long:  "List the symbols whose names contain NAME, in any case. Those with exactly that name come first.",
		Example: `  darn symbols Close
  darn symbols --kind route
  darn symbols --refs VerifyJWT --path internal`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			filter.Name, refs = strings.TrimSpace(strings.Join(args, "")), strings.TrimSpace(refs)
			if cmd.Flags().Changed("refs") && (refs == "" || filter.Name != "") {
				return usage(errors.New("--refs takes the one name to look for, as in `darn symbols --refs Close`"))
			}
			return a.symbols(cmd.Context(), filter, refs)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&filter.Kind, "kind", "", "only this `KIND`: function, method, class, type, constant, route, component...")
	flags.StringVar(&filter.Path, "path", "", "only under `DIR`, which may also be a file or a glob")
	flags.StringVar(&filter.Language, "language", "", "only files in `LANGUAGE`, such as go or python")
	flags.BoolVar(&filter.Exact, "exact", false, "match NAME whole and in its case")
	flags.StringVar(&refs, "refs", "", "list the lines that use `NAME`")
	return cmd
}

func (a *app) symbols(ctx context.Context, filter index.Filter, refs string) error {
	ws, err := a.workspace()
	if err != nil {
		return err
	}
	x, err := a.updateIndex(ctx, ws, false)
	if err != nil {
		return err
	}
	defer x.Close()
	if filter.Path, err = x.ResolvePath(filter.Path); err != nil {
		return usage(err)
	}
	if refs != "" {
		matches, err := x.References(ctx, refs)
		if err != nil {
			return err
		}
		return a.printReferences(slices.DeleteFunc(matches, func(m index.Match) bool {
			return !filter.MatchesFile(m.Path) || !filter.MatchesKind(m.Enclosing)
		}))
	}
	symbols, err := x.Symbols(filter)
	if err != nil {
		return err
	}
	var exact, others []index.Symbol
	for _, s := range symbols {
		if s.Name == filter.Name {
			exact = append(exact, s)
		} else {
			others = append(others, s)
		}
	}
	return a.printSymbols(append(exact, others...))
}

func (a *app) printSymbols(symbols []index.Symbol) error {
	if a.json {
		type row struct {
			Path      string `json:"path"`
			Name      string `json:"name"`
			Parent    string `json:"parent,omitempty"`
			Kind      string `json:"kind"`
			StartLine int    `json:"start_line"`
			EndLine   int    `json:"end_line"`
			Signature string `json:"signature"`
		}
		rows := make([]row, len(symbols))
		for i, s := range symbols {
			rows[i] = row{s.Path, s.Name, s.Parent, s.Kind, s.StartLine, s.EndLine, s.Signature}
		}
		return a.ui.JSON(map[string]any{"symbols": rows})
	}
	if len(symbols) == 0 {
		a.ui.Note("No symbol matches.")
	}
	out, style := bufio.NewWriter(a.ui.Out), a.ui.OutStyle
	for _, s := range symbols {
		fmt.Fprintf(out, "%s  %s %s  %s\n", a.sourceLine(s.Path, s.StartLine), s.Kind,
			style.Bold(ui.Printable(dottedName(s.Symbol))), style.Dim(ui.Printable(s.Signature)))
	}
	return out.Flush()
}

func (a *app) printReferences(matches []index.Match) error {
	if a.json {
		type row struct {
			Path   string `json:"path"`
			Line   int    `json:"line"`
			Symbol string `json:"symbol"`
			Text   string `json:"text"`
		}
		rows := make([]row, len(matches))
		for i, m := range matches {
			rows[i] = row{m.Path, m.Line, dottedName(m.Enclosing), m.Text}
		}
		return a.ui.JSON(map[string]any{"references": rows})
	}
	if len(matches) == 0 {
		a.ui.Note("No line uses that name.")
	}
	out := bufio.NewWriter(a.ui.Out)
	for _, m := range matches {
		fmt.Fprintf(out, "%s  %s  %s\n", a.sourceLine(m.Path, m.Line),
			a.ui.OutStyle.Dim(ui.Printable(cmp.Or(dottedName(m.Enclosing), "-"))), ui.Printable(strings.TrimSpace(m.Text)))
	}
	return out.Flush()
}

func (a *app) sourceLine(path string, line int) string {
	return a.ui.OutStyle.Cyan(fmt.Sprintf("%s:%d", ui.Printable(path), line))
}

func dottedName(s syntax.Symbol) string {
	if s.Parent == "" {
		return s.Name
	}
	return s.Parent + "." + s.Name
}
