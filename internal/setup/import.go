package setup

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"darn/internal/llm"
)

//go:embed templates
var templates embed.FS

func (s *session) importFromDisk(ctx context.Context, from source) (name string, err error) {
	if isWeights(from.location) {
		from.location = filepath.Dir(from.location)
	}
	name = s.nameFor(from)
	if info, err := os.Stat(from.location); err == nil && info.Mode().IsRegular() {
		return name, s.importGGUF(ctx, name, from.location, "")
	}
	entries, err := os.ReadDir(from.location)
	if err != nil {
		return "", err
	}
	var files []hubFile
	for _, entry := range entries {
		files = append(files, hubFile{Type: "file", Path: entry.Name()})
	}
	if files, err = chooseFiles(files, ""); err != nil {
		return "", errors.New("it holds neither safetensors nor a GGUF file in one piece; name the model's own folder")
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, filepath.Join(from.location, f.Path))
	}
	if isGGUF(paths[0]) {
		return name, s.importGGUF(ctx, name, paths[0], "")
	}
	work, done, err := s.workFolder(ctx, "import")
	if err != nil {
		return "", err
	}
	defer done(true)
	return name, s.importSafetensors(ctx, name, paths, "", work)
}

// importSafetensors converts a model in an Ollama of its own, under work. The user's
// store gets the finished file alone, and none of the copies made on the way.
func (s *session) importSafetensors(ctx context.Context, name string, paths []string, quantisation, work string) error {
	store := filepath.Join(work, "store")
	if err := errors.Join(os.RemoveAll(store), os.MkdirAll(filepath.Join(store, "blobs"), 0o700)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(store) }() // or the next import clears it
	scratch, err := s.withOllama(ctx, func() (*llm.Server, error) { return llm.StartScratch(ctx, store) })
	if err != nil {
		return err
	}
	defer scratch.Close()

	request := &api.CreateRequest{Model: "converted", Quantize: cmp.Or(quantisation, "q8_0"), Files: map[string]string{}}
	s.Note("converting it to %s", request.Quantize)
	pre := ""
	for _, path := range paths {
		if request.Files[filepath.Base(path)], err = s.addPart(ctx, scratch.Store(), store, path); err != nil {
			return err
		}
		if filepath.Base(path) == "tokenizer.json" {
			pre = preTokenizerOf(path)
		}
	}
	if err := scratch.Store().Create(ctx, request, func(done, total int64) { s.Progress("converting", done, total) }); err != nil {
		return fmt.Errorf("convert it: %w; a GGUF file of the model needs no converting", err)
	}
	_, converted, err := scratch.Store().Show(ctx, request.Model)
	if err != nil {
		return err
	}
	return s.importGGUF(ctx, name, converted, pre)
}

func (s *session) addPart(ctx context.Context, to llm.Store, storeDir, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	open := func() io.Reader { return io.NewSectionReader(file, 0, info.Size()) }
	digest, err := s.digestOf(ctx, open(), info.Size())
	if err != nil {
		return "", err
	}
	// A link saves a copy of gigabytes. Where none can be made, the upload happens.
	_ = os.Symlink(path, filepath.Join(storeDir, "blobs", strings.Replace(digest, ":", "-", 1)))
	return digest, s.upload(ctx, to, digest, open(), info.Size())
}

// preTokenizerOf names, as GGUF does, the ways of splitting text that Ollama's
// converter does not know. It marks them "default", which splits code wrongly, and the
// model gets worse with no sign of why.
func preTokenizerOf(path string) string {
	type step struct {
		Type             string
		IndividualDigits bool `json:"individual_digits"`
	}
	var tokenizer struct {
		Pre struct {
			step
			Steps []step `json:"pretokenizers"`
		} `json:"pre_tokenizer"`
	}
	text, _ := os.ReadFile(path) // the converter reports a file that cannot be read
	switch err := json.Unmarshal(text, &tokenizer); {
	case err == nil && slices.Equal(tokenizer.Pre.Steps, []step{{"Digits", true}, {Type: "ByteLevel"}}):
		return "smollm"
	case err == nil && tokenizer.Pre.Type == "ByteLevel":
		return "gpt-2"
	}
	return ""
}

// importGGUF gives the server a GGUF file, with its pre-tokenizer set to pre unless that is "".
func (s *session) importGGUF(ctx context.Context, name, path, pre string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	model, err := readGGUF(file)
	if err != nil {
		return fmt.Errorf("it is not a GGUF file, or it is damaged (%w); copy it again", err)
	}
	if pre != "" {
		model.setString(preTokenizerKey, pre)
	}
	s.Note("adding it to Ollama as %s", name)
	store := s.server.Store()
	digest, err := s.digestOf(ctx, model.content(), model.size())
	if err == nil {
		err = s.upload(ctx, store, digest, model.content(), model.size())
	}
	if err != nil {
		return err
	}
	request := &api.CreateRequest{Model: name, Files: map[string]string{"model.gguf": digest}}
	known := setPromptFormat(request, model.strings["tokenizer.chat_template"].text)
	if err := store.Create(ctx, request, func(int64, int64) {}); err != nil {
		return err
	}
	shown, _, err := store.Show(ctx, name)
	if err != nil {
		return err
	}
	if got := shown.ModelInfo[preTokenizerKey]; pre != "" && got != pre {
		return errors.Join(fmt.Errorf("its pre-tokenizer is %v after the import, and should be %s", got, pre), store.Delete(ctx, name))
	}
	if !known && strings.TrimSpace(shown.Template) == "{{ .Prompt }}" && !strings.Contains(shown.Modelfile, "\nRENDERER ") {
		s.Note("Ollama may not know how %s expects its prompts; if its replies ramble, get it from Ollama's library or serve it with llama-server", name)
	}
	return nil
}

// setPromptFormat recognises a model by its own Jinja template, which Ollama may not
// read. These formats have tools, and leave a reply's given beginning open.
func setPromptFormat(request *api.CreateRequest, jinja string) (known bool) {
	has := func(part string) bool { return strings.Contains(jinja, part) }
	file := "chatml"
	switch {
	case !has("<|im_start|>") || has("<|im_sep|>"):
		return false
	case has("<function=") && has("<think>"):
		request.Renderer, request.Parser = "qwen3.5", "qwen3.5"
		return true
	case has("<function="):
		request.Renderer, request.Parser = "qwen3-coder", "qwen3-coder"
		return true
	case has("named SmolLM"):
		file = "smollm2"
	}
	text, _ := templates.ReadFile("templates/" + file + ".gotmpl") // embedded
	request.Template = string(text)
	request.Parameters = map[string]any{"stop": []string{"<|im_start|>", "<|im_end|>"}}
	return true
}

func (s *session) digestOf(ctx context.Context, content io.Reader, size int64) (string, error) {
	digest := sha256.New()
	for done := int64(0); ctx.Err() == nil; {
		n, err := io.CopyN(digest, content, 16<<20)
		done += n
		s.Progress("checking", done, size)
		if errors.Is(err, io.EOF) {
			return "sha256:" + hexSum(digest), nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}

func (s *session) upload(ctx context.Context, to llm.Store, digest string, content io.Reader, size int64) error {
	if to.Has(ctx, digest) {
		return nil
	}
	done := int64(0)
	return to.Upload(ctx, digest, io.TeeReader(content, meter(func(n int64) {
		done += n
		s.Progress("copying", done, size)
	})))
}
