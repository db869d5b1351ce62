package llm

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/ollama/ollama/api"
)

// IsOllama reports whether the server is Ollama, the one kind that has a Store.
func (s *Server) IsOllama() bool {
	_, ok := s.backend.(*ollama)
	return ok
}

// Store adds models to an Ollama server, and removes them.
type Store struct{ ollama *ollama }

// Store returns the server's store. The server must be Ollama.
func (s *Server) Store() Store { return Store{s.backend.(*ollama)} }

// Pull has the server download a model from Ollama's library.
func (s Store) Pull(ctx context.Context, name string, progress func(done, total int64)) error {
	if isCloudName(name) {
		return cloudError(name)
	}
	return untilSuccess(ctx, progress, func(follow func(api.ProgressResponse) error) error {
		return s.ollama.client.Pull(ctx, &api.PullRequest{Model: name}, follow)
	})
}

// Has reports whether the server holds a blob, named as "sha256:" and its digest.
func (s Store) Has(ctx context.Context, digest string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, s.ollama.root.JoinPath("api/blobs", digest).String(), nil)
	if err != nil {
		return false
	}
	response, err := s.ollama.endpoint.client.Do(request)
	return err == nil && response.Body.Close() == nil
}

// Upload sends a blob, which the server checks against its digest.
func (s Store) Upload(ctx context.Context, digest string, content io.Reader) error {
	return cause(s.ollama.client.CreateBlob(ctx, digest, content))
}

// Create makes a model from uploaded blobs.
func (s Store) Create(ctx context.Context, request *api.CreateRequest, progress func(done, total int64)) error {
	return untilSuccess(ctx, progress, func(follow func(api.ProgressResponse) error) error {
		return s.ollama.client.Create(ctx, request, follow)
	})
}

// Show describes a model, and returns the path of its weights on the server's machine.
func (s Store) Show(ctx context.Context, name string) (shown *api.ShowResponse, weights string, err error) {
	if shown, err = s.ollama.client.Show(ctx, &api.ShowRequest{Model: name}); err != nil {
		return nil, "", cause(err)
	}
	return shown, directive(shown.Modelfile, "FROM"), nil
}

// Delete removes a model, and the blobs that no other uses.
func (s Store) Delete(ctx context.Context, name string) error {
	return cause(s.ollama.client.Delete(ctx, &api.DeleteRequest{Model: name}))
}

// untilSuccess insists on the last word, since the client takes any end of the stream for one.
func untilSuccess(ctx context.Context, progress func(done, total int64), run func(func(api.ProgressResponse) error) error) error {
	status := ""
	err := run(func(p api.ProgressResponse) error {
		if status = p.Status; p.Total > 0 {
			progress(p.Completed, p.Total)
		}
		return nil
	})
	if err == nil && status != "success" {
		return cmp.Or(ctx.Err(), errors.New("the server stopped before it had finished"))
	}
	return cause(err)
}
