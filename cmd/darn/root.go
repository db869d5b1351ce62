package main

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"darn/internal/config"
	"darn/internal/ui"
	"darn/workspace"
)

// version is set when a release is built.
var version string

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
	root.AddCommand(
		a.runCommand(),
		a.planCommand(),
		a.chatCommand(),
		a.indexCommand(),
		a.symbolsCommand(),
		a.runsCommand(),
		a.diffCommand(),
		a.undoCommand(),
		a.searchCommand(),
		a.initCommand(),
		a.setupCommand(),
		a.doctorCommand(),
		a.serveCommand(),
		a.mcpCommand(),
		a.acpCommand(),
	)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		return usage(fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath()))
	}
	return err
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

// addSandboxFlags is for the commands that run programs.
func addSandboxFlags(flags *pflag.FlagSet) {
	flags.StringSlice("allow-port", nil, "let commands reach this `PORT` on localhost")
	flags.StringSlice("allow-write", nil, "let commands write to `DIR`")
	flags.Bool("allow-network", false, "let commands use the network")
	flags.Bool("no-sandbox", false, "run commands without the sandbox")
	flags.String("command-timeout", "", "stop any one command after this `TIME`, such as 20m")
}

// settingOfFlag names the setting that each flag overrides.
var settingOfFlag = map[string]string{
	"workspace":       "WORKSPACE_DIR",
	"model":           "MODEL",
	"base-url":        "BASE_URL",
	"api-key":         "LLM_API_KEY",
	"log-level":       "LOG_LEVEL",
	"allow-home":      "ALLOW_HOME",
	"time":            "TIME_LIMIT",
	"allow-port":      "ALLOW_PORTS",
	"allow-write":     "ALLOW_WRITE",
	"allow-network":   "ALLOW_NETWORK",
	"no-sandbox":      "NO_SANDBOX",
	"command-timeout": "COMMAND_TIMEOUT",
}

// settings resolves the settings once.
func (a *app) settings() (config.Settings, error) {
	if a.loaded != nil {
		return *a.loaded, nil
	}
	settings, err := config.Load(a.givenSettings())
	if err != nil {
		return settings, usage(err)
	}
	a.loaded = &settings
	a.ui.Quiet = settings.LogLevel > slog.LevelInfo
	for _, warning := range settings.Warnings {
		a.ui.Warn("%s", warning)
	}
	return settings, nil
}

// givenSettings are those that flags set.
func (a *app) givenSettings() map[string]string {
	given := map[string]string{}
	a.flags.Visit(func(flag *pflag.Flag) {
		key, ok := settingOfFlag[flag.Name]
		if !ok {
			return
		}
		given[key] = flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			given[key] = strings.Join(list.GetSlice(), ",")
		}
	})
	if a.debug {
		given["LOG_LEVEL"] = "DEBUG"
	}
	return given
}

// workspace opens the project and restores what a killed run left behind.
func (a *app) workspace() (*workspace.Workspace, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	ws, err := settings.OpenWorkspace()
	if err != nil {
		return nil, usage(err)
	}
	recovered, err := ws.Recover()
	for _, run := range recovered {
		a.ui.Warn("run %s was cut short, and its changes have been rolled back: the files are restored", run.ID)
		for _, file := range run.Kept {
			a.ui.Warn("%s", file)
		}
	}
	return ws, err
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "devel"
}
