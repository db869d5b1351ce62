package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	"darn/agent"
	"darn/internal/ui"
	"darn/workspace/secret"
)

// slashCommand is something that darn does itself, without the conversation's model.
type slashCommand struct {
	name, argument, summary string
	run                     func(ctx context.Context, argument string) error
}

func (t talk) commands() []slashCommand {
	leave := func(context.Context, string) error { return io.EOF }
	return []slashCommand{
		{"/help", "", "list these commands", t.help},
		{"/plan", "TASK", "plan a task, review the steps, and run them", t.plan},
		{"/run", "TASK", "plan, code, check and repair a task", t.run},
		{"/diff", "[RUN]", "show the latest change", func(_ context.Context, id string) error { return t.diffCommand().RunE(nil, []string{id}) }},
		{"/undo", "[RUN]", "take the latest change back", t.undo},
		{"/model", "[NAME]", "list the models, or switch to one", t.model},
		{"/tools", "", "list what the model can call", t.tools},
		{"/clear", "", "start a new conversation", t.clear},
		{"/exit", "", "leave", leave},
		{"/quit", "", "leave", leave},
	}
}

// cutCommand tells a command from a message that starts with a path, such as /api/users.
func cutCommand(line string) (name, argument string, ok bool) {
	name = strings.Fields(line)[0]
	ok = name[0] == '/' && !strings.ContainsFunc(name[1:], func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.ToLower(name), strings.TrimSpace(line[len(name):]), ok
}

// command shows a command's own fault and lets the chat go on.
func (t talk) command(ctx context.Context, name, argument string) error {
	commands := t.commands()
	at := slices.IndexFunc(commands, func(c slashCommand) bool { return c.name == name })
	var err error
	switch {
	case at < 0:
		err = fmt.Errorf("there is no command %s; /help lists them", name)
	case commands[at].argument == "TASK" && argument == "":
		err = fmt.Errorf("%s needs a task, as in: %[1]s fix the failing tests", name)
	default:
		err = commands[at].run(ctx, argument)
	}
	if t.view.Ended(nil, ""); err == nil || errors.Is(err, io.EOF) || ctx.Err() != nil {
		return err
	}
	t.ui.Error(err)
	return errQuiet
}

// show prints a command's result: as text, or as JSON under a key.
func (t talk) show(key string, lines []string) error {
	if t.json {
		return t.ui.JSON(map[string]any{key: lines})
	}
	t.ui.Printf("%s\n", ui.Printable(strings.Join(lines, "\n")))
	return nil
}

func (t talk) help(context.Context, string) error {
	var lines []string
	for _, c := range t.commands() {
		lines = append(lines, fmt.Sprintf("%-14s %s", c.name+" "+c.argument, c.summary))
	}
	return t.show("help", append(lines, "",
		"@path adds a file to a message, and Tab completes it. End a line with \\ to go on.",
		"Ctrl-C stops a turn and rolls it back; at an empty prompt it leaves."))
}

func (t talk) plan(ctx context.Context, task string) error {
	outcome, err := t.planTask(ctx, t.session, task, false)
	t.chat.TellRun(task, outcome)
	return err
}

func (t talk) run(ctx context.Context, task string) error {
	outcome, err := t.runTask(ctx, t.session, agent.Task{Text: task})
	t.chat.TellRun(task, outcome)
	return err
}

func (t talk) undo(_ context.Context, id string) error {
	err := t.undoCommand().RunE(nil, []string{id})
	if err == nil {
		t.chat.TellUndo()
	}
	return err
}

func (t talk) model(ctx context.Context, name string) error {
	current, err := t.chat.UseModel(ctx, name)
	if err != nil {
		return err
	}
	if name != "" {
		t.ui.Note("Now using %s.", current)
		return nil
	}
	names, err := t.session.Models(ctx)
	if err != nil {
		return err
	}
	lines := []string{current + " (in use)"}
	return t.show("models", append(lines, slices.DeleteFunc(names, func(name string) bool { return name == current })...))
}

func (t talk) tools(context.Context, string) error {
	var lines []string
	width := 0
	for _, tool := range t.chat.Tools() {
		width = max(width, len(tool.Name))
	}
	for _, tool := range t.chat.Tools() {
		lines = append(lines, fmt.Sprintf("%-*s  %.100s", width, tool.Name, tool.Description))
	}
	return t.show("tools", lines)
}

func (t talk) clear(context.Context, string) error {
	t.chat.Clear()
	t.ui.Note("This is a new conversation.")
	return nil
}

// complete offers commands, and for @ the next part of a path or a file by its name alone.
func (t talk) complete(ctx context.Context, line string) (choices []string) {
	word := line[strings.LastIndexByte(line, ' ')+1:]
	for _, c := range t.commands() {
		if line != "" && strings.HasPrefix(c.name, line) {
			choices = append(choices, c.name)
		}
	}
	typed, isFile := strings.CutPrefix(word, "@")
	if !isFile {
		return choices
	}
	entries, _ := t.session.Workspace().Walk(ctx) // what cannot be listed is not offered
	var byName []string
	for _, entry := range entries {
		switch rest, below := strings.CutPrefix(entry.Path, typed); {
		case secret.IsFile(entry.Path):
		case below:
			choices = append(choices, word+strings.SplitAfter(rest, "/")[0])
		case strings.HasPrefix(path.Base(entry.Path), typed):
			byName = append(byName, "@"+entry.Path)
		}
	}
	if len(choices) == 0 {
		return byName
	}
	return slices.Compact(choices)
}
