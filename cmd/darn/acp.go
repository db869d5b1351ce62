package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"darn/agent"
	"darn/internal/config"
	"darn/internal/server"
	"darn/internal/server/acpserver"
)

func (a *app) acpCommand() *cobra.Command {
	var chat agent.ChatOptions
	cmd := &cobra.Command{
		Use:   "acp",
		Short: "Work inside an editor, over the Agent Client Protocol",
		Long: `Serve the Agent Client Protocol on standard input and output, for Zed, JetBrains and
Neovim. A prompt is a turn of darn chat; /run, /plan and /undo are the commands of those names.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chat.Tools = append([]string{agent.DefaultTools}, chat.Tools...)
			a.speakOnStdio("an editor")
			return acpserver.Serve(cmd.Context(), a.ui.In, a.ui.Out, acpserver.Options{
				Version: buildVersion(), Chat: chat,
				Open: func(dir string, tools []config.ToolServer) (*server.Queue, error) {
					return a.openIn(cmd.Context(), dir, tools)
				},
			})
		},
	}
	addChatFlags(cmd.Flags(), &chat)
	return cmd
}

// openIn opens a session as if darn had been started in dir.
func (a *app) openIn(ctx context.Context, dir string, tools []config.ToolServer) (*server.Queue, error) {
	settings, err := config.LoadIn(dir, a.givenSettings())
	if err != nil {
		return nil, err
	}
	for _, warning := range settings.Warnings {
		a.ui.Warn("%s", warning)
	}
	settings.ToolServers = slices.Concat(settings.ToolServers, tools)
	there := &app{ui: a.ui, loaded: &settings}
	ws, err := there.workspace()
	if err != nil {
		return nil, err
	}
	return server.NewQueue(ctx, ws, settings, there.logger(ws)), nil
}
