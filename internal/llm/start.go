package llm

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"darn/internal/config"
	"darn/internal/proc"
)

// ErrNoOllama is the ErrUnusable of having to start Ollama where it is not installed.
var ErrNoOllama = fail(ErrUnusable, "Ollama is not installed")

// InstallDir is where darn keeps an Ollama of its own, or "" for a user with no home.
func InstallDir() string {
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		data = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(data, "darn", "ollama")
}

// findOllama returns the ollama program, the user's before darn's own, or "".
func findOllama() string {
	for _, name := range []string{"ollama", filepath.Join(InstallDir(), "bin", "ollama"), filepath.Join(InstallDir(), "ollama")} {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// CanStart reports, without starting it, whether Ollama is installed and holds a model.
func CanStart() bool {
	home, _ := os.UserHomeDir() // without one, nothing matches
	store := cmp.Or(os.Getenv("OLLAMA_MODELS"), filepath.Join(home, ".ollama", "models"))
	manifests, _ := fs.Glob(os.DirFS(store), "manifests/*/*/*/*") // the pattern is sound
	return len(manifests) > 0 && findOllama() != ""
}

// StartScratch starts an Ollama that keeps its models in the given folder.
func StartScratch(ctx context.Context, store string) (*Server, error) {
	s := newServer(config.Settings{Server: config.Server{URL: url.URL{Scheme: "http", Host: "localhost"}}}, Options{})
	if err := s.startOllama(ctx, "OLLAMA_MODELS="+store); err != nil {
		return nil, errors.Join(s.explain(ctx, err), s.Close())
	}
	s.backend = newOllama(s.endpoint)
	return s, nil
}

// startOllama runs a server on a port of its own, so that no other program comes to
// depend on a server that ends with this run.
func (s *Server) startOllama(ctx context.Context, env ...string) error {
	program := findOllama()
	if program == "" {
		return fail(ErrNoOllama, "no model server answers at %s, and Ollama is not installed; run `darn setup`, or name a server with --base-url", s.address())
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.endpoint.root.Host = listener.Addr().String()
	if err := listener.Close(); err != nil {
		return err
	}
	s.options.Note("starting ollama serve, with its cloud features off")
	s.started, err = proc.StartHost(context.WithoutCancel(ctx), proc.HostCommand{
		Args: []string{program, "serve"},
		Env: append(env,
			"OLLAMA_HOST="+s.endpoint.root.Host,
			"OLLAMA_NO_CLOUD=1",
			"OLLAMA_NOPRUNE=1", // or it would delete what another Ollama is downloading
			"OLLAMA_KEEP_ALIVE="+cmp.Or(os.Getenv("OLLAMA_KEEP_ALIVE"), "1h"), // outlasts slow checks
		),
	})
	if err != nil {
		return fail(ErrUnusable, "start %s: %v; reinstall Ollama, or name a server with --base-url", program, err)
	}
	waiting, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for client := newOllama(s.endpoint).client; s.started.Running(); {
		if err := client.Heartbeat(waiting); err == nil || statusOf(err) != 0 {
			return nil
		}
		if sleep(waiting, 20*time.Millisecond) != nil {
			break
		}
	}
	output := s.started.Output()
	return fail(ErrUnusable, "%s serve did not come up: %s; run it yourself to see why", program, brief(output[max(0, len(output)-300):]))
}
