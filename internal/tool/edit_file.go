package tool

import (
	"context"
	_ "embed"
	"errors"
	"strings"

	"darn/coder"
)

//go:embed edit_file.txt
var editFileDescription string

type editArguments struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// editFile works on the file as it is now, so the user's own edits stay.
func editFile() Tool {
	return New("edit_file", editFileDescription, func(ctx context.Context, env Env, a editArguments) (string, error) {
		file, err := open(ctx, env, a.Path)
		if errors.As(err, new(missingError)) {
			return "", errors.Join(err, errors.New("to create a file, use write_file"))
		} else if err != nil {
			return "", err
		}
		draft := coder.NewDraft(env.Workspace(), nil)
		notes, err := draft.Replace(file.Path, a.Old, a.New)
		if err != nil {
			return "", err
		}
		if err := env.Apply(ctx, draft.Changes()[0]); err != nil {
			return "", err
		}
		return strings.Join(append([]string{"Edited " + file.Path}, notes...), "; ") + ".", nil
	})
}
