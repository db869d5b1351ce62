package tool

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
)

//go:embed read_file.txt
var readFileDescription string

type readArguments struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
}

// ReadFile also serves a message's @file. Its lines bear no numbers, which cost
// tokens and which models copy into their edits.
func ReadFile() Tool {
	return New("read_file", readFileDescription, func(ctx context.Context, env Env, a readArguments) (string, error) {
		file, err := open(ctx, env, a.Path)
		if err != nil {
			return "", err
		}
		lines := strings.Split(strings.TrimSuffix(file.Text, "\n"), "\n")
		first, last := max(1, a.StartLine), len(lines)
		if a.EndLine > 0 {
			last = min(last, a.EndLine)
		}
		if first > last {
			return "", fmt.Errorf("that range holds no line: %s has lines 1 to %d", file.Path, len(lines))
		}
		if env.Saw(file); file.Text == "" {
			return file.Path + " is empty.", nil
		}
		text, shown := page(env, lines[:last], first, "read_file")
		return fmt.Sprintf("%s, lines %d-%d of %d:\n%s", file.Path, first, shown, len(lines), text), nil
	})
}
