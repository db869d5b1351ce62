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

// mostSymbols is more than the largest budget holds.
const mostSymbols = 2000

func symbols() Tool {
	return New("symbols", symbolsDescription, func(ctx context.Context, env Env, a symbolsArguments) (string, error) {
		return lookUp(ctx, env, a.Path, func(x *index.Index, filter index.Filter) (lines []string, err error) {
			// What a model gives as the name may be a kind, such as "class", or beside the point.
			tries := []index.Filter{{Name: a.Name, Path: filter.Path}, {Kind: a.Name, Path: filter.Path}}
			if filter.Path != "" {
				tries = append(tries, filter)
			}
			var found []index.Symbol
			for i := 0; i < len(tries) && len(found) == 0 && err == nil; i++ {
				tries[i].Limit = mostSymbols
				found, err = x.Symbols(tries[i])
			}
			for _, s := range found {
				lines = append(lines, fmt.Sprintf("%s:%d-%d: %s %.200s", s.Path, s.StartLine, s.EndLine, s.Kind, cmp.Or(s.Signature, s.Name)))
			}
			if len(lines) >= mostSymbols {
				lines = append(lines, stoppedHere)
			}
			if len(lines) == 0 && a.Name != "" {
				lines = []string{"No definition has that name. Leave name out to list them all, or use search_code."}
			}
			return lines, err
		})
	})
}
