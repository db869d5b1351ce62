package server

import (
	"context"
	"fmt"
	"strings"

	"darn/agent"
	"darn/agent/event"
	"darn/planner"
)

// The requests that a reviewed task makes, beside those of a chat.
const (
	ReviewPlan event.RequestKind = "plan" // carry out the steps in Detail
	ReviewDiff event.RequestKind = "diff" // keep the change in Detail, which has passed
)

// Reviewed makes a task ask, as a chat does, before its plan runs and before
// its change is kept.
func Reviewed(task agent.Task, ask func(context.Context, event.Request) event.Response) agent.Task {
	task.ReviewPlan = func(ctx context.Context, plan planner.Plan) (planner.Plan, bool) {
		var steps strings.Builder
		for i, step := range plan.Steps {
			fmt.Fprintf(&steps, "%d. %s\n", i+1, step)
		}
		return plan, ask(ctx, event.Request{Kind: ReviewPlan, Title: "Carry out the plan: " + plan.Summary, Detail: steps.String()}).Yes
	}
	task.ReviewDiff = func(ctx context.Context, diff string) bool {
		return ask(ctx, event.Request{Kind: ReviewDiff, Title: "Keep the change", Detail: diff}).Yes
	}
	return task
}
