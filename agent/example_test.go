package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"darn/agent"
	"darn/agent/event"
	"darn/planner"
)

// Make a plan, switch a step off, run the rest while following its events, and undo it.
func ExampleSession_Plan() {
	dir, server, done := demo(`{"summary": "Greet", "steps": [{"action": "create", "path": "hi.py", "detail": "print hi"}, {"action": "run", "command": "python3 hi.py"}]}
===
` + "```python\nprint('hi')\n```")
	defer done()
	ctx := context.Background()

	session, err := agent.Open(dir, agent.Options{
		Settings: map[string]string{"BASE_URL": server},
		Hooks: agent.Hooks{OnEvent: func(e event.Event) {
			if stepped, ok := e.(event.Stepped); ok {
				fmt.Println("done:", stepped.Step)
			}
		}},
	})
	check(err)
	defer session.Close()

	plan, err := session.Plan(ctx, "Create hi.py that prints hi, and run it")
	check(err)
	plan.Steps = slices.DeleteFunc(plan.Steps, func(step planner.Step) bool { return step.Action == planner.Run })
	outcome, err := session.Run(ctx, agent.Task{Text: plan.Task, Plan: &plan})
	check(err)
	fmt.Println(outcome.Status, outcome.Files)

	undo, err := session.Workspace().Undo(outcome.Run)
	check(err)
	fmt.Println("undone:", undo.Files)
	// Output:
	// done: create hi.py
	// unverified [hi.py]
	// undone: [hi.py]
}

// Answer a turn's interruptions, and resume it each time.
func ExampleChat_Start() {
	dir, server, done := demo(`=== call=ask_user
{"question": "Which licence?"}
=== call=write_file
{"path": "LICENSE", "content": "MIT\n"}
===
I have added it.`)
	defer done()
	ctx := context.Background()

	session, err := agent.Open(dir, agent.Options{Settings: map[string]string{"BASE_URL": server}})
	check(err)
	defer session.Close()
	chat, err := session.NewChat(ctx, agent.ChatOptions{})
	check(err)

	pause := chat.Start(ctx, "Add a licence")
	for pause.Request != nil {
		fmt.Printf("%s: %s\n", pause.Request.Kind, pause.Request.Title)
		response := event.Response{Yes: pause.Request.Kind == event.Edit}
		if pause.Request.Kind == event.Question {
			response.Text = "MIT"
		}
		pause = pause.Resume(response)
	}
	check(pause.Err)
	fmt.Println(pause.Turn.Answer, pause.Turn.Run.Files)
	// Output:
	// question: Which licence?
	// edit: Create LICENSE
	// I have added it. [LICENSE]
}

// Give the model a tool of your own, beside one of darn's.
func ExampleNewTool() {
	dir, server, done := demo("=== call=count_words\n{\"text\": \"one two three\"}\n===\nThree words.")
	defer done()
	ctx := context.Background()

	type arguments struct {
		Text string `json:"text"`
	}
	count := agent.NewTool("count_words", "Count the words in a text.", func(_ context.Context, a arguments) (string, error) {
		fmt.Println("counting:", a.Text)
		return fmt.Sprint(len(strings.Fields(a.Text))), nil
	})

	session, err := agent.Open(dir, agent.Options{Settings: map[string]string{"BASE_URL": server}})
	check(err)
	defer session.Close()
	chat, err := session.NewChat(ctx, agent.ChatOptions{Tools: []string{"read_file"}, Extra: []agent.Tool{count}})
	check(err)
	turn, err := chat.Send(ctx, "How many words are in 'one two three'?")
	check(err)
	fmt.Println(turn.Answer)
	// Output:
	// counting: one two three
	// Three words.
}
