package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"darn/internal/server/lookup"
	"darn/workspace"
)

// mostRequestBytes holds the longest task even if JSON escapes all of it.
const mostRequestBytes = 2 << 20

// fields maps the names of query parameters to a *string, *bool or *int.
type fields map[string]any

func readQuery(r *http.Request, into fields) error {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, "the parameters cannot be read: %v; percent-encode their values", err)
	}
	for name := range values {
		text := values.Get(name)
		switch field := into[name].(type) {
		case *string:
			*field = text
		case *bool:
			if *field, err = strconv.ParseBool(cmp.Or(text, "true")); err != nil {
				return refuse(http.StatusBadRequest, "%s is %q; give true or false", name, text)
			}
		case *int:
			if *field, err = strconv.Atoi(text); err != nil || *field < 0 {
				return refuse(http.StatusBadRequest, "%s is %q; give a whole number", name, text)
			}
		default:
			return refuse(http.StatusBadRequest, "there is no parameter %q; use %s", name, strings.Join(slices.Sorted(maps.Keys(into)), ", "))
		}
	}
	return nil
}

// readBody takes no body for an empty object. It refuses an unknown field,
// since a misspelt dry_run would otherwise change files.
func readBody(w http.ResponseWriter, r *http.Request, into any) error {
	raw, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostRequestBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		return refuse(http.StatusRequestEntityTooLarge, "the request is over the limit of %d MiB; name files instead of pasting them", mostRequestBytes>>20)
	}
	if r.URL.RawQuery != "" {
		return refuse(http.StatusBadRequest, "this operation takes no parameters in the URL; put them in the JSON body")
	}
	if raw = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\uFEFF"))); err == nil && len(raw) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err = decoder.Decode(into); err == nil && decoder.InputOffset() < int64(len(raw)) {
			err = errors.New("there is more after the object")
		}
	}
	if err != nil {
		return refuse(http.StatusBadRequest, "the body cannot be read: %v; send one JSON object, as GET /openapi.yaml describes", err)
	}
	return nil
}

func reply(w http.ResponseWriter, status int, value any) error {
	body, err := encode(value)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(body) // a client that has gone can ask again
	}
	return err
}

func replyText(w http.ResponseWriter, mediaType string, text []byte) error {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	_, _ = w.Write(text) // as in reply
	return nil
}

// encode gives one line, the same that --json prints.
func encode(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}

// refusal is an error with its HTTP status.
type refusal struct {
	error
	status int
}

func refuse(status int, format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), status}
}

// report sends err, if there is one.
func report(w http.ResponseWriter, err error) {
	if err == nil {
		return
	}
	status := http.StatusInternalServerError
	switch refused, ok := errors.AsType[refusal](err); {
	case ok:
		status = refused.status
	case errors.As(err, new(lookup.Invalid)):
		status = http.StatusBadRequest
	case errors.Is(err, workspace.ErrNoRun):
		status = http.StatusNotFound
	case errors.Is(err, context.Canceled):
		status = http.StatusServiceUnavailable
	}
	_ = reply(w, status, map[string]string{"error": err.Error()}) // strings always marshal
}
