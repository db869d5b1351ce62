package ui

import (
	"context"

	"darn/planner"
)

// ReviewPlan shows a plan and asks whether to run it.
func (t *Terminal) ReviewPlan(ctx context.Context, plan planner.Plan) (planner.Plan, bool) {
	t.line(t.ErrStyle.Plan(plan))
	return plan, t.Confirm(ctx, "Run this plan?")
}

// ReviewDiff shows a change and asks whether to keep it.
func (t *Terminal) ReviewDiff(ctx context.Context, diff string) bool {
	t.line(t.ErrStyle.Diff(diff))
	return t.Confirm(ctx, "Keep this change?")
}
