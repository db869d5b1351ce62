package main

import (
	"errors"

	"github.com/spf13/cobra"

	"darn/workspace"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "diff [RUN]",
		Short:             "Show what a run changed",
		Long:              "Show what a run changed, as a patch that `git apply` accepts.\nWithout RUN, show the newest run that changed a file.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRun,
		RunE: func(_ *cobra.Command, args []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			id := runArgument(args)
			run, diff, err := ws.RunDiff(id)
			if errors.Is(err, workspace.ErrNoRun) {
				if id != "" {
					return usage(err)
				}
			} else if err != nil {
				return err
			}
			switch {
			case a.json:
				return a.ui.JSON(map[string]any{"run": run.ID, "files": append([]string{}, diff.Files...), "diff": diff.Text})
			case run.ID == "":
				a.ui.Note("No run has left a change here.")
			case len(diff.Files) == 0:
				a.ui.Note("Run %s (%s) left no change.", run.ID, oneLine(run.Status))
			default:
				a.ui.Note("Run %s: %s", run.ID, oneLine(run.Task))
				a.ui.Diff(diff.Text)
			}
			return nil
		},
	}
}
