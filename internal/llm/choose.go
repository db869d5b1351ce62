package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnjay/memory"
)

const (
	defaultWindow = 16384 // more costs memory, and a slow model could not read it in time
	assumedWindow = 8192  // where the server does not say
	trialBelow    = 2.5   // billions of parameters
)

// ErrNoModel is the ErrUnusable of a server that lacks the model, or has none.
var ErrNoModel = fail(ErrUnusable, "the model is not installed")

var errNoChat = errors.New("cannot chat")

// Models lists what the server has. A server that keeps no list gives nil.
func (s *Server) Models(ctx context.Context) ([]Installed, error) {
	asking, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	installed, err := s.backend.list(asking)
	if err != nil && !isAbsent(err) {
		return nil, s.explain(ctx, err)
	}
	return installed, nil
}

// Model returns the model of that name, or for "" the best one installed. It checks
// that the model is there and runs locally, and fixes its window for good.
func (s *Server) Model(ctx context.Context, name string) (*Model, error) {
	if isCloudName(name) { // before any request: Ollama forwards even a question about it
		return nil, cloudError(name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if m, ok := s.models[name]; ok {
		return m, nil
	}
	installed, err := s.Models(ctx)
	if err != nil {
		return nil, err
	}
	var m *Model
	if name == "" {
		m, err = s.best(ctx, installed)
	} else {
		m, err = s.named(ctx, name, installed)
	}
	if err == nil {
		s.models[name] = m
	}
	return m, err
}

func (s *Server) named(ctx context.Context, name string, installed []Installed) (*Model, error) {
	at := slices.IndexFunc(installed, func(i Installed) bool { return canonical(i.Name) == canonical(name) })
	if at >= 0 {
		entry := installed[at]
		if s.IsOllama() {
			entry.Name = name // as the user spells it: Ollama knows both
		}
		return s.open(ctx, entry)
	}
	// llama-server with one model answers to any name.
	if o, ok := s.backend.(*openAI); installed == nil || ok && o.owner == llamaServer && len(installed) == 1 {
		return s.open(ctx, Installed{Name: name})
	}
	return nil, s.missing(name, installed)
}

func (s *Server) best(ctx context.Context, installed []Installed) (*Model, error) {
	room := int64(0)
	if s.Local() {
		room = Memory() * 7 / 10
	}
	for _, entry := range rank(installed, room) {
		if m, err := s.open(ctx, entry); !errors.Is(err, errNoChat) {
			return m, err
		}
	}
	if installed == nil {
		return nil, fail(ErrUnusable, "the server at %s lists no models; check that it is a model server, and name the model with --model", s.address())
	}
	return nil, fail(ErrNoModel, "%s has no local model that can chat; %s", s, s.howToGet("run `darn setup` to get one that suits this machine"))
}

// rank orders the usable models, best first: the largest that fits in room bytes (0 is
// no limit), with a bonus for those trained on code.
func rank(installed []Installed, room int64) []Installed {
	merit := func(i Installed) float64 {
		if room > 0 && i.Size > room {
			return -float64(i.Size)
		}
		merit, name := cmp.Or(i.Parameters, float64(i.Size)/0.6e9), strings.ToLower(i.Name)
		switch {
		case containsAny(name, "-base", ":base", "guard", "llava", "starcoder", "codellama", "-ocr"):
			merit /= 4 // not made to follow instructions about code, or long outdone
		case containsAny(name, "coder", "devstral", "codestral"):
			merit *= 1.25
		}
		return merit
	}
	usable := slices.DeleteFunc(slices.Clone(installed), func(i Installed) bool { return i.Cloud || i.Embedding })
	slices.SortStableFunc(usable, func(a, b Installed) int { return cmp.Compare(merit(b), merit(a)) })
	return usable
}

// open makes each model's Model once, so that all of its requests share one window.
func (s *Server) open(ctx context.Context, entry Installed) (*Model, error) {
	if entry.Cloud {
		return nil, cloudError(entry.Name)
	}
	for _, m := range s.models {
		if canonical(m.profile.Name) == canonical(entry.Name) {
			return m, nil
		}
	}
	asking, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	wanted := cmp.Or(s.settings.Window, max(defaultWindow, s.contextTokens*3/2))
	p, err := s.backend.describe(asking, entry.Name, wanted)
	if errors.Is(err, errNoChat) {
		return nil, fail(errors.Join(ErrUnusable, err), "%s is not a chat model; name another with --model", entry.Name)
	}
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	p.Name, p.Slots = entry.Name, max(p.Slots, 1)
	p.Window = cmp.Or(p.Window, s.settings.Window, assumedWindow)
	if s.settings.Window > 0 {
		p.Window = min(p.Window, s.settings.Window)
	}
	p.Parameters = cmp.Or(p.Parameters, entry.Parameters)
	p.Prefill = p.Prefill && !p.mustThink && (!p.canThink || !s.settings.Thinking)
	if p.Trial = p.Parameters > 0 && p.Parameters < trialBelow; p.Trial {
		s.options.Note(fmt.Sprintf("%s is only good for a trial: with %.2g billion parameters it will fail most real tasks. "+
			"`darn setup` gets a better one where it can", p.Name, p.Parameters))
	}
	return &Model{server: s, profile: p, rates: loadRates(s.settings.URL.Host, canonical(p.Name))}, nil
}

func (s *Server) missing(name string, installed []Installed) error {
	var names []string
	for _, entry := range installed {
		names = append(names, entry.Name)
	}
	return fail(ErrNoModel, "the model %s is not installed on %s (installed: %s); %s, or name another with --model",
		name, s, cmp.Or(strings.Join(names, ", "), "none"), s.howToGet(fmt.Sprintf("get it with `darn setup %s` or `ollama pull %[1]s`", name)))
}

func (s *Server) howToGet(withOllama string) string {
	if s.IsOllama() {
		return withOllama
	}
	return "load it in the server"
}

// Memory is how many bytes of memory this machine, or the container that darn is in, has.
func Memory() int64 {
	total := int64(memory.TotalMemory())
	limit, _ := os.ReadFile("/sys/fs/cgroup/memory.max") // absent outside containers
	if n, err := strconv.ParseInt(strings.TrimSpace(string(limit)), 10, 64); err == nil {
		return min(total, n)
	}
	return total
}
