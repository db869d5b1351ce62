package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"darn/internal/ui"
	"darn/workspace"
)

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo [RUN]",
		Short: "Take back a run's changes",
		Long: "Take back a run's changes. If you have since changed a file that it edited, nothing is touched.\n\n" +
			"Without RUN, take back the newest task whose changes still stand, so each call goes one\n" +
			"task further back. An undo is a run too: undo it by its number to bring the changes back.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRun,
		RunE: func(_ *cobra.Command, args []string) error {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			run, err := ws.Undo(runArgument(args))
			if errors.Is(err, workspace.ErrNoRun) {
				return usage(err)
			} else if err != nil {
				return err
			}
			if a.json {
				return a.ui.JSON(run)
			}
			a.ui.Printf("Undid run %s:\n", run.Undoes)
			for _, file := range slices.Concat(run.Files, run.Touched) {
				a.ui.Printf("  %s\n", ui.Printable(file))
			}
			for _, kept := range run.Kept {
				a.ui.Warn("%s", kept)
			}
			a.ui.Note("To bring the changes back: %s", a.again("undo", run.ID))
			return nil
		},
	}
}
