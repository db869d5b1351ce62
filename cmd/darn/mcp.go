package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"darn/internal/server"
	"darn/internal/server/lookup"
	"darn/internal/server/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	var allowTasks bool
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer search and symbols to other agents, as an MCP server",
		Long: `Serve the Model Context Protocol on standard input and output. The tools search and
symbols need no model and change no file of yours.`,
		Example: `  darn mcp -w ~/src/shop
  darn mcp --allow-tasks`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ws, err := a.workspace()
			if err != nil {
				return err
			}
			options := mcpserver.Options{Version: buildVersion(), Index: lookup.NewLive(ws.Root())}
			defer options.Index.Close()
			if allowTasks {
				options.Tasks = server.NewQueue(cmd.Context(), ws, *a.loaded, a.logger(ws))
				defer func() { err = errors.Join(err, options.Tasks.Close()) }()
			}
			a.speakOnStdio("an MCP client")
			return mcpserver.Serve(cmd.Context(), a.ui.In, a.ui.Out, options)
		},
	}
	cmd.Flags().BoolVar(&allowTasks, "allow-tasks", false, "offer run_task too, which changes files")
	addSandboxFlags(cmd.Flags())
	return cmd
}

// speakOnStdio keeps a client's death from killing darn before it has rolled back.
func (a *app) speakOnStdio(client string) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if a.ui.Interactive() {
		a.ui.Note("This command is for %s to start; see docs/servers.md. Ctrl+C ends it.", client)
	}
}
