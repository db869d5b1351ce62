// Package setup gets a machine ready: it installs Ollama if there is no model server,
// and gives it a model. It is the only part of darn that downloads.
package setup

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"darn/internal/config"
	"darn/internal/llm"
)

//go:embed catalog.yaml
var catalogFile []byte

// Options say what to set up, and how to keep the user informed.
type Options struct {
	Source   string // a model to get; "" means the one in the settings, or one that suits the machine
	Name     string // what to call an imported model, if not after its source
	IfNeeded bool   // be content with any model, even one that is only good for a trial

	Confirm  func(question string) bool
	Note     func(format string, args ...any)
	Progress func(label string, done, total int64)
}

// Result is the model that is ready. With IfNeeded it may be empty: some model is.
type Result struct {
	Model  string `json:"model,omitempty"`
	Server string `json:"server,omitempty"`
	New    bool   `json:"new"`   // it was not there before
	Trial  bool   `json:"trial"` // it is only good for a trial
}

type session struct {
	Options
	server *llm.Server
	memory int64
	added  bool
}

// Run makes sure that there is a server with a model.
func Run(ctx context.Context, settings config.Settings, options Options) (Result, error) {
	if options.IfNeeded && options.Source == "" && settings.CoderModel == "" && settings.Server.MayStart && llm.CanStart() {
		return Result{}, nil // starting Ollama only to ask would delay every task
	}
	s := &session{Options: options, memory: llm.Memory()}
	var wanted source
	var err error
	if s.Source != "" {
		if wanted, err = parseSource(s.Source); err != nil {
			return Result{}, err
		}
	}
	s.server, err = s.withOllama(ctx, func() (*llm.Server, error) {
		return llm.Connect(ctx, settings, llm.Options{Confirm: s.Confirm})
	})
	if err != nil {
		return Result{}, err
	}
	defer s.server.Close()

	var model *llm.Model
	switch {
	case s.Source != "":
		model, err = s.get(ctx, wanted)
	case settings.CoderModel != "":
		if _, err = s.getConfigured(ctx, settings.PlannerModel); err == nil {
			model, err = s.getConfigured(ctx, settings.CoderModel)
		}
	default:
		model, err = s.getSuitable(ctx)
	}
	if err == nil && s.added {
		s.Note("checking that %s loads", model.Info().Name)
		err = model.Load(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	info := model.Info()
	return Result{Model: info.Name, Server: s.server.String(), New: s.added, Trial: info.Trial}, nil
}

// withOllama connects, and installs Ollama first if that is what is missing.
func (s *session) withOllama(ctx context.Context, connect func() (*llm.Server, error)) (*llm.Server, error) {
	server, err := connect()
	if !errors.Is(err, llm.ErrNoOllama) {
		return server, err
	}
	if err := s.installOllama(ctx); err != nil {
		return nil, err
	}
	return connect()
}

// getConfigured gets a model that the settings name. They may be a stranger's, so a
// name leads only to the catalog or to Ollama's own library.
func (s *session) getConfigured(ctx context.Context, name string) (*llm.Model, error) {
	model, err := s.server.Model(ctx, name)
	if !errors.Is(err, llm.ErrNoModel) || !s.server.IsOllama() || strings.Contains(name, "/") {
		return model, err
	}
	for _, listed := range catalog() {
		if listed.name() == name {
			return s.get(ctx, listed)
		}
	}
	return s.get(ctx, source{kind: fromLibrary, location: name})
}

// getSuitable goes down the catalog, unless a model worth keeping is there already.
func (s *session) getSuitable(ctx context.Context) (*llm.Model, error) {
	model, err := s.server.Model(ctx, "")
	if err == nil && (s.IfNeeded || !model.Info().Trial) || err != nil && !errors.Is(err, llm.ErrNoModel) || !s.server.IsOllama() {
		return model, err
	}
	s.Note("looking for a model that suits %s of memory", readableSize(s.memory))
	var unreachable []sourceKind
	for _, listed := range catalog() {
		if listed.memory > s.memory || slices.Contains(unreachable, listed.kind) && listed.memory > 0 {
			continue
		}
		got, err := s.get(ctx, listed)
		if err == nil || ctx.Err() != nil {
			return got, err
		}
		s.Note("%v", err)
		if errors.Is(err, errUnreachable) {
			unreachable = append(unreachable, listed.kind)
		}
	}
	if model != nil {
		return model, nil
	}
	return nil, fmt.Errorf("%w: no model could be had; check the network (HTTPS_PROXY and HF_ENDPOINT are honoured), "+
		"or copy a model here and run `darn setup FILE.gguf`", llm.ErrUnusable)
}

// get installs a model, unless it is there already.
func (s *session) get(ctx context.Context, from source) (*llm.Model, error) {
	if !s.server.IsOllama() {
		return nil, fmt.Errorf("%w: darn can add models only to Ollama, and the settings name %s; load the model there", config.ErrInvalid, s.server)
	}
	if from.kind != fromDisk { // a file may have changed since
		if model, err := s.server.Model(ctx, s.nameFor(from)); !errors.Is(err, llm.ErrNoModel) {
			return model, err
		}
	}
	if from.size > 0 {
		s.Note("trying %s, a download of about %s", from, readableSize(from.size))
	}
	var name string
	var err error
	switch from.kind {
	case fromLibrary:
		name, err = from.location, s.pull(ctx, from)
	case fromHub:
		name, err = s.importFromHub(ctx, from)
		if errors.Is(err, errNotThere) && from.maybeLibrary {
			name, err = s.Source, s.pull(ctx, source{kind: fromLibrary, location: s.Source})
		}
	case fromDisk:
		name, err = s.importFromDisk(ctx, from)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, &sourceError{from, err}
	}
	s.added = true
	return s.server.Model(ctx, name)
}

// A sourceError is a model that could not be had, which leaves darn without a usable one.
type sourceError struct {
	from source
	err  error
}

func (e *sourceError) Error() string   { return fmt.Sprintf("could not get %s: %v", e.from, e.err) }
func (e *sourceError) Unwrap() []error { return []error{e.err, llm.ErrUnusable} }

func catalog() []source {
	var entries []struct {
		Source           string
		Download, Memory float64
	}
	if err := yaml.Unmarshal(catalogFile, &entries); err != nil {
		panic(err)
	}
	var sources []source
	for _, entry := range entries {
		listed := parseRemote(entry.Source)
		listed.size, listed.memory = int64(entry.Download*1e9), int64(entry.Memory*1e9)
		sources = append(sources, listed)
	}
	return sources
}

// readableSize writes a number of bytes as people say it.
func readableSize(bytes int64) string {
	if bytes >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}
