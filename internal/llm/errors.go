package llm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"darn/internal/config"
)

var (
	// ErrUnusable means that the server or the model cannot be used.
	ErrUnusable = errors.New("the model server is unusable")
	// ErrCut means that a reply reached the output cap or began to loop. The Reply
	// that comes with it holds the fragment.
	ErrCut = errors.New("the reply was cut")
	// ErrOverflow means that a prompt does not fit the window, or that the server cut it.
	ErrOverflow = errors.New("the prompt does not fit")
)

// A failure is an error of one of the kinds above, in words of its own.
type failure struct {
	kind    error
	message string
}

func fail(kind error, format string, args ...any) error {
	return failure{kind, fmt.Sprintf(format, args...)}
}

func (f failure) Error() string { return f.message }
func (f failure) Unwrap() error { return f.kind }

func cloudError(name string) error {
	return fail(ErrUnusable, "%s is a cloud model, and darn keeps your code on your own machines; name a local one with --model", name)
}

// explain turns a failed exchange into what went wrong and the next step.
func (s *Server) explain(ctx context.Context, err error) error {
	where := s.address()
	if s.started == nil && s.settings.Origin != "" {
		where += " (from " + s.settings.Origin + ")"
	}
	_, explained := errors.AsType[failure](err)
	switch status := statusOf(err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case explained:
		return err
	case errors.Is(err, errPublic):
		return fail(config.ErrInvalid, "the model server %s is refused: %v; name a server on your own network", where, cause(err))
	case isDialError(err):
		return fail(ErrUnusable, "no model server answers at %s: %v; start it (for Ollama, `ollama serve`), or name another with --base-url", where, cause(err))
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fail(ErrUnusable, "the model server at %s refused darn (%v); give its key with --api-key or LLM_API_KEY", where, cause(err))
	}
	return fail(ErrUnusable, "the model server at %s failed: %v; check the address and the server's log, or run `darn doctor`", where, cause(err))
}

// notFound explains a 404 from the chat endpoint.
func (s *Server) notFound(ctx context.Context, name string, err error) error {
	if statusOf(err) == http.StatusNotFound && strings.Contains(strings.ToLower(cause(err).Error()), "model") {
		installed, _ := s.Models(ctx) // the message stands without the list
		return s.missing(name, installed)
	}
	return s.explain(ctx, err)
}

func mayPass(err error) bool {
	if _, explained := errors.AsType[failure](err); explained || errors.Is(err, errPublic) {
		return false
	}
	status := statusOf(err)
	return status == 0 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

// isAbsent reports whether an error means that the server lacks an endpoint.
func isAbsent(err error) bool {
	switch statusOf(err) {
	case http.StatusOK, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return true
	}
	return false
}

func isDialError(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}

type statusError struct {
	code    int
	message string
}

func (e *statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.code, e.message), ": ")
}

// statusOf is the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code
	}
	return 0
}

// cause drops the method and address that net/http puts before an error.
func cause(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
