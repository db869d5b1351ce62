package tool

import (
	"context"
	_ "embed"
	"errors"

	"darn/agent/event"
)

//go:embed ask_user.txt
var askUserDescription string

type askArguments struct {
	Question string `json:"question"`
}

func askUser() Tool {
	return New("ask_user", askUserDescription, func(ctx context.Context, env Env, a askArguments) (string, error) {
		response, err := env.Ask(ctx, event.Request{Kind: event.Question, Title: a.Question})
		if errors.Is(err, ErrDeclined) {
			return "The user gave no answer. Go on without one, or end your reply with the question.", nil
		}
		return response.Text, err
	})
}
