package tool

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

//go:embed find_files.txt
var findFilesDescription string

type findArguments struct {
	Glob string `json:"glob"`
}

func findFiles() Tool {
	return New("find_files", findFilesDescription, func(ctx context.Context, env Env, a findArguments) (string, error) {
		glob := strings.ToLower(strings.TrimLeft(strings.TrimPrefix(a.Glob, "./"), "/"))
		if !doublestar.ValidatePattern(glob) {
			return "", fmt.Errorf("%q is not a glob; write one such as src/**/*.go", a.Glob)
		}
		paths, err := pathsBelow(ctx, env, ".")
		paths = slices.DeleteFunc(paths, func(path string) bool {
			path = strings.ToLower(path)
			return !strings.Contains(path, glob) && !doublestar.MatchUnvalidated("**/"+glob, path)
		})
		return listing(env, paths, "No file matches."), err
	})
}
