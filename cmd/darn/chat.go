package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"darn/agent"
	"darn/internal/ui"
)

func (a *app) chatCommand() *cobra.Command {
	var options agent.ChatOptions
	var resume, verbose, multiAgent, visualize bool
	cmd := &cobra.Command{
		Use:   "chat [--resume [ID]]",
		Short: "Talk with the model, which can search, edit and run commands",
		Long: `Chat is a conversation in which the model can read, search, edit and run commands.
It shows each edit and command, and asks first. A turn that changes files is checked,
and can be undone. From a pipe it reads one message a line. Type /help for more.`,
		Example: `  darn chat
  darn chat --resume
  echo "Where are tokens checked?" | darn chat`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && !resume {
				return errors.New("chat takes its messages from standard input, and only --resume takes an ID")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if resume {
				options.Resume = cmp.Or(runArgument(args), agent.Latest)
			}
			if multiAgent && len(options.Workers) == 0 {
				options.Workers = []string{agent.AllWorkers}
			}
			if len(options.Workers) == 0 {
				options.Tools = append([]string{agent.DefaultTools}, options.Tools...)
			}
			if visualize {
				return a.visualize(cmd.Context(), options)
			}
			return a.chat(cmd.Context(), options, verbose)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&resume, "resume", false, "continue the latest conversation, or the one with this ID")
	flags.BoolVarP(&verbose, "verbose", "v", false, "show the model's reasoning and the tools' results")
	flags.BoolVar(&options.TextTools, "text-tools", false, "call tools through a constrained reply, not the server's own tool calls")
	flags.BoolVar(&multiAgent, "multi-agent", false, "talk to a supervisor, which hands sub-tasks to workers")
	flags.StringSliceVar(&options.Workers, "workers", nil, "--multi-agent with only the workers of these `NAMES`")
	flags.BoolVar(&visualize, "visualize", false, "print the pipeline, workers and tools as a Mermaid diagram, and exit")
	addChatFlags(flags, &options)
	return cmd
}

// addChatFlags is for the commands that hold conversations.
func addChatFlags(flags *pflag.FlagSet, options *agent.ChatOptions) {
	flags.BoolVar(&options.Yolo, "yolo", false, "edit and run commands without asking; the sandbox stays")
	flags.StringArrayVar(&options.Allow, "allow", nil, "run simple commands that start with these `WORDS` without asking")
	flags.StringSliceVar(&options.Tools, "tools", nil, "switch on the tool set of this `NAME` too: python, calculator, browser or data")
	addSandboxFlags(flags)
}

func (a *app) visualize(ctx context.Context, options agent.ChatOptions) (err error) {
	ws, err := a.workspace()
	if err != nil {
		return err
	}
	view := a.ui.Chat()
	defer view.Close()
	session := agent.New(ws, *a.loaded, agent.Hooks{OnEvent: view.Show})
	defer func() { err = errors.Join(err, session.Close()) }()
	chat, err := session.NewChat(ctx, options)
	if err != nil {
		return err
	}
	if a.json {
		return a.ui.JSON(map[string]string{"mermaid": chat.Diagram()})
	}
	a.ui.Printf("%s", chat.Diagram())
	return nil
}

// talk is one sitting of darn chat.
type talk struct {
	*app
	session *agent.Session
	chat    *agent.Chat
	view    *ui.ChatView
}

func (a *app) chat(ctx context.Context, options agent.ChatOptions, verbose bool) (err error) {
	ws, err := a.workspace()
	if err != nil {
		return err
	}
	t := talk{app: a, view: a.ui.Chat()}
	defer t.view.Close()
	t.view.Verbose, t.view.Silent, options.Ask = verbose, a.json, t.view.Ask
	t.session = agent.New(ws, *a.loaded, agent.Hooks{OnEvent: t.view.Show, Confirm: a.ui.Confirm, Log: a.logger(ws)})
	defer func() { err = errors.Join(err, t.session.Close()) }()
	if t.chat, err = t.session.NewChat(ctx, options); err != nil {
		return err
	}
	if !a.ui.Interactive() {
		return t.fromPipe(ctx)
	}
	if err := t.greet(ctx); err != nil {
		return err
	}
	// From here Ctrl-C ends a turn, and no longer darn.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return t.fromTerminal(ctx)
}

// fromPipe goes on after a turn that failed, and then exits with 1. Any other error ends it.
func (t talk) fromPipe(ctx context.Context) (failed error) {
	for {
		line, err := t.ui.ReadLine(ctx)
		if err == nil {
			err = t.handle(ctx, line)
		}
		switch {
		case errors.Is(err, io.EOF):
			return failed
		case errors.Is(err, errQuiet):
			failed = err
		case errors.Is(err, agent.ErrFailed):
			t.ui.Error(err)
			failed = errQuiet
		case err != nil:
			return err
		}
	}
}

func (t talk) fromTerminal(ctx context.Context) error {
	prompt := t.ui.Prompt()
	prompt.History, prompt.Complete = t.session.Typed(), func(line string) []string { return t.complete(ctx, line) }
	for {
		turn, stop := signal.NotifyContext(ctx, os.Interrupt)
		line, err := prompt.Read(turn)
		leaving := err != nil
		if line != "" {
			_ = t.session.AddTyped(line) // saving the conversation reports the same fault
			err = t.handle(turn, line)
		}
		stop()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, io.EOF):
			if id := t.chat.ID(); id != "" {
				t.ui.Note("To continue: darn chat --resume %s", id)
			}
			return nil
		case leaving:
			return err
		case errors.Is(err, context.Canceled):
			t.ui.Note("Stopped.")
		case err != nil && !errors.Is(err, errQuiet):
			t.ui.Error(err)
		}
	}
}

func (t talk) greet(ctx context.Context) error {
	model, err := t.chat.UseModel(ctx, "")
	if err != nil {
		return err
	}
	t.ui.Note("darn chat with %s in %s. /help lists the commands.", model, t.session.Workspace().Root())
	const recap = 4
	earlier := t.chat.Messages()
	for _, message := range earlier[max(0, len(earlier)-recap):] {
		t.ui.Note("%s: %.200s", message.Role, oneLine(message.Text))
	}
	return nil
}

// handle carries out one message or command. It returns io.EOF to leave.
func (t talk) handle(ctx context.Context, line string) error {
	if line = strings.TrimSpace(line); line == "" {
		return nil
	}
	if name, argument, isCommand := cutCommand(line); isCommand {
		return t.command(ctx, name, argument)
	}
	turn, err := t.chat.Send(ctx, line)
	cost := ""
	if turn.Usage.Calls > 0 {
		cost = fmt.Sprintf("%.1f s, %d tokens written", turn.Duration.Seconds(), turn.Usage.CompletionTokens)
	}
	t.view.Ended(turn.Run, cost)
	if t.json && turn.Usage.Calls > 0 {
		err = errors.Join(err, t.ui.JSON(turn))
	}
	if turn.Stopped != "" && err == nil {
		t.ui.Warn("stopped: %s", turn.Stopped)
		return errQuiet
	}
	return err
}
