package tool

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
)

//go:embed list_dir.txt
var listDirDescription string

type listArguments struct {
	Path string `json:"path,omitempty"`
	Tree bool   `json:"tree,omitempty"`
}

func listDir() Tool {
	return New("list_dir", listDirDescription, func(ctx context.Context, env Env, a listArguments) (string, error) {
		dir, err := folder(env, a.Path)
		if err != nil {
			return "", err
		}
		paths, err := pathsBelow(ctx, env, dir)
		if err != nil {
			return "", err
		}
		if len(paths) == 0 && dir != "." {
			return "", fmt.Errorf("%s is missing, empty or ignored by git; list . to see what there is", dir)
		}
		lines := outline(paths, dir, 1)
		// A tree that is too large loses its deepest levels, not its last folders.
		for depth := 2; a.Tree; depth++ {
			deeper := outline(paths, dir, depth)
			if len(deeper) == len(lines) {
				break
			}
			if fitting(deeper, env.Budget()) < len(deeper) {
				lines = append(lines, "[deeper levels left out; list a folder to see them]")
				break
			}
			lines = deeper
		}
		return listing(env, lines, "The project has no files."), nil
	})
}

// outline indents sorted paths by their folders, down to a depth.
func outline(paths []string, dir string, depth int) []string {
	var lines, previous []string
	for _, path := range paths {
		parts := strings.SplitAfter(strings.TrimPrefix(path, dir+"/"), "/")
		parts = parts[:min(depth, len(parts))]
		shared := 0
		for shared < min(len(parts), len(previous)) && parts[shared] == previous[shared] {
			shared++
		}
		for level := shared; level < len(parts); level++ {
			lines = append(lines, strings.Repeat("  ", level)+parts[level])
		}
		previous = parts
	}
	return lines
}
