package main

import (
	"context"

	"github.com/spf13/cobra"

	"darn/agent"
	"darn/agent/event"
)

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   `plan ["task"]`,
		Short: "Print the plan for a task, and change nothing",
		Long: `Plan prints the plan for a task. In a terminal it then offers the plan as a checklist,
whose steps you can switch off, reorder and edit before they run.`,
		Example: `  darn plan --json "add a --quiet flag" > plan.json && darn run --plan plan.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := a.readTask(cmd.Context(), args)
			if err != nil {
				return err
			}
			return a.withSession(func(session *agent.Session) error {
				_, err := a.planTask(cmd.Context(), session, task, true)
				return err
			})
		},
	}
	addSandboxFlags(cmd.Flags())
	return cmd
}

// planTask makes a plan and, with a person there, runs the steps that they
// choose. With printed, they get the checklist only if they ask for it.
func (a *app) planTask(ctx context.Context, session *agent.Session, task string, printed bool) (event.Outcome, error) {
	plan, err := session.Plan(ctx, task)
	switch {
	case err != nil:
		return event.Outcome{}, err
	case a.json:
		return event.Outcome{}, a.ui.JSON(plan)
	case printed || !a.ui.Interactive():
		if a.ui.Printf("%s", a.ui.OutStyle.Plan(plan)); !a.ui.Watched() || !a.ui.Confirm(ctx, "Review and run it?") {
			return event.Outcome{}, ctx.Err()
		}
	}
	plan, accepted := a.ui.ReviewPlan(ctx, plan)
	if !accepted {
		a.ui.Note("Nothing was run.")
		return event.Outcome{}, ctx.Err()
	}
	return a.runTask(ctx, session, agent.Task{Text: task, Plan: &plan})
}
