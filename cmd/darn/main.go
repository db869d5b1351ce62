// Command darn is an offline coding agent. This package holds flags and
// wiring, one file per command, and is the only one that exits.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"darn/agent"
	"darn/internal/config"
	"darn/internal/llm"
	"darn/internal/ui"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitModel       = 3
	exitInterrupted = 130
)

// errQuiet exits with 1 after a command has already said why.
var errQuiet = errors.New("failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	a := &app{ui: ui.New(os.Stdin, os.Stdout, os.Stderr)}
	status := a.exitStatus(a.execute(ctx, os.Args[1:]))
	stop()
	os.Exit(status)
}

// exitStatus shows err and maps it to the documented exit status.
func (a *app) exitStatus(err error) int {
	a.ui.ClearStatus()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errQuiet):
		return exitFailed
	case errors.Is(err, context.Canceled):
		a.ui.Error(errors.New("interrupted"))
		return exitInterrupted
	}
	a.ui.Error(err)
	switch {
	case errors.As(err, new(usageError)), errors.Is(err, config.ErrInvalid), errors.Is(err, agent.ErrSetup):
		return exitUsage
	case errors.Is(err, llm.ErrUnusable), errors.Is(err, llm.ErrOverflow):
		return exitModel
	}
	return exitFailed
}

// usage marks err as a wrong call or setting.
func usage(err error) error { return usageError{err} }

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }
