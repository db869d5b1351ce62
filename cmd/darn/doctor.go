package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"darn/internal/config"
	"darn/internal/llm"
	"darn/internal/proc"
	"darn/internal/ui"
	"darn/validate"
	"darn/workspace"
)

// A finding is one thing that doctor looked at.
type finding struct {
	Name   string `json:"name"`
	Status string `json:"status"` // ok, warning or problem
	Detail string `json:"detail"`
}

type examination struct {
	findings []finding
	first    error // the first problem, which decides the exit status
}

func (e *examination) ok(name, format string, args ...any) {
	e.findings = append(e.findings, finding{name, "ok", fmt.Sprintf(format, args...)})
}

func (e *examination) warn(name, format string, args ...any) {
	e.findings = append(e.findings, finding{name, "warning", fmt.Sprintf(format, args...)})
}

// passes records err as a problem, if there is one.
func (e *examination) passes(name string, err error) bool {
	if err != nil {
		e.findings, e.first = append(e.findings, finding{name, "problem", err.Error()}), cmp.Or(e.first, err)
	}
	return err == nil
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is wrong and how to mend it",
		Long:  "Check the settings, the model server, the models, the sandbox and the project's commands.\nIt downloads nothing, and runs none of the project's commands.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, e := cmd.Context(), &examination{}
			if settings, err := a.settings(); e.passes("settings", errors.Join(err, settings.Server.Err)) {
				e.ok("settings", "read; your own go in %s", config.UserFile())
				e.models(ctx, settings, a.ui)
				a.ui.Status("looking at the project…")
				if ws, err := a.workspace(); err != nil {
					e.warn("workspace", "%v", err)
				} else {
					e.project(ctx, settings, ws)
				}
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return a.showExamination(e)
		},
	}
	addSandboxFlags(cmd.Flags())
	return cmd
}

func (e *examination) models(ctx context.Context, settings config.Settings, terminal *ui.Terminal) {
	terminal.Status("reaching the model server…")
	confirm := func(question string) bool { return terminal.Confirm(ctx, question) }
	server, err := llm.Connect(ctx, settings, llm.Options{Confirm: confirm})
	if !e.passes("server", err) {
		return
	}
	defer server.Close()
	if installed, _ := server.Models(ctx); installed == nil { // an error comes again below
		e.warn("server", "something answers as %s, but lists no models; check the address", server)
	} else {
		e.ok("server", "%s", server)
	}
	for _, name := range slices.Compact([]string{settings.PlannerModel, settings.CoderModel}) {
		model, err := server.Model(ctx, name)
		if err == nil {
			terminal.Status("loading " + ui.Printable(model.Info().Name) + "…")
			err = model.Load(ctx)
		}
		if !e.passes("model", err) {
			continue
		}
		info := model.Info()
		detail := fmt.Sprintf("%s, with a window of %d tokens", info.Name, info.Window)
		if info.ReadRate > 0 && info.WriteRate > 0 {
			detail += fmt.Sprintf("; it reads %.0f and writes %.0f tokens a second", info.ReadRate, info.WriteRate)
		}
		if info.Trial {
			e.warn("model", "%s; it is only good for a trial, and `darn setup` gets a better one where it can", detail)
		} else {
			e.ok("model", "%s", detail)
		}
	}
}

func (e *examination) project(ctx context.Context, settings config.Settings, ws *workspace.Workspace) {
	checks, err := detectChecks(ctx, ws, settings.Commands)
	if !e.passes("workspace", err) {
		return
	}
	e.ok("workspace", "%s", ws.Root())

	box := settings.Sandbox
	runner := proc.New(ws, proc.Policy{Off: box.Off, Network: box.Network, Ports: box.Ports, Writable: box.Writable, Timeout: settings.CommandTimeout})
	defer runner.Close()
	_, err = runner.Run(ctx, proc.Command{Line: "exit 0"})
	switch runs := e.passes("sandbox", err); {
	case runs && box.Off:
		e.warn("sandbox", "off, so code that the model writes can do whatever you can")
	case runs:
		e.ok("sandbox", "works")
	}
	for _, check := range checks {
		program, _, _ := strings.Cut(check.Command, " ")
		if err == nil && !strings.ContainsAny(program, "=$`'\"\\(){};&|<>~*") { // a plain word, which can be looked up
			if found, err := runner.Run(ctx, proc.Command{Line: "command -v " + proc.Quote(program)}); err == nil && found.Exit != 0 {
				e.passes(string(check.Kind), fmt.Errorf("%s (%s) needs %s; install it, or set %s", check.Command, check.Source, program, config.CommandKeys[string(check.Kind)]))
				continue
			}
		}
		e.ok(string(check.Kind), "%s (%s, not run)", check.Command, check.Source)
	}
	if !slices.ContainsFunc(checks, func(c validate.Check) bool { return c.Kind == validate.Test }) {
		e.warn("test", "there is no test command, so no change can be shown to work; set TEST_COMMAND")
	}
}

func (a *app) showExamination(e *examination) error {
	if a.json {
		if err := a.ui.JSON(map[string]any{"ok": e.first == nil, "findings": e.findings}); err != nil {
			return err
		}
	} else {
		paint := map[string]func(string) string{"ok": a.ui.OutStyle.Green, "warning": a.ui.OutStyle.Yellow, "problem": a.ui.OutStyle.Red}
		for _, f := range e.findings {
			a.ui.Printf("%s %-9s  %s\n", paint[f.Status](fmt.Sprintf("%-8s", f.Status)), f.Name, ui.Printable(f.Detail))
		}
	}
	if e.first != nil {
		return notReady{e.first}
	}
	return nil
}

// notReady has the exit status of a problem that has been shown already.
type notReady struct{ problem error }

func (notReady) Error() string   { return "darn is not ready; mend the problems that are listed" }
func (n notReady) Unwrap() error { return n.problem }
