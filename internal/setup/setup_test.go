package setup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ollama/ollama/api"

	"darn/internal/config"
	"darn/internal/llm"
)

// A world is an Ollama, its library and Hugging Face, on one test server.
type world struct {
	mu        sync.Mutex
	library   string            // the one model that can be pulled
	hub       map[string][]byte // files by OWNER/REPOSITORY/NAME
	installed []api.ListModelResponse
	created   api.CreateRequest
	uploaded  []byte
	pulls     []string
	notes     []string
	session   *session
	settings  config.Settings
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{installed: []api.ListModelResponse{}}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	t.Setenv("HF_TOKEN", "hub-token")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	w.settings.Server.URL = url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
	connected, err := llm.Connect(t.Context(), w.settings, llm.Options{})
	must(t, err)
	w.session = &session{server: connected, memory: 16e9, Options: Options{
		Note:     func(format string, args ...any) { w.notes = append(w.notes, fmt.Sprintf(format, args...)) },
		Progress: func(string, int64, int64) {},
	}}
	return w
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	var request api.CreateRequest
	_ = json.Unmarshal(body, &request)
	var answer any = map[string]any{"version": "0.24.0", "status": "success", "models": w.installed}
	file, onHub := w.hub[strings.Replace(r.URL.Path[1:], "/resolve/main", "", 1)]
	switch path := r.URL.Path; {
	case onHub && r.Header.Get("Authorization") == "Bearer hub-token":
		http.ServeContent(out, r, "", time.Time{}, bytes.NewReader(file))
		return
	case strings.HasPrefix(path, "/api/models/") && w.listing(path) != nil:
		answer = w.listing(path)
	case strings.HasPrefix(path, "/api/models/") || !strings.HasPrefix(path, "/api/") || r.Method == http.MethodHead:
		out.WriteHeader(http.StatusNotFound)
	case strings.HasPrefix(path, "/api/blobs/") && strings.HasSuffix(path, sumOf(body)):
		w.uploaded = body
	case path == "/api/pull" && request.Model != w.library:
		w.pulls = append(w.pulls, request.Model)
		answer = map[string]string{"error": `pull model manifest: Get "library": no route`}
	case path == "/api/pull" || path == "/api/create":
		w.created, w.installed = request, append(w.installed, api.ListModelResponse{Name: request.Model})
	}
	_ = json.NewEncoder(out).Encode(answer)
}

func (w *world) listing(path string) (files []hubFile) {
	for name, content := range w.hub {
		if path == "/api/models/"+filepath.Dir(name)+"/tree/main" {
			files = append(files, hubFile{Type: "file", Path: filepath.Base(name), Size: int64(len(content)), Oid: sumOf(content)})
		}
	}
	return files
}

func sumOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestTheModelSuitsTheMemory(t *testing.T) {
	for memory, want := range map[int64]string{8e9: "qwen3.5:4b", 16e9: "qwen3.5:9b", 64e9: "qwen3-coder:30b"} {
		w := newWorld(t)
		w.library, w.session.memory = want, memory
		model, err := w.session.getSuitable(t.Context())
		must(t, err)
		if model.Info().Name != want || w.pulls != nil || !strings.Contains(w.notes[1], "a download of about") {
			t.Errorf("with %d bytes: got %s after %q, and said %q", memory, model.Info().Name, w.pulls, w.notes)
		}
	}
}

func TestSourcesFailOverAndLeaveNoCopies(t *testing.T) {
	w := newWorld(t)
	file := ggufFile(32, "tokenizer.chat_template", "<|im_start|>")
	const repository = "unsloth/Qwen3-4B-Instruct-2507-GGUF/"
	w.hub = map[string][]byte{repository + "m-Q8_0.gguf": nil, repository + "m-Q4_K_M.gguf": file, repository + "mmproj-Q4_K_M.gguf": nil}
	model, err := w.session.getSuitable(t.Context())
	must(t, err)
	left, err := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "darn", "setup", "*", "*"))
	must(t, err)
	if model.Info().Name != "qwen3-4b-instruct-2507:q4_k_m" || len(w.pulls) != 1 || !bytes.Equal(w.uploaded, file) || left != nil ||
		!strings.Contains(w.created.Template, "<tool_call>") {
		t.Errorf("got %s after pulling %q, and left %q", model.Info().Name, w.pulls, left)
	}
}

func TestWhatIsInstalledIsKept(t *testing.T) {
	for _, c := range []struct {
		installed, library, want string
		ifNeeded                 bool
	}{
		{"mine:7b", "qwen3.5:9b", "mine:7b", false},
		{"mine:1b", "qwen3.5:9b", "mine:1b", true},
		{"mine:1b", "qwen3.5:9b", "qwen3.5:9b", false},
		{"mine:1b", "", "mine:1b", false},
	} {
		w := newWorld(t)
		w.installed, w.library, w.session.IfNeeded = []api.ListModelResponse{{Name: c.installed}}, c.library, c.ifNeeded
		if model, err := w.session.getSuitable(t.Context()); err != nil || model.Info().Name != c.want {
			t.Errorf("%+v: got %+v, %v", c, model, err)
		}
	}
}

func TestWithNoSourceItSaysWhatToDo(t *testing.T) {
	w := newWorld(t)
	if _, err := Run(t.Context(), w.settings, w.session.Options); !errors.Is(err, llm.ErrUnusable) || !strings.Contains(err.Error(), "darn setup FILE.gguf") {
		t.Errorf("got %v", err)
	}
	w.pulls, w.settings.PlannerModel, w.settings.CoderModel = nil, "elsewhere.invalid/a/b", "elsewhere.invalid/a/b"
	if _, err := Run(t.Context(), w.settings, w.session.Options); !errors.Is(err, llm.ErrNoModel) || w.pulls != nil {
		t.Errorf("a name in the settings led to %q, %v", w.pulls, err)
	}
}

func TestImportFromAFileOrItsFolder(t *testing.T) {
	w, dir := newWorld(t), filepath.Join(t.TempDir(), "Some Folder")
	file := filepath.Join(dir, "My Model.Q8_0.gguf")
	must(t, os.Mkdir(dir, 0o700), os.WriteFile(file, ggufFile(32, "tokenizer.chat_template", "<|im_start|> named SmolLM"), 0o600))
	for path, want := range map[string]string{file: "my-model.q8_0", dir: "some-folder"} {
		w.session.Source = path
		if result, err := Run(t.Context(), w.settings, w.session.Options); err != nil || result.Model != want || !result.New || !strings.Contains(w.created.Template, "SmolLM") {
			t.Errorf("%s: got %+v, %v", path, result, err)
		}
	}
}

func TestSourcesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"qwen3.5:9b":                            "qwen3.5:9b from Ollama's library as qwen3.5:9b",
		"https://ollama.com/library/qwen3.5":    "qwen3.5 from Ollama's library as qwen3.5",
		"Owner/Name-7B":                         "Owner/Name-7B from Hugging Face as name-7b",
		"hf.co/Owner/Name-GGUF:Q4_K_M":          "Owner/Name-GGUF from Hugging Face as name:q4_k_m",
		"https://huggingface.co/O/N/tree/main/": "O/N from Hugging Face as n",

		"https://huggingface.co/O/N/resolve/main/n-Q8_0.gguf?download=true": "O/N from Hugging Face as n-q8_0",
	} {
		if got, err := parseSource(text); err != nil || got.String()+" as "+got.name() != want {
			t.Errorf("%s: got %s as %s, %v", text, got, got.name(), err)
		}
	}
	for _, text := range []string{"./missing", "missing.gguf", "models/missing.gguf"} {
		if _, err := parseSource(text); !errors.Is(err, config.ErrInvalid) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestDownloadsResumeAndAreChecked(t *testing.T) {
	content := []byte("hello\n")
	for name, c := range map[string]struct {
		left, sum, want string
		noRanges        bool
	}{
		"cut each time":      {"", sumOf(content), ",bytes=2-,bytes=4-", false},
		"from an old try":    {"hell", "ce013625030ba8dba906f756967f9e9ca394464a", "bytes=4-", false}, // as `git hash-object` gives it
		"already whole":      {"hello\n", sumOf(content), "", false},
		"of another version": {"HELL", sumOf(content), "bytes=4-,,bytes=2-,bytes=4-", false},
		"without ranges":     {"hell", sumOf(content), "bytes=4-", true},
		"corrupt":            {"hell", sumOf(nil), "bytes=4-,", true},
	} {
		ranges := make(chan string, 10)
		server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			ranges <- r.Header.Get("Range")
			from, to := 0, len(content)
			if !c.noRanges {
				_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from)
				to = from + 2
				out.Header().Set("Content-Length", fmt.Sprint(len(content)-from))
				out.WriteHeader(http.StatusPartialContent)
			}
			_, _ = out.Write(content[from:to])
		}))
		path := filepath.Join(t.TempDir(), "file")
		must(t, os.WriteFile(path, []byte(c.left), 0o600))
		err := newWorld(t).session.download(t.Context(), remoteFile{url: server.URL, size: int64(len(content)), sum: c.sum}, path)
		server.Close()
		var asked []string
		for range len(ranges) {
			asked = append(asked, <-ranges)
		}
		got, _ := os.ReadFile(path)
		if whole := name != "corrupt"; (err == nil) != whole || bytes.Equal(got, content) != whole || strings.Join(asked, ",") != c.want {
			t.Errorf("%s: got %q, %v after %q", name, got, err, asked)
		}
	}
}

func TestOllamasReleaseIsCheckedAndUnpacked(t *testing.T) {
	var archive bytes.Buffer
	name, packer := "ollama-darwin.tgz", io.WriteCloser(gzip.NewWriter(&archive))
	if runtime.GOOS == "linux" {
		name = "ollama-linux-" + runtime.GOARCH + ".tar.zst"
		packer, _ = zstd.NewWriter(&archive)
	}
	files := tar.NewWriter(packer)
	must(t, files.WriteHeader(&tar.Header{Name: "./bin/ollama", Mode: 0o755}),
		files.WriteHeader(&tar.Header{Name: "lib/link", Typeflag: tar.TypeSymlink, Linkname: "../bin/ollama"}), files.Close(), packer.Close())
	for sum, good := range map[string]bool{sumOf(archive.Bytes()): true, sumOf(nil): false} {
		release, dir := t.TempDir(), filepath.Join(t.TempDir(), "ollama")
		must(t, os.WriteFile(filepath.Join(release, name), archive.Bytes(), 0o600), os.WriteFile(filepath.Join(release, "sha256sum.txt"), []byte("0  ./other\n"+sum+"  ./"+name+"\n"), 0o600))
		server := httptest.NewServer(http.FileServer(http.Dir(release)))
		err := newWorld(t).session.installRelease(t.Context(), server.URL, t.TempDir(), dir)
		server.Close()
		if info, missing := os.Stat(filepath.Join(dir, "lib", "link")); (err == nil) != good || (missing == nil && info.Mode()&0o100 != 0) != good {
			t.Errorf("good checksum: %v; got %v and %v", good, err, missing)
		}
	}
}

func TestIfNeededStartsNothingWhereAModelIsInstalled(t *testing.T) {
	w, dir := newWorld(t), t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("OLLAMA_MODELS", dir)
	w.session.IfNeeded, w.settings.Server.MayStart = true, true
	must(t, os.WriteFile(filepath.Join(dir, "ollama"), nil, 0o700), os.MkdirAll(filepath.Join(dir, "manifests/host/library/name/tag"), 0o700))
	if result, err := Run(t.Context(), w.settings, w.session.Options); err != nil || result.New || w.notes != nil {
		t.Errorf("got %+v, %v after %q", result, err, w.notes)
	}
}
