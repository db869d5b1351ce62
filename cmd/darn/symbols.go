package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"darn/index"
	"darn/internal/server/lookup"
	"darn/internal/ui"
	"darn/workspace"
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
	answer, err := a.lookUp(ctx, func(x *index.Index, _ *workspace.Workspace) (lookup.Answer, error) {
		return lookup.Symbols(ctx, x, filter, refs)
	})
	switch {
	case err != nil:
		return err
	case a.json:
		return a.ui.JSON(answer)
	case refs != "":
		return a.printReferences(answer.References)
	}
	return a.printSymbols(answer.Symbols)
}

func (a *app) printSymbols(symbols []lookup.Symbol) error {
	if len(symbols) == 0 {
		a.ui.Note("No symbol matches.")
	}
	out, style := bufio.NewWriter(a.ui.Out), a.ui.OutStyle
	for _, s := range symbols {
		fmt.Fprintf(out, "%s  %s %s  %s\n", a.sourceLine(s.Path, s.StartLine), s.Kind,
			style.Bold(ui.Printable(lookup.Dotted(s.Parent, s.Name))), style.Dim(ui.Printable(s.Signature)))
	}
	return out.Flush()
}

func (a *app) printReferences(matches []lookup.Reference) error {
	if len(matches) == 0 {
		a.ui.Note("No line uses that name.")
	}
	out := bufio.NewWriter(a.ui.Out)
	for _, m := range matches {
		fmt.Fprintf(out, "%s  %s  %s\n", a.sourceLine(m.Path, m.Line),
			a.ui.OutStyle.Dim(ui.Printable(cmp.Or(m.Symbol, "-"))), ui.Printable(strings.TrimSpace(m.Text)))
	}
	return out.Flush()
}

func (a *app) sourceLine(path string, line int) string {
	return a.ui.OutStyle.Cyan(fmt.Sprintf("%s:%d", ui.Printable(path), line))
}
