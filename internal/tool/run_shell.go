package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"darn/agent/event"
	"darn/internal/proc"
)

//go:embed run_shell.txt
var runShellDescription string

type shellArguments struct {
	Command string `json:"command"`
}

// publishes finds a commit, a push or a pull request, which have their own approval.
var publishes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[;&|(\n])\s*(git\s+(-\S+\s+(\S+\s+)?)*(commit|push)|gh\s+pr\s+create|glab\s+mr\s+create)(\s|$)`)
})

func runShell() Tool {
	return New("run_shell", runShellDescription, func(ctx context.Context, env Env, a shellArguments) (string, error) {
		if words, simple := proc.Simple(a.Command); simple && slices.Contains([]string{"git", "gh", "glab"}, words[0]) && publishes().MatchString(a.Command) {
			return outside(ctx, env, words)
		}
		if err := approveCommand(ctx, env, "Run a command", a.Command); err != nil {
			return "", err
		}
		result, err := env.Track(ctx, a.Command, func() (proc.Result, error) {
			return env.Runner().Run(ctx, proc.Command{Line: a.Command, OnLine: showLine(env)})
		})
		if err != nil {
			return "", err
		}
		return describe(result)
	})
}

// approveCommand offers a lasting approval only for literal words, so that no
// shell syntax can stretch it.
func approveCommand(ctx context.Context, env Env, title, line string) error {
	switch {
	case strings.TrimSpace(line) == "":
		return errors.New("command is empty")
	case publishes().MatchString(line):
		return errors.New("a commit, push or pull request cannot be part of another command; use the git tool")
	}
	if err := proc.Refuse(line, env.Workspace().Root()); err != nil {
		return err
	}
	request := event.Request{Kind: event.Command, Title: title, Detail: line}
	if words, simple := proc.Simple(line); simple {
		request.Scope = proc.Quote(words...)
	}
	_, err := env.Ask(ctx, request)
	return err
}

func showLine(env Env) func(string) {
	return func(line string) { env.Emit(event.Output{Line: env.Workspace().Secrets().Mask(line)}) }
}

// describe words a command's end for the model. A failure is an error.
func describe(result proc.Result) (string, error) {
	output := strings.TrimRight(result.Output, "\n")
	switch {
	case result.TimedOut:
		return "", fmt.Errorf("stopped at the time limit, after %s; use background for a server\n%s", result.Duration.Round(time.Second), output)
	case result.Exit != 0:
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("exit status %d\n%s\n%s", result.Exit, output, result.Blocked)))
	case output == "":
		return "Done, with no output.", nil
	}
	return output, nil
}
