// Package config resolves darn's settings, once: flags, then the environment, then the
// current folder's .env, then the user's own config file, then defaults.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"
)

// ErrInvalid marks a setting that darn cannot use.
var ErrInvalid = errors.New("bad setting")

// Settings is everything that the user can set.
type Settings struct {
	Workspace                string            // absolute; by default the current project's root
	PlannerModel, CoderModel string            // "" means the best installed
	Commands                 map[string]string // "build", "lint", "test": only those set; "" means skip
	MaxRepairAttempts        int
	ContextTokens            int // 0 means follow the model
	ToolCallsPerTurn         int
	TimeLimit                time.Duration // 0 means none
	CommandTimeout           time.Duration
	LogLevel                 slog.Level
	ChatHistory, AllowHome   bool
	Sandbox                  Sandbox
	Server                   Server
	ToolServers              []ToolServer
	Workers                  []Worker // the user's own
	Chromium                 string   // the browser's program; "" means look in PATH
	Warnings                 []string // settings that were ignored, and why
}

// Sandbox is how far the user has loosened the sandbox.
type Sandbox struct {
	Off, Network bool
	Ports        []int
	Writable     []string // absolute
}

// Load resolves the settings. Flags maps a setting's key, without any DARN_ prefix, to
// the value of a flag that was given. A fault in a setting that only concerns the model
// is left in Server.Err, so that commands which need no model still work.
func Load(flags map[string]string) (Settings, error) {
	dir, err := os.Getwd()
	if err != nil {
		return Settings{}, fmt.Errorf("find the current folder: %w", err)
	}
	return LoadIn(dir, flags)
}

// LoadIn is Load with dir, an absolute path, in place of the current folder.
func LoadIn(dir string, flags map[string]string) (Settings, error) {
	r, err := newReader(flags, dir)
	if err != nil {
		return Settings{}, err
	}
	var s Settings
	s.Server = r.server()
	s.PlannerModel, s.CoderModel = r.models()
	s.ContextTokens = read(r, "CONTEXT_TOKENS", 0, tokenCount)
	s.Server.Err, r.errs = errors.Join(r.errs...), nil

	s.Workspace = r.workspace(dir)
	s.Commands = r.commands()
	s.MaxRepairAttempts = read(r, "MAX_REPAIR_ATTEMPTS", 3, atLeast(0))
	s.ToolCallsPerTurn = read(r, "DARN_TOOL_CALLS_PER_TURN", 40, atLeast(1))
	s.TimeLimit = read(r, "TIME_LIMIT", 0, duration)
	s.CommandTimeout = read(r, "DARN_COMMAND_TIMEOUT", 10*time.Minute, positiveDuration)
	s.LogLevel = r.logLevel()
	s.ChatHistory = read(r, "DARN_CHAT_HISTORY", true, boolean)
	s.AllowHome = read(r, "DARN_ALLOW_HOME", false, boolean)
	s.Sandbox = Sandbox{
		Off:      read(r, "DARN_NO_SANDBOX", false, boolean),
		Network:  read(r, "DARN_ALLOW_NETWORK", false, boolean),
		Ports:    read(r, "DARN_ALLOW_PORTS", nil, listOf(port)),
		Writable: read(r, "DARN_ALLOW_WRITE", nil, listOf(absolute)),
	}
	s.Chromium = read(r, "DARN_CHROMIUM", "", program)
	s.ToolServers, s.Workers, s.Warnings = r.toolServers, r.workers, r.warnings
	return s, errors.Join(r.errs...)
}

// CommandKeys maps each kind of check to the setting that holds its command.
var CommandKeys = map[string]string{"build": "BUILD_COMMAND", "lint": "LINT_COMMAND", "test": "TEST_COMMAND"}

func (r *reader) commands() map[string]string {
	commands := map[string]string{}
	for kind, key := range CommandKeys {
		if v, ok := r.lookup(key); ok {
			commands[kind] = v.text
		}
	}
	return commands
}

// logLevel forgives a project's .env, where LOG_LEVEL is often the project's own.
func (r *reader) logLevel() slog.Level {
	if v, ok := r.lookup("LOG_LEVEL"); ok && v.layer == fromProject {
		if _, err := level(v.text); err != nil {
			r.ignore(v, err.Error())
		}
	}
	return read(r, "LOG_LEVEL", slog.LevelInfo, level)
}
