package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A hubFile is an entry in a Hugging Face repository's listing.
type hubFile struct {
	Type, Path string
	Size       int64
	Oid        string
	LFS        struct{ Oid string }
}

// importFromHub downloads a repository's GGUF file or its safetensors, and imports them.
func (s *session) importFromHub(ctx context.Context, from source) (name string, err error) {
	endpoint, token := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"), strings.TrimSpace(os.Getenv("HF_TOKEN"))
	listing, err := fetch(ctx, remoteFile{url: endpoint + "/api/models/" + from.location + "/tree/main", token: token})
	if errors.Is(err, errNotThere) && from.size == 0 {
		return "", fmt.Errorf("%w; check the name, and for a gated model set HF_TOKEN", err)
	}
	if err != nil {
		return "", err
	}
	var files []hubFile
	if err := json.Unmarshal(listing, &files); err != nil {
		return "", fmt.Errorf("read its list of files: %w", err)
	}
	if files, err = chooseFiles(files, from.variant); err != nil {
		return "", err
	}
	dir, done, err := s.workFolder(ctx, strings.ToLower(from.location))
	if err != nil {
		return "", err
	}
	defer func() { done(err == nil) }()

	var total int64
	for _, f := range files {
		total += f.Size
	}
	s.Note("downloading %s, %s", from, readableSize(total))
	var paths []string
	for _, f := range files {
		path := filepath.Join(dir, f.Path)
		address := endpoint + "/" + from.location + "/resolve/main/" + url.PathEscape(f.Path)
		if err := s.download(ctx, remoteFile{address, token, f.Size, cmp.Or(f.LFS.Oid, f.Oid)}, path); err != nil {
			return "", err
		}
		paths = append(paths, path)
	}
	name = s.nameFor(from)
	if isGGUF(paths[0]) {
		return name, s.importGGUF(ctx, name, paths[0], "")
	}
	return name, s.importSafetensors(ctx, name, paths, from.variant, dir)
}

// chooseFiles picks the GGUF file of the wanted variant, or else the safetensors.
func chooseFiles(files []hubFile, variant string) ([]hubFile, error) {
	var ggufs, parts []hubFile
	for _, f := range files {
		lower := strings.ToLower(f.Path)
		switch {
		case f.Type != "file" || !filepath.IsLocal(f.Path) || filepath.Base(f.Path) != f.Path:
		case isGGUF(lower) && !strings.Contains(lower, "mmproj") && !strings.Contains(lower, "-of-0"): // Ollama reads no split file
			ggufs = append(ggufs, f)
		case isModelPart(lower):
			parts = append(parts, f)
		}
	}
	variants := []string{strings.TrimSuffix(strings.ToLower(variant), ".gguf")}
	if variant == "" {
		variants = []string{"q4_k_m", "q8_0", ""}
	}
	for _, wanted := range variants {
		if at := slices.IndexFunc(ggufs, func(f hubFile) bool { return strings.HasSuffix(strings.ToLower(f.Path), wanted+".gguf") }); at >= 0 {
			return ggufs[at : at+1], nil
		}
	}
	if slices.ContainsFunc(parts, func(f hubFile) bool { return isWeights(f.Path) }) && !isGGUF(variant) {
		return parts, nil
	}
	if len(ggufs) == 0 {
		return nil, errors.New("it has neither safetensors nor a GGUF file in one piece; name another repository")
	}
	var names []string
	for _, f := range ggufs {
		names = append(names, f.Path)
	}
	return nil, fmt.Errorf("it has no %s; choose from %s", variant, strings.Join(names, ", "))
}

func isGGUF(name string) bool    { return strings.HasSuffix(strings.ToLower(name), ".gguf") }
func isWeights(name string) bool { return strings.HasSuffix(name, ".safetensors") }

// isModelPart reports whether Ollama's converter reads a file of this name.
func isModelPart(name string) bool {
	return isWeights(name) && !strings.HasPrefix(name, "consolidated") || slices.Contains([]string{
		"config.json", "generation_config.json", "tokenizer.json", "tokenizer.model", "tokenizer_config.json",
		"special_tokens_map.json", "added_tokens.json", "preprocessor_config.json", "chat_template.jinja",
	}, name)
}
