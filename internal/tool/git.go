package tool

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"darn/agent/event"
	"darn/internal/proc"
	"darn/workspace/secret"
)

//go:embed git.txt
var gitDescription string

type gitArguments struct {
	Action  string `json:"action" enum:"status,diff,log,commit,push,pull_request"`
	Base    string `json:"base,omitempty"`
	Message string `json:"message,omitempty"`
}

func git() Tool {
	return New("git", gitDescription, func(ctx context.Context, env Env, a gitArguments) (string, error) {
		// An option could write a file, and HEAD:.env would name a secret.
		if strings.HasPrefix(a.Base, "-") || strings.ContainsAny(a.Base, ": \n") {
			return "", fmt.Errorf("base must name a branch or a commit, not %q", a.Base)
		}
		if strings.TrimSpace(a.Message) == "" && (a.Action == "commit" || a.Action == "pull_request") {
			return "", fmt.Errorf("%s needs a message", a.Action)
		}
		repo := repository{env}
		switch a.Action {
		case "status":
			return repo.read(ctx, "status", "--short", "--branch")
		case "diff":
			return repo.diff(ctx, a.Base)
		case "log":
			return repo.read(ctx, "log", "-20", "--no-show-signature", "--date=short", "--format=%h %ad %an: %s")
		case "commit":
			return repo.commit(ctx, a.Message)
		case "push":
			return outside(ctx, env, []string{"git", "push", "--set-upstream", "origin", "HEAD"})
		}
		return repo.pullRequest(ctx, a.Base, a.Message)
	})
}

type repository struct{ env Env }

// read runs a git command that changes nothing, in the sandbox and with no question.
func (r repository) read(ctx context.Context, arguments ...string) (string, error) {
	line := proc.Quote(append([]string{"git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "color.ui=false"}, arguments...)...)
	result, err := r.env.Runner().Run(ctx, proc.Command{Line: line})
	if err == nil && result.Exit != 0 {
		_, err = describe(result)
	}
	return result.Output, err
}

// names reads a list of files, and sets the secret ones apart.
func (r repository) names(ctx context.Context, arguments ...string) (plain, secrets []string, err error) {
	output, err := r.read(ctx, arguments...)
	if strings.Contains(output, " bytes cut ...]\n") {
		return nil, nil, errors.New("too many files have changed to list them; use git yourself")
	}
	names := strings.Split(output, "\x00")
	for _, name := range names[:len(names)-1] {
		// Git's warnings share the stream, as whole lines.
		if name = name[strings.LastIndexByte(name, '\n')+1:]; secret.IsFile(name) {
			secrets = append(secrets, name)
		} else {
			plain = append(plain, name)
		}
	}
	return plain, secrets, err
}

// diff compares the work tree with HEAD, or with where it left a base branch.
// Secret files are left out, since their earlier values are not known to be masked.
func (r repository) diff(ctx context.Context, base string) (string, error) {
	command := []string{"diff", "--no-ext-diff", "--no-textconv", "--relative", "--merge-base", cmp.Or(base, "HEAD")}
	_, secrets, err := r.names(ctx, append(slices.Clip(command), "--name-only", "--no-renames", "-z", "--")...)
	if err != nil && base != "" {
		return "", fmt.Errorf("%w\nLeave base out to see the uncommitted changes", err)
	} else if err != nil {
		return "", err
	}
	command = append(command, "--", ".")
	for _, name := range secrets {
		command = append(command, ":(exclude,literal)"+name)
	}
	text, err := r.read(ctx, command...)
	if err != nil {
		return "", err
	}
	untracked, _, err := r.names(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if len(untracked) > 0 {
		text += "New files that git does not track yet: " + strings.Join(untracked, ", ")
	}
	return cmp.Or(text, "Nothing has changed."), err
}

// commit takes what the user has staged or, failing that, every changed file
// that is not secret, each named in the command that they approve.
func (r repository) commit(ctx context.Context, message string) (string, error) {
	commit := []string{"git", "commit", "-m", message}
	staged, secrets, err := r.names(ctx, "diff", "--cached", "--name-only", "-z")
	if err != nil {
		return "", err
	}
	if len(staged)+len(secrets) > 0 {
		return outside(ctx, r.env, commit)
	}
	changed, _, err := r.names(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil || len(changed) == 0 {
		return "Nothing has changed, so there is nothing to commit.", err
	}
	slices.Sort(changed)
	return outside(ctx, r.env, append([]string{"git", "--literal-pathspecs", "add", "--"}, slices.Compact(changed)...), commit)
}

func (r repository) pullRequest(ctx context.Context, base, message string) (string, error) {
	remote, err := r.read(ctx, "remote", "get-url", "origin")
	if err != nil {
		return "", err
	}
	title, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
	body = strings.TrimSpace(body)
	command, baseFlag := []string{"gh", "pr", "create", "--title", title, "--body", body}, "--base"
	if strings.Contains(remote, "gitlab") {
		command, baseFlag = []string{"glab", "mr", "create", "--yes", "--title", title, "--description", body}, "--target-branch"
	}
	if base != "" {
		command = append(command, baseFlag, base)
	}
	return outside(ctx, r.env, command)
}

// outside runs programs with no sandbox and no shell, after the user's yes to
// exactly these words. It stops at the first that fails.
func outside(ctx context.Context, env Env, commands ...[]string) (string, error) {
	const limit = 10 * time.Minute // hooks may run a test suite
	var lines []string
	for _, words := range commands {
		lines = append(lines, proc.Quote(words...))
	}
	shown := strings.Join(lines, " &&\n")
	if _, err := env.Ask(ctx, event.Request{Kind: event.Outside, Title: "Run outside the sandbox, with your credentials and git hooks", Detail: shown}); err != nil {
		return "", err
	}
	result, err := env.Track(ctx, shown, func() (result proc.Result, err error) {
		for _, words := range commands {
			result, err = proc.Host(ctx, proc.HostCommand{
				Args: words, Dir: env.Workspace().Root(), Timeout: limit, OnLine: showLine(env),
				Env: []string{"GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=false"},
			})
			if err != nil || result.Exit != 0 {
				break
			}
		}
		return result, err
	})
	if err != nil {
		return "", err
	}
	return describe(result)
}
