package main

import (
	"log/slog"
	"strings"

	"github.com/spf13/pflag"

	"darn/internal/config"
	"darn/internal/proc"
	"darn/workspace"
)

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

// again spells a further command so that it reaches the same workspace.
func (a *app) again(words ...string) string {
	if dir := a.flags.Lookup("workspace"); dir.Changed {
		words = append(words, "-w", dir.Value.String())
	}
	return "darn " + proc.Quote(words...)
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
