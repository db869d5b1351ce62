package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"darn/internal/config"
)

var (
	errUnreachable = errors.New("it cannot be reached")
	errNotThere    = errors.New("it is not available")
)

type sourceKind int

const (
	fromLibrary sourceKind = iota
	fromHub
	fromDisk
)

// A source is a place to get a model from.
type source struct {
	kind         sourceKind
	location     string // a library name, a Hugging Face repository, or a path
	variant      string // of a repository: a quantisation, or a GGUF file's name
	maybeLibrary bool   // owner/name is how Ollama's library spells its users' models too
	size, memory int64  // to download and to run it, where the catalog says
}

func parseSource(text string) (source, error) {
	if _, err := os.Stat(text); err == nil {
		path, err := filepath.Abs(text)
		return source{kind: fromDisk, location: path}, err
	}
	remote := parseRemote(text)
	looksLocal := strings.ContainsAny(text[:1], `./~\`) || filepath.IsAbs(text) || strings.HasSuffix(text, ".gguf") || strings.HasSuffix(text, ".safetensors")
	if looksLocal && (remote.kind != fromHub || remote.maybeLibrary) {
		return source{}, fmt.Errorf("%w: there is no file or folder %s; name a GGUF file, a folder of safetensors, a model in Ollama's library, or hf.co/OWNER/REPOSITORY", config.ErrInvalid, text)
	}
	return remote, nil
}

func parseRemote(text string) source {
	text = strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(text, "https://"), "http://"), "/")
	text = strings.TrimPrefix(text, "ollama.com/library/")
	rest, named := text, false
	for _, prefix := range []string{"hf.co/", "huggingface.co/", "hf://", "hf:"} {
		if rest, named = strings.CutPrefix(text, prefix); named {
			break
		}
	}
	rest, _, _ = strings.Cut(rest, "?")
	rest, variant, _ := strings.Cut(rest, ":")
	parts := strings.Split(rest, "/")
	if len(parts) < 2 || !named && len(parts) != 2 {
		return source{kind: fromLibrary, location: text}
	}
	if strings.HasSuffix(rest, ".gguf") { // the address of a file's page
		variant = parts[len(parts)-1]
	}
	return source{kind: fromHub, location: parts[0] + "/" + parts[1], variant: variant, maybeLibrary: !named}
}

func (s source) String() string {
	switch s.kind {
	case fromLibrary:
		return s.location + " from Ollama's library"
	case fromHub:
		return s.location + " from Hugging Face"
	}
	return s.location
}

// name is what the model is called once it is installed.
func (s source) name() string {
	if s.kind == fromLibrary {
		return s.location
	}
	base, tag := filepath.Base(s.location), s.variant
	if strings.HasSuffix(tag, ".gguf") {
		base, tag = tag, ""
	}
	base = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(base), ".gguf"), "-gguf")
	return strings.TrimSuffix(cmp.Or(namePart(base), "model")+":"+namePart(strings.ToLower(tag)), ":")
}

// namePart keeps to the characters and the length that Ollama allows.
func namePart(text string) string {
	text = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, text)
	return strings.Trim(text[:min(len(text), 80)], "-.")
}

func (s *session) nameFor(from source) string {
	if from.kind == fromLibrary {
		return from.name()
	}
	return cmp.Or(s.Name, from.name())
}

// pull has Ollama download a model, which it resumes and checks itself.
func (s *session) pull(ctx context.Context, from source) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(answerTimeout, func() { cancel(errUnreachable) })
	defer silence.Stop()
	announced := from.size > 0
	err := s.server.Store().Pull(ctx, from.location, func(done, total int64) {
		silence.Stop()
		if !announced {
			announced = true
			s.Note("downloading %s, %s", from, readableSize(total))
		}
		s.Progress("downloading "+from.location, done, total)
	})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case strings.Contains(err.Error(), `manifest: Get "`):
		return fmt.Errorf("%w (%w)", errUnreachable, err)
	case strings.Contains(err.Error(), "file does not exist"):
		return fmt.Errorf("%w; check the name", errNotThere)
	}
	return err
}
