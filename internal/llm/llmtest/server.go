// Package llmtest is a scripted model server for tests. It speaks Ollama's API and the
// OpenAI API, gives its replies in order, faults included, and records the requests.
package llmtest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// Reply is one scripted answer.
type Reply struct {
	Text, Thinking string
	Calls          []Call
	Finish         string        // the finish reason; "stop" by default
	Status         int           // fail with this HTTP status, and Text as the message
	Delay          time.Duration // before the headers
	Cut            bool          // close the stream with no finish marker
	Endless        bool          // send Text over and over
	Hang           bool          // send nothing until the client hangs up
	Repeat         bool          // give this reply to every later request too
	Believes       bool          // Text is the code that the model expects: it goes on with it from any line's beginning, with odds if asked
	PromptTokens   int           // the count to report; by default a quarter of the prompt's bytes; -1 for no counts
	Hook           func(Request) // runs when the request arrives
	Options        map[string]string
}

// Call is a tool call in a Reply.
type Call struct {
	Name      string
	Arguments json.RawMessage
}

// Request is a question that the server received.
type Request struct {
	Path     string
	Header   http.Header
	Body     []byte
	Model    string
	Messages []struct{ Role, Content string }
}

// Prompt is the text of all the messages.
func (r Request) Prompt() string {
	var texts []string
	for _, m := range r.Messages {
		texts = append(texts, m.Content)
	}
	return strings.Join(texts, "\n")
}

// Config says what kind of server to be. Its zero value is an Ollama with one model.
type Config struct {
	OpenAI   bool     // speak only the OpenAI API, as llama-server does
	Models   []string // by default one, "mock:7b"; a size in the name is the model's
	Window   int      // 32768 by default
	Slots    int      // reported only with OpenAI
	Prefill  bool     // its template continues a trailing assistant message
	Thinking bool     // its models can think
	APIKey   string   // demand this key
}

// Server is a running scripted server, on a loopback port of its own.
type Server struct {
	URL    string
	config Config
	http   *httptest.Server

	mu       sync.Mutex
	replies  []Reply
	requests []Request
}

// Start starts a server. Once its replies run out, it answers 400.
func Start(config Config, replies ...Reply) *Server {
	if config.Models == nil {
		config.Models = []string{"mock:7b"}
	}
	config.Window = cmp.Or(config.Window, 32768)
	s := &Server{config: config, replies: slices.Clone(replies)}
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL
	return s
}

// Close stops the server, even in mid-reply.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Queue adds replies.
func (s *Server) Queue(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

// Requests returns the questions so far. Preloads and look-ups are not among them.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Unused is how many replies have not been asked for.
func (s *Server) Unused() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.replies)
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := Request{Path: r.URL.Path, Header: r.Header}
	request.Body, _ = io.ReadAll(r.Body)
	_ = json.Unmarshal(request.Body, &struct { // look-ups have no body
		Model    *string
		Messages any
	}{&request.Model, &request.Messages})

	switch answer := s.lookUp(request); {
	case s.config.APIKey != "" && r.Header.Get("Authorization") != "Bearer "+s.config.APIKey:
		refuse(w, http.StatusUnauthorized, "invalid API key")
	case request.Model != "" && !s.config.OpenAI && !slices.Contains(s.config.Models, request.Model) && !slices.Contains(s.config.Models, request.Model+":latest"):
		refuse(w, http.StatusNotFound, "model '"+request.Model+"' not found")
	case answer != nil:
		_ = json.NewEncoder(w).Encode(answer)
	case request.Path == "/api/chat" && !s.config.OpenAI:
		s.answer(r.Context(), w, request, ollamaWire{})
	case request.Path == "/v1/chat/completions":
		s.answer(r.Context(), w, request, openAIWire{})
	default:
		http.NotFound(w, r)
	}
}

// lookUp answers whatever is not a question, or returns nil.
func (s *Server) lookUp(request Request) object {
	c := s.config
	models, closing := []object{}, "<end>"
	for _, name := range c.Models {
		models = append(models, object{"id": name, "name": name, "model": name, "size": 1 << 20})
	}
	if c.Prefill {
		closing = ""
	}
	switch path := request.Path; {
	case path == "/v1/models":
		return object{"data": models}
	case path == "/props" && c.OpenAI:
		return object{"default_generation_settings": object{"n_ctx": c.Window}, "total_slots": c.Slots, "chat_template": "plain"}
	case path == "/apply-template" && c.OpenAI:
		return object{"prompt": request.Prompt() + closing}
	case c.OpenAI:
	case path == "/api/version":
		return object{"version": "0.24.0"}
	case path == "/api/tags":
		return object{"models": models}
	case path == "/api/show":
		capabilities := []string{"completion", "tools"}
		if c.Thinking {
			capabilities = append(capabilities, "thinking")
		}
		return object{
			"capabilities": capabilities, "template": "{{ range .Messages }}{{ .Content }}" + closing + "{{ end }}",
			"model_info": object{"general.architecture": "mock", "mock.context_length": c.Window},
		}
	case path == "/api/chat" && len(request.Messages) == 0:
		return object{"done": true, "done_reason": "load"}
	}
	return nil
}

func (s *Server) next(request Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if len(s.replies) == 0 {
		return Reply{Status: http.StatusBadRequest, Text: "the script has no reply left"}
	}
	reply := s.replies[0]
	if !reply.Repeat {
		s.replies = s.replies[1:]
	}
	return reply
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"error": message})
}
