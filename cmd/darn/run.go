package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"darn/agent"
	"darn/agent/event"
	"darn/planner"
	"darn/workspace"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   `run ["task"]`,
		Short: "Plan, code, check and repair a task, and write a report",
		Long: `Run carries out a task: it updates the index, runs the project's checks, has the
model plan and write the change, checks again and repairs. A change that does not
pass is rolled back. With no task, it reads one from standard input.`,
		Example: `  darn run "fix the failing test in calc_test.go"
  darn run --time 10m --review "rename Fetch to Load"
  darn plan --json "add a --quiet flag" > plan.json && darn run --plan plan.json`,
	}
	a.runsTasks(cmd)
	return cmd
}

// runsTasks makes cmd the run command; the root command is one too.
func (a *app) runsTasks(cmd *cobra.Command) {
	var dryRun, review bool
	var planFile string
	flags := cmd.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "show the diff, and leave the files as they are")
	flags.BoolVar(&review, "review", false, "ask before the plan runs and before the change is kept")
	flags.StringVar(&planFile, "plan", "", "carry out the plan in `FILE`, as saved from darn plan --json")
	flags.String("time", "", "keep trying for this `TIME`, such as 10m, and end by then")
	addSandboxFlags(flags)

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		task := agent.Task{DryRun: dryRun}
		if review {
			if !a.ui.Interactive() {
				return usage(errors.New("--review needs a terminal to ask in; use --dry-run to see the change without keeping it"))
			}
			task.ReviewPlan, task.ReviewDiff = a.ui.ReviewPlan, a.ui.ReviewDiff
		}
		if planFile != "" {
			if task.Plan, err = readPlan(planFile); err != nil {
				return usage(fmt.Errorf("cannot read the plan in %s: %w; save one with: darn plan --json \"task\" > %[1]s", planFile, err))
			}
			task.Text = cmp.Or(strings.Join(args, " "), task.Plan.Task, task.Plan.Summary, "Carry out the plan.")
		} else if task.Text, err = a.readTask(cmd.Context(), args); err != nil {
			return err
		}
		return a.withSession(func(session *agent.Session) error {
			_, err := a.runTask(cmd.Context(), session, task)
			return err
		})
	}
}

// runTask carries out a task and prints how it ended.
func (a *app) runTask(ctx context.Context, session *agent.Session, task agent.Task) (event.Outcome, error) {
	outcome, err := session.Run(ctx, task)
	switch {
	case outcome.Status == "":
	case a.json:
		err = errors.Join(err, a.ui.JSON(outcome))
	default:
		shown := outcome
		shown.Report = fromHere(filepath.Join(a.loaded.Workspace, outcome.Report))
		if task.ReviewDiff != nil {
			shown.Diff = "" // the user has just read it
		}
		a.ui.Outcome(shown, a.again("undo"))
	}
	return outcome, err
}

// fromHere shortens a path that lies below the current folder.
func fromHere(path string) string {
	here, _ := os.Getwd() // without one, the path stays as it is
	if below, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(below) {
		return below
	}
	return path
}

// withSession lends a session whose events show as progress.
func (a *app) withSession(use func(*agent.Session) error) error {
	ws, err := a.workspace()
	if err != nil {
		return err
	}
	watcher := a.ui.Watch()
	defer watcher.Close()
	session := agent.New(ws, *a.loaded, agent.Hooks{OnEvent: watcher.Show, Confirm: a.ui.Confirm, Log: a.logger(ws)})
	return errors.Join(use(session), session.Close())
}

// logger writes to standard error, with the workspace's secrets masked.
func (a *app) logger(ws *workspace.Workspace) *slog.Logger {
	return slog.New(slog.NewTextHandler(a.ui.Err, &slog.HandlerOptions{
		Level: a.loaded.LogLevel,
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if attr.Value.Kind() == slog.KindString || attr.Value.Kind() == slog.KindAny {
				attr.Value = slog.StringValue(ws.Secrets().Mask(attr.Value.String()))
			}
			return attr
		},
	}))
}

// readTask joins the arguments, or else reads standard input to its end.
func (a *app) readTask(ctx context.Context, args []string) (string, error) {
	if len(args) > 0 && args[0] != "-" {
		return strings.Join(args, " "), nil
	}
	if a.ui.Interactive() {
		a.ui.Note("Describe the task, then press Ctrl+D on a line of its own.")
	}
	return a.readInput(ctx, 2*agent.MaxTaskBytes+4) // UTF-16 takes twice the room
}

// readInput reads standard input as text, in whatever encoding it was saved.
func (a *app) readInput(ctx context.Context, limit int) (string, error) {
	raw, err := a.ui.ReadAll(ctx, limit+1)
	if err != nil {
		return "", fmt.Errorf("read standard input: %w", err)
	}
	if len(raw) > limit {
		return "", usage(fmt.Errorf("standard input is over the limit of %d KiB; pipe in the part that matters", limit>>10))
	}
	text, ok := workspace.View(raw)
	if !ok {
		return "", usage(errors.New("standard input is not text; say it in words"))
	}
	return string(text), nil
}

func readPlan(file string) (*planner.Plan, error) {
	raw, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	text, _ := workspace.View(raw) // what is not text holds no plan
	plan, err := planner.Parse(string(text))
	return &plan, err
}
