package tool

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"

	"darn/index"
)

//go:embed symbols.txt
var symbolsDescription string

type symbolsArguments struct {
	Name string `json:"name,omitempty"`
	Path string `json:"path,omitempty"`
}

func symbols() Tool {
	return New("symbols", symbolsDescription, func(ctx context.Context, env Env, a symbolsArguments) (string, error) {
		var lines []string
		err := withFilter(ctx, env, a.Path, func(x *index.Index, filter index.Filter) error {
			filter.Name = a.Name
			found, err := x.Symbols(filter)
			for _, s := range found {
				lines = append(lines, fmt.Sprintf("%s:%d-%d: %s %.200s", s.Path, s.StartLine, s.EndLine, s.Kind, cmp.Or(s.Signature, s.Name)))
			}
			return err
		})
		return listing(env, lines, "No definition matches."), err
	})
}
