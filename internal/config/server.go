package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

const ollamaPort = "11434"

// Server is where the model server is, and how to ask it.
type Server struct {
	URL         url.URL // its root, without /v1 or /api
	Origin      string  // the setting that named it; "" for the default
	OpenAI      bool    // it was named as an OpenAI-compatible server, so try that API first
	FromProject bool    // a project's .env named it: another machine needs the user's word
	MayStart    bool    // it is Ollama's own address, where darn may start one
	APIKey      string

	Window       int // 0 means follow the model
	OutputTokens int // 0 means follow the window
	Temperature  float64
	TopP         float64
	Thinking     bool
	Timeout      time.Duration // for one request; 0 means none
	Retries      int

	Err error // what is wrong with the model's settings; is ErrInvalid
}

func (r *reader) server() Server {
	s := Server{
		Window:       read(r, "DARN_CONTEXT_WINDOW", 0, tokenCount),
		OutputTokens: read(r, "DARN_OUTPUT_TOKENS", 0, tokenCount),
		Temperature:  read(r, "DARN_TEMPERATURE", 0.2, between(0, 2)),
		TopP:         read(r, "DARN_TOP_P", 0.95, between(0.01, 1)),
		Thinking:     read(r, "DARN_THINKING", false, boolean),
		Timeout:      read(r, "DARN_REQUEST_TIMEOUT", 30*time.Minute, duration),
		Retries:      read(r, "DARN_REQUEST_RETRIES", 2, atLeast(0)),
	}
	named, isNamed := r.address()
	if !isNamed {
		named = value{"OLLAMA_HOST", unquote(strings.TrimSpace(os.Getenv("OLLAMA_HOST"))), fromEnvironment}
	}
	if named.text != "" {
		s.Origin = named.origin()
	}
	root, v1, err := parseAddress(cmp.Or(named.text, "localhost"))
	if err != nil {
		// The text is left out: an address may carry a password.
		r.errs = append(r.errs, fmt.Errorf("%w: %s: %w; use an address such as http://localhost:11434", ErrInvalid, s.Origin, err))
		return s
	}
	s.URL = root
	s.OpenAI = named.key == "LLM_BASE_URL" || named.key == "BASE_URL" && v1
	s.FromProject = named.layer == fromProject
	s.MayStart = !s.OpenAI && IsLoopback(root.Hostname()) && root.Scheme == "http" && root.Path == "" &&
		(!isNamed || root.Port() == ollamaPort)
	s.APIKey = r.keyFor(root, named)
	return s
}

func (r *reader) address() (value, bool) {
	return r.lookup("BASE_URL", "LLM_BASE_URL", "OLLAMA_BASE_URL")
}

// keyFor returns the API key, if the user meant it for this server.
func (r *reader) keyFor(root url.URL, named value) string {
	key, ok := r.lookup("LLM_API_KEY")
	if !ok || named.layer == fromProject {
		return ""
	}
	if key.layer == fromFlag {
		return key.text
	}
	if beside := unquote(strings.TrimSpace(r.layers[key.layer]["LLM_BASE_URL"])); beside != "" {
		if meant, _, err := parseAddress(beside); err != nil || meant.Host != root.Host {
			return ""
		}
	}
	if named.key == "OLLAMA_HOST" {
		return ""
	}
	return key.text
}

// models names the two roles' models. One name alone serves both, which saves a reload.
func (r *reader) models() (planner, coder string) {
	named, ok := r.address()
	role := func(key string) string {
		names := []string{"MODEL", key}
		if ok && named.key != "OLLAMA_BASE_URL" {
			names = append(names, "LLM_MODEL")
		}
		v, _ := r.lookup(names...)
		return v.text
	}
	planner, coder = role("PLANNER_MODEL"), role("CODER_MODEL")
	return cmp.Or(planner, coder), cmp.Or(coder, planner)
}

// parseAddress reads a server's address in any usual spelling, and reports whether it
// ended in the OpenAI API's path.
func parseAddress(text string) (root url.URL, v1 bool, err error) {
	scheme, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		scheme, rest = "http", strings.TrimPrefix(text, "//")
	}
	if scheme = strings.ToLower(scheme); scheme != "http" && scheme != "https" {
		return root, false, errors.New("it must begin with http:// or https://")
	}
	host, path, _ := strings.Cut(rest, "/")
	if _, err := strconv.Atoi(host); err == nil && !hasScheme {
		host = ":" + host
	} else if ip, err := netip.ParseAddr(host); err == nil && ip.Is6() {
		host = "[" + strings.Replace(host, "%", "%25", 1) + "]"
	}
	u, err := url.Parse(scheme + "://" + host + "/" + path)
	if err != nil || host == "" {
		return root, false, errors.New("it is not an address")
	}
	name, number := strings.ToLower(u.Hostname()), u.Port()
	if number != "" {
		if _, err := port(number); err != nil {
			return root, false, err
		}
	} else if !hasScheme {
		number = ollamaPort
	}
	// A server that listens on every interface is reached on loopback.
	if ip, err := netip.ParseAddr(name); name == "" || err == nil && ip.IsUnspecified() {
		name = "127.0.0.1"
		if ip.Is6() {
			name = "::1"
		}
	}
	path = strings.TrimRight(u.Path, "/")
	for _, endpoint := range []string{"/v1/chat/completions", "/v1/models", "/v1", "/api/chat", "/api/generate", "/api/tags", "/api"} {
		if prefix, ok := strings.CutSuffix(path, endpoint); ok {
			path, v1 = prefix, strings.HasPrefix(endpoint, "/v1")
			break
		}
	}
	return url.URL{Scheme: scheme, User: u.User, Host: strings.TrimSuffix(net.JoinHostPort(name, number), ":"), Path: path}, v1, nil
}

// IsLoopback reports whether a host name plainly means this machine.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.Unmap().IsLoopback()
}
