package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"darn/coder"
	"darn/internal/tokens"
)

//go:embed write_file.txt
var writeFileDescription string

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func writeFile() Tool {
	return New("write_file", writeFileDescription, func(ctx context.Context, env Env, a writeArguments) (string, error) {
		path, err := env.Workspace().Clean(a.Path)
		if err != nil {
			return "", err
		}
		draft := coder.NewDraft(env.Workspace(), nil)
		if err := draft.Write(path, a.Content); errors.Is(err, coder.ErrUnchanged) {
			return path + " already has that content.", nil
		} else if err != nil {
			return "", err
		}
		change := draft.Changes()[0]
		if change.Base != nil && env.Stale(change.Base) {
			return "", fmt.Errorf("%s has changed since you last saw it, so it was not written; read it again first", path)
		}
		// A model that has seen only the first page writes back only that.
		if before := change.Before(); tokens.Count(before) > env.Budget() && len(change.Text) < len(before)/2 {
			return "", fmt.Errorf("that would drop most of %s, which is too long to rewrite whole; use edit_file", path)
		}
		if err := env.Apply(ctx, change); err != nil {
			return "", err
		}
		return fmt.Sprintf("Wrote %s, lines 1-%d.", path, strings.Count(strings.TrimSuffix(change.Text, "\n"), "\n")+1), nil
	})
}
