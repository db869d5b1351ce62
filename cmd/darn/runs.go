package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"darn/internal/ui"
	"darn/workspace"
)

func (a *app) runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "runs",
		Short: "List the stored runs, newest first",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			runs, err := ws.Runs()
			if err != nil {
				return err
			}
			if a.json {
				return a.ui.JSON(map[string]any{"runs": runs})
			}
			if len(runs) == 0 {
				a.ui.Note("No runs yet in %s.", ws.Root())
				return nil
			}
			table := tabwriter.NewWriter(a.ui.Out, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "RUN\tSTARTED\tSTATUS\tFILES\tTASK")
			for _, run := range runs {
				status := oneLine(run.Status)
				if run.UndoneBy != "" {
					status += ", undone by " + run.UndoneBy
				}
				fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", run.ID, run.Started.Local().Format("2006-01-02 15:04"), status, len(run.Files), oneLine(run.Task))
			}
			return table.Flush()
		},
	}
}

// oneLine shortens stored text to fit a table or a note.
func oneLine(text string) string {
	const width = 60
	runes := []rune(strings.Join(strings.Fields(ui.Printable(text)), " "))
	if len(runes) > width {
		runes = append(runes[:width-1], '…')
	}
	return string(runes)
}

// runArgument returns the RUN of `darn diff` and `darn undo`, or "".
func runArgument(args []string) string {
	return strings.TrimPrefix(strings.TrimSpace(strings.Join(args, "")), "#")
}

// completeRun offers run numbers to the shell. It recovers nothing, since
// pressing Tab must not change a file.
func (a *app) completeRun(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	a.flags = cmd.Flags()
	settings, err := a.settings()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if ws, err := workspace.Open(settings.Workspace); err == nil {
		runs, _ := ws.Runs() // then there is nothing to offer
		for _, run := range runs {
			ids = append(ids, cobra.CompletionWithDesc(run.ID, oneLine(run.Task)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
