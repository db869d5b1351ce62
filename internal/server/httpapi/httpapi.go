// Package httpapi is darn's HTTP API, as openapi.yaml describes it.
package httpapi

import (
	"context"
	_ "embed"
	"errors"
	"net"
	"net/http"
	"time"

	"darn/internal/server"
	"darn/internal/server/lookup"
)

//go:embed openapi.yaml
var description []byte

// Options says what to serve, and to whom.
type Options struct {
	Token string
	Host  string // a name that clients may call the server by, beside localhost and addresses
	Index *lookup.Live
	Queue *server.Queue
}

type api struct {
	Options
	jobs  registry[*job]
	chats registry[*chat]
}

// route is one operation. Its handler writes nothing if it returns an error.
type route struct {
	pattern string
	handle  func(http.ResponseWriter, *http.Request) error
}

func (a *api) routes() []route {
	return []route{
		{"GET /openapi.yaml", describe},
		{"GET /v1/search", a.search},
		{"GET /v1/symbols", a.symbols},
		{"POST /v1/tasks", a.startTask},
		{"POST /v1/chats", a.startChat},
		{"GET /v1/chats/{id}", a.showChat},
		{"POST /v1/chats/{id}/messages", a.sendMessage},
		{"GET /v1/jobs", a.listJobs},
		{"GET /v1/jobs/{id}", a.showJob},
		{"GET /v1/jobs/{id}/events", a.streamEvents},
		{"POST /v1/jobs/{id}/answer", a.answer},
		{"POST /v1/jobs/{id}/cancel", a.cancel},
		{"GET /v1/runs", a.listRuns},
		{"GET /v1/runs/{id}/report", a.showReport},
		{"GET /v1/runs/{id}/diff", a.showDiff},
		{"POST /v1/runs/{id}/undo", a.undo},
	}
}

// Serve answers on listener until ctx is done. That ends the queue's jobs too,
// and clients get a few seconds to hear how.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	const grace = 5 * time.Second
	a := &api{Options: options}
	a.jobs.kind, a.chats.kind = "job", "chat"
	s := &http.Server{Handler: a.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: mostRequestBytes}
	failed := make(chan error, 1)
	go func() { failed <- s.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := s.Shutdown(patience); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return s.Close()
}

func (a *api) handler() http.Handler {
	mux := http.NewServeMux()
	unknown := route{"/", func(_ http.ResponseWriter, r *http.Request) error {
		return refuse(http.StatusNotFound, "there is no %s %s; GET /openapi.yaml lists the operations", r.Method, r.URL.Path)
	}}
	for _, route := range append(a.routes(), unknown) {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { report(w, route.handle(w, r)) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if err := a.admit(w, r); err != nil {
			report(w, err)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func describe(w http.ResponseWriter, _ *http.Request) error {
	return replyText(w, "application/yaml", description)
}

func (a *api) search(w http.ResponseWriter, r *http.Request) error {
	var request lookup.SearchRequest
	err := readQuery(r, withScope(&request.Scope, fields{"query": &request.Query, "regex": &request.Regex, "explain": &request.Explain}))
	if err != nil {
		return err
	}
	answer, err := a.Index.Search(r.Context(), request)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, answer)
}

func (a *api) symbols(w http.ResponseWriter, r *http.Request) error {
	var request lookup.SymbolsRequest
	err := readQuery(r, withScope(&request.Scope, fields{"name": &request.Name, "exact": &request.Exact, "refs": &request.Refs}))
	if err != nil {
		return err
	}
	answer, err := a.Index.Symbols(r.Context(), request)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, answer)
}

func withScope(scope *lookup.Scope, f fields) fields {
	f["path"], f["language"], f["kind"], f["limit"] = &scope.Path, &scope.Language, &scope.Kind, &scope.Limit
	return f
}
