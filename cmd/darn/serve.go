package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"darn/internal/server"
	"darn/internal/server/httpapi"
	"darn/internal/server/lookup"
)

const tokenKey = "DARN_SERVE_TOKEN"

func (a *app) serveCommand() *cobra.Command {
	var host string
	var port uint16
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve search, tasks and chats over HTTP",
		Long: `Serve the HTTP API that GET /openapi.yaml describes. Every request needs a token:
` + tokenKey + `, or else the one in darn's config folder, which is made on first use.`,
		Example: `  darn serve &
  curl -H "Authorization: Bearer $(cat ~/.config/darn/serve.token)" 'localhost:8000/v1/search?query=jwt'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if host = strings.Trim(host, "[] "); host == "" { // which would listen on every address
				return usage(errors.New("--host is empty; give an address such as 127.0.0.1"))
			}
			return a.serve(cmd.Context(), host, port)
		},
	}
	cmd.Flags().StringVar(&host, "host", "127.0.0.1", "listen on this `ADDRESS`")
	cmd.Flags().Uint16Var(&port, "port", 8000, "listen on this `PORT`; 0 takes a free one")
	addSandboxFlags(cmd.Flags())
	return cmd
}

func (a *app) serve(ctx context.Context, host string, port uint16) error {
	token, source, err := serveToken()
	if err != nil {
		return usage(fmt.Errorf("the token in %s is unusable: %w; mend that, or set %s", source, err, tokenKey))
	}
	ws, err := a.workspace()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(int(port))))
	if err != nil {
		return usage(fmt.Errorf("%w; choose another --port or --host", err))
	}
	defer listener.Close()
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		a.ui.Warn("other machines can reach %s, and the token and your code travel unencrypted; an SSH tunnel to 127.0.0.1 is safer", host)
	}
	url := "http://" + listener.Addr().String()
	if !a.json {
		a.ui.Printf("Serving %s at %s. The token is in %s.\n", ws.Root(), url, source)
	} else if err := a.ui.JSON(map[string]string{"url": url, "workspace": ws.Root(), "token_source": source}); err != nil {
		return err
	}
	index, queue := lookup.NewLive(ws.Root()), server.NewQueue(ctx, ws, *a.loaded, a.logger(ws))
	defer index.Close()
	err = httpapi.Serve(ctx, listener, httpapi.Options{Token: token, Host: host, Index: index, Queue: queue})
	return errors.Join(err, queue.Close())
}

// serveToken keeps the token where the commands that a model runs cannot read it.
func serveToken() (token, source string, err error) {
	if given, set := os.LookupEnv(tokenKey); set {
		token, err = httpapi.CheckToken(given)
		return token, tokenKey, errors.Join(err, os.Unsetenv(tokenKey))
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", "darn's config folder", err
	}
	source = filepath.Join(dir, "darn", "serve.token")
	token, err = httpapi.StoredToken(source)
	return token, source, err
}
