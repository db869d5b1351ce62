// Command embed shows darn inside another program. It gives the model a tool of
// its own, and approves edits to Markdown files and nothing else.
//
//	go run ./examples/embed DIR "Add ticket 7 to TODO.md"
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"

	"darn/agent"
	"darn/agent/event"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: embed DIR MESSAGE")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(dir, message string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	session, err := agent.Open(dir, agent.Options{Hooks: agent.Hooks{OnEvent: show}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	chat, err := session.NewChat(ctx, agent.ChatOptions{
		Extra: []agent.Tool{agent.NewTool("ticket", "Look up a ticket's title.", lookUp)},
		Ask: func(_ context.Context, request event.Request) event.Response {
			return event.Response{Yes: request.Kind == event.Edit && strings.HasSuffix(request.Path, ".md")}
		},
	})
	if err != nil {
		return err
	}
	_, err = chat.Send(ctx, message)
	return err
}

type ticket struct {
	Number int `json:"number"`
}

func lookUp(_ context.Context, t ticket) (string, error) {
	title, found := map[int]string{7: "Log in with a passkey"}[t.Number]
	if !found {
		return "", fmt.Errorf("there is no ticket %d", t.Number)
	}
	return title, nil
}

func show(e event.Event) {
	switch e := e.(type) {
	case event.Said:
		fmt.Print(e.Text)
	case event.Called:
		fmt.Printf("%s: %s\n", e.Tool, e.Result)
	case event.Outcome:
		fmt.Println(e.Status, e.Files)
	}
}
