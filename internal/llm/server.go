package llm

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"darn/internal/config"
	"darn/internal/proc"
)

// Options connect a Server to the user. Each may be nil.
type Options struct {
	Confirm func(question string) bool
	Log     *slog.Logger // gets each request and reply, at debug level
	Note    func(string) // things that the user should know, such as that a server was started
}

// Server is a model server that answers. It is safe for concurrent use.
type Server struct {
	settings      config.Server
	contextTokens int
	options       Options
	endpoint      endpoint
	backend       backend
	started       *proc.Process // the Ollama that darn started, if it did

	mu     sync.Mutex
	models map[string]*Model
}

// Connect finds out what kind of server the settings name. If none answers at Ollama's
// own address, it starts one, which Close stops. A fault in the settings, an address
// that is not private included, is config.ErrInvalid.
func Connect(ctx context.Context, settings config.Settings, options Options) (*Server, error) {
	s := newServer(settings, options)
	if err := s.checkAddress(); err != nil {
		return nil, err
	}
	err := s.identify(ctx)
	if isDialError(err) && s.settings.MayStart && ctx.Err() == nil {
		if err = s.startOllama(ctx); err == nil {
			err = s.identify(ctx)
		}
	}
	if err != nil {
		return nil, errors.Join(s.explain(ctx, err), s.Close())
	}
	return s, nil
}

func newServer(settings config.Settings, options Options) *Server {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	if options.Note == nil {
		options.Note = func(string) {}
	}
	return &Server{
		settings: settings.Server, contextTokens: settings.ContextTokens, options: options,
		endpoint: endpoint{settings.Server.URL, newClient(settings.Server.APIKey)},
		models:   map[string]*Model{},
	}
}

// Close stops the server if darn started it.
func (s *Server) Close() error {
	s.endpoint.client.CloseIdleConnections()
	if s.started != nil {
		s.started.Stop()
	}
	return nil
}

// String names the kind of server and its address.
func (s *Server) String() string {
	o, ok := s.backend.(*ollama)
	if !ok {
		return "an OpenAI-compatible server at " + s.address()
	}
	name := strings.TrimSpace("Ollama " + o.version)
	if s.started != nil {
		return name + ", started by darn"
	}
	return name + " at " + s.address()
}

func (s *Server) address() string {
	root := s.endpoint.root
	root.User = nil
	return root.String()
}

// Local reports whether the server runs on this machine.
func (s *Server) Local() bool { return config.IsLoopback(s.settings.URL.Hostname()) }

// checkAddress refuses what it can before any connection or name look-up.
func (s *Server) checkAddress() error {
	if s.settings.Err != nil {
		return s.settings.Err
	}
	if ip, err := netip.ParseAddr(s.settings.URL.Hostname()); err == nil {
		if err := checkPrivate(ip); err != nil {
			return s.explain(context.Background(), err)
		}
	}
	if s.settings.FromProject && !s.Local() {
		return confirmAddress(s.address(), s.options.Confirm)
	}
	return nil
}

// identify picks the API, and waits for a server that is still loading its model.
func (s *Server) identify(ctx context.Context) error {
	const patience, pause = 5 * time.Minute, 250 * time.Millisecond
	for waited := time.Duration(0); ; waited += pause {
		var err error
		s.backend, err = s.probe(ctx)
		loading := statusOf(err) == http.StatusServiceUnavailable && strings.Contains(err.Error(), "Loading model")
		if !loading || waited > patience {
			return err
		}
		if waited == 0 {
			s.options.Note("waiting for the server to load its model")
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (s *Server) probe(ctx context.Context) (backend, error) {
	native, compatible := newOllama(s.endpoint), &openAI{endpoint: s.endpoint}
	probes := []struct {
		backend backend
		found   func(context.Context) (bool, error)
	}{{native, native.hasVersion}, {compatible, compatible.hasModels}, {native, native.hasTags}}
	if s.settings.OpenAI {
		probes[0], probes[1] = probes[1], probes[0]
	}
	var refusal error
	for _, p := range probes {
		found, err := p.found(ctx)
		if found && p.backend == compatible && compatible.owner == "library" {
			// This is Ollama, whose OpenAI API cannot set the window and cuts prompts silently.
			if found, _ := native.hasVersion(ctx); found {
				return native, nil
			}
		}
		switch status := statusOf(err); {
		case found:
			return p.backend, nil
		case err != nil && status == 0:
			return nil, err
		case err != nil && !isAbsent(err) && refusal == nil:
			refusal = err
		}
	}
	// A minimal server may have nothing but its chat endpoint.
	return probes[0].backend, refusal
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
