package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"darn/internal/config"
	"darn/validate"
	"darn/workspace"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write the project's detected commands to its .env",
		Long: "Write the project's build, lint and test commands, as detected, to its .env, where you can change them.\n" +
			"Whatever the file holds already stays as it is. darn works without this.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				if err := cmd.Flags().Set("workspace", args[0]); err != nil {
					return err
				}
			}
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			checks, err := detectChecks(cmd.Context(), ws, nil)
			if err != nil {
				return err
			}
			commands := validate.Commands(checks)
			addition, added, err := config.Additions(ws.Root(), commands)
			if err == nil && len(addition) > 0 {
				err = ws.AppendDotenv(addition)
			}
			if err != nil {
				return fmt.Errorf("write .env: %w", err)
			}
			return a.showInit(ws.Root(), commands, added)
		},
	}
}

func (a *app) showInit(root string, commands map[string]string, added []string) error {
	path := filepath.Join(root, ".env")
	if a.json {
		return a.ui.JSON(map[string]any{"path": path, "detected": commands, "added": append([]string{}, added...)})
	}
	for _, kind := range []string{"build", "lint", "test"} {
		switch key := config.CommandKeys[kind]; {
		case slices.Contains(added, key):
			a.ui.Printf("added %s: %s\n", key, commands[kind])
		case commands[kind] != "":
			a.ui.Printf("kept your %s\n", key)
		}
	}
	if len(commands) == 0 {
		a.ui.Printf("no commands were detected; set TEST_COMMAND so that darn can check its changes\n")
	}
	a.ui.Note("the settings are in %s", path)
	here, _ := os.Stat(".")
	if there, err := os.Stat(root); err == nil && !os.SameFile(here, there) {
		a.ui.Note("darn reads that file when you run it in %s", root)
	}
	return nil
}

// detectChecks finds the checks that a task would run, given the commands that are set.
func detectChecks(ctx context.Context, ws *workspace.Workspace, commands map[string]string) ([]validate.Check, error) {
	entries, err := ws.Walk(ctx)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		files = append(files, entry.Path)
	}
	return validate.Detect(ws.Root(), files, commands), nil
}
