package tool

import (
	"context"
	_ "embed"

	"darn/internal/tool/calc"
)

//go:embed calculator.txt
var calculatorDescription string

type calculatorArguments struct {
	Expression string `json:"expression"`
}

// Calculator does arithmetic in darn's own process, and so needs no approval.
func Calculator() Set {
	return Set{Name: "calculator", Open: func(context.Context) (Kit, error) {
		return Kit{Tools: []Tool{New("calculator", calculatorDescription, func(_ context.Context, _ Env, a calculatorArguments) (string, error) {
			return calc.Evaluate(a.Expression)
		})}}, nil
	}}
}
