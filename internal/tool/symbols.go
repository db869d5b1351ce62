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
		return lookUp(ctx, env, a.Path, func(x *index.Index, filter index.Filter) (lines []string, err error) {
			filter.Name = a.Name
			found, err := x.Symbols(filter)
			if err == nil && len(found) == 0 { // the name may be a kind, such as "class"
				filter.Name, filter.Kind = "", a.Name
				found, err = x.Symbols(filter)
			}
			for _, s := range found {
				lines = append(lines, fmt.Sprintf("%s:%d-%d: %s %.200s", s.Path, s.StartLine, s.EndLine, s.Kind, cmp.Or(s.Signature, s.Name)))
			}
			if len(lines) == 0 && a.Name != "" {
				lines = []string{"No definition has that name. Leave name out to list them all, or use search_code."}
			}
			return lines, err
		})
	})
}
