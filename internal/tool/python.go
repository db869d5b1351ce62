package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"darn/agent/event"
	"darn/internal/proc"
)

//go:embed python.txt
var pythonDescription string

type pythonArguments struct {
	Code    string `json:"code"`
	Restart bool   `json:"restart,omitempty" jsonschema:"forget variables and imports first"`
}

// Python is an interpreter in the sandbox that lasts as long as the session.
// Limit is the time for one call.
func Python(limit time.Duration) Set {
	return Set{Name: "python", Open: func(session context.Context) (Kit, error) {
		var current *interpreter
		stop := func() {
			if current != nil {
				current.stop()
				current = nil
			}
		}
		python := New("python", pythonDescription, func(ctx context.Context, env Env, a pythonArguments) (string, error) {
			code := unfenced(a.Code)
			if _, err := env.Ask(ctx, event.Request{Kind: event.Use, Title: "Run Python", Detail: code, Scope: "python"}); err != nil {
				return "", err
			}
			if a.Restart {
				stop()
			}
			result, err := env.Track(ctx, "python: "+code, func() (_ proc.Result, err error) {
				if current == nil {
					if current, err = startInterpreter(ctx, session, env); err != nil {
						return proc.Result{}, err
					}
				}
				result := current.run(ctx, code, limit, showLine(env))
				if !current.Running() {
					result.Output += "\nPython has ended, so its variables are lost."
					stop()
				}
				return result, ctx.Err()
			})
			switch {
			case err != nil:
				return "", err
			case result.TimedOut:
				return "", fmt.Errorf("stopped at the time limit, after %s\n%s", limit, result.Output)
			case result.Exit != 0:
				return "", errors.New(strings.TrimSpace(result.Output + "\n" + result.Blocked))
			}
			return describe(result)
		})
		return Kit{Tools: []Tool{python}, Close: func() error { stop(); return nil }}, nil
	}}
}

// unfenced takes code out of a Markdown fence.
func unfenced(code string) string {
	if text := strings.TrimSpace(code); strings.HasPrefix(text, "```") && strings.HasSuffix(text, "\n```") {
		return text[strings.Index(text, "\n")+1 : len(text)-len("```")]
	}
	return code
}
