package main

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"darn/internal/config"
	"darn/internal/ui"
)

// app is what every command shares.
type app struct {
	ui    *ui.Terminal
	json  bool
	debug bool

	flags   *pflag.FlagSet // of the command being run
	started bool           // the command line was understood
	loaded  *config.Settings
}

func (a *app) execute(ctx context.Context, args []string) error {
	root := a.rootCommand()
	cobra.EnableCommandSorting = false
	addGroup(root, "Changing code", a.runCommand(), a.planCommand(), a.chatCommand(), a.diffCommand(), a.undoCommand(), a.runsCommand())
	addGroup(root, "Finding code, with no model", a.searchCommand(), a.symbolsCommand(), a.indexCommand())
	addGroup(root, "Setting up", a.setupCommand(), a.doctorCommand(), a.initCommand())
	addGroup(root, "Serving editors and programs", a.serveCommand(), a.mcpCommand(), a.acpCommand())
	root.AddCommand(a.manCommand())
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		return usage(fmt.Errorf("%w\nFor help: %s --help", err, cmd.CommandPath()))
	}
	return err
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   `darn ["task"]`,
		Short: "An offline coding agent for local models",
		Long: `darn changes code with a model that runs on your own machine or network. Give it
a task: it finds the code, plans, edits, runs the project's checks in a sandbox,
repairs or rolls back, and writes a report.`,
		Example: `  darn "fix the failing tests"
  darn search "jwt authentication"
  darn undo`,
		Args:                       refuseMistyped,
		SuggestionsMinimumDistance: 2,
		Version:                    buildVersion(),
		SilenceUsage:               true,
		SilenceErrors:              true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			a.flags, a.started = cmd.Flags(), true
		},
	}
	a.runsTasks(root)
	root.SetOut(a.ui.Out)
	root.SetErr(a.ui.Err)

	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolVar(&a.debug, "debug", false, "log every request to the model and its reply")
	flags.StringP("workspace", "w", "", "work in `DIR` (default: the git root, else the current folder)")
	flags.String("model", "", "the model's `NAME`, for planner and coder")
	flags.String("base-url", "", "the model server's `ADDRESS`, Ollama or OpenAI-compatible")
	flags.String("api-key", "", "the model server's `KEY`")
	flags.String("log-level", "", "`LEVEL` of detail: DEBUG, INFO, WARN or ERROR")
	flags.Bool("allow-home", false, "accept the home folder as a workspace")
	return root
}

// buildVersion is the tag or the commit that Go stamped the build with.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "devel"
}
