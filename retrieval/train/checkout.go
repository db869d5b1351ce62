package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"darn/index"
	"darn/internal/proc"
	"darn/workspace"
)

// visit calls each with the index of every row's commit. The rows are of one
// mirror, and go by date so that each update of the index is small.
func visit(ctx context.Context, mirrors string, rows []row, each func(row, *index.Index, *workspace.Workspace) error) error {
	tree, err := os.MkdirTemp("", "darn-train-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(tree) }()
	mirror, err := filepath.Abs(filepath.Join(mirrors, strings.ReplaceAll(rows[0].Mirror, "/", "+"), "repo"))
	if err != nil {
		return err
	}
	if _, err := git(ctx, tree, "clone", "--quiet", "--shared", "--no-checkout", "--template=", mirror, "."); err != nil {
		return err
	}
	dates := map[string]int{}
	for _, r := range rows {
		seconds, err := git(ctx, tree, "log", "-1", "--format=%ct", "--end-of-options", r.Commit)
		if err != nil {
			return err
		}
		dates[r.Commit], _ = strconv.Atoi(seconds) // without a date it is only slower
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(dates[a.Commit], dates[b.Commit]) })
	for _, r := range rows {
		// A mirror may lack large files, of which git complains after doing the rest.
		_, complaint := git(ctx, tree, "checkout", "--quiet", "--force", "--detach", r.Commit)
		if at, _ := git(ctx, tree, "rev-parse", "HEAD"); at != r.Commit {
			return cmp.Or(complaint, fmt.Errorf("%s is not a whole commit hash", r.Commit))
		}
		ws, err := workspace.Open(tree)
		if err != nil {
			return err
		}
		x, err := index.Open(ctx, ws, index.Options{})
		if err != nil {
			return err
		}
		if err := cmp.Or(each(r, x, ws), x.Close()); err != nil {
			return err
		}
	}
	return nil
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	result, err := proc.Host(ctx, proc.HostCommand{
		Args: append([]string{"git"}, args...), Dir: dir,
		Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}, // none of the user's filters or hooks
	})
	if err == nil && result.Exit != 0 {
		err = fmt.Errorf("git %s: %s", strings.Join(args, " "), strings.TrimSpace(result.Output))
	}
	return strings.TrimSpace(result.Output), err
}
