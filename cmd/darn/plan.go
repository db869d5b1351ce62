package main

import (
	"github.com/spf13/cobra"

	"darn/agent"
)

func (a *app) planCommand() *cobra.Command {
	return &cobra.Command{
		Use:     `plan ["task"]`,
		Short:   "Print the plan for a task, and change nothing",
		Example: `  darn plan --json "add a --quiet flag" > plan.json && darn run --plan plan.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := a.readTask(cmd.Context(), args)
			if err != nil {
				return err
			}
			return a.withSession(func(session *agent.Session) error {
				plan, err := session.Plan(cmd.Context(), task)
				switch {
				case err != nil:
					return err
				case a.json:
					return a.ui.JSON(plan)
				}
				a.ui.Printf("%s", a.ui.OutStyle.Plan(plan))
				return nil
			})
		},
	}
}
