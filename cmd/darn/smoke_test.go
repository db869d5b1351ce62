package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"darn/internal/config"
	"darn/internal/llm"
)

const smokeModel = "hf.co/HuggingFaceTB/SmolLM2-135M-Instruct:q8_0"

// TestSmoke runs against real Ollama and a real model. The model is too small to be
// relied on, so it asserts only what holds for any reply.
func TestSmoke(t *testing.T) {
	store := os.Getenv("DARN_SMOKE_STORE")
	if store == "" {
		t.Skip("it may download Ollama and a model; scripts/test runs it")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || listener.Close() != nil {
		t.Fatal(err)
	}
	for _, entry := range os.Environ() {
		key, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(key, "DARN_") || strings.HasPrefix(key, "LLM_") || strings.HasPrefix(key, "OLLAMA_") || strings.HasSuffix(key, "_MODEL") {
			t.Setenv(key, "")
		}
	}
	t.Setenv("OLLAMA_HOST", listener.Addr().String()) // nothing answers there, so darn starts its own
	t.Setenv("OLLAMA_MODELS", store)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Chdir(t.TempDir())

	if out, err := exec.CommandContext(t.Context(), binary, "setup", smokeModel).CombinedOutput(); err != nil {
		t.Fatalf("darn setup: %v\n%s", err, out)
	}
	t.Run("model", smokeTheModel)
	t.Run("task", smokeATask)
}

func smokeTheModel(t *testing.T) {
	settings, err := config.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	server, err := llm.Connect(t.Context(), settings, llm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	model, err := server.Model(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	if info := model.Info(); !info.Trial || !info.Prefill || !info.Tools || info.Window != 8192 {
		t.Errorf("got %+v", info)
	}
	ask := func(text, schema string, most int) (llm.Reply, error) {
		return model.Chat(t.Context(), llm.Request{Messages: []llm.Message{{Role: "user", Content: text}}, Schema: []byte(schema), MaxTokens: most})
	}

	// The publisher's tokenizer and template make 40 tokens of this; an import that is not mended makes more.
	if reply, err := ask("x = 1 # one\ny = x", "", 1); reply.Usage.PromptTokens != 40 || err != nil && !errors.Is(err, llm.ErrCut) {
		t.Errorf("got %+v, %v", reply, err)
	}
	if reply, err := ask("Name a fruit.", `{"enum":["teal"]}`, 50); !strings.Contains(reply.Text, `"teal"`) {
		t.Errorf("the schema was not kept to: %+v, %v", reply, err)
	}
	if _, err := ask(strings.Repeat("7", 8300), "", 1); !errors.Is(err, llm.ErrOverflow) || !strings.Contains(err.Error(), "the server said") {
		t.Errorf("a prompt over the window gave %v", err)
	}
}

func smokeATask(t *testing.T) {
	const before = "def greet():\n    return 'hi'\n"
	if err := os.WriteFile("greet.py", []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), binary, "--json", "-w", ".", "Make greet return 'hello'.")
	cmd.Env = append(os.Environ(), "BUILD_COMMAND=", "LINT_COMMAND=", "TEST_COMMAND=grep -q hello greet.py", "MAX_REPAIR_ATTEMPTS=0", "DARN_OUTPUT_TOKENS=120")
	var progress bytes.Buffer
	cmd.Stderr = &progress
	out, _ := cmd.Output() // its exit status is checked below
	var result struct {
		Status, Report string
		Usage          struct {
			PromptTokens int `json:"prompt_tokens"`
		}
	}
	if err := json.Unmarshal(out, &result); err != nil {
		t.Fatalf("%v in:\n%s\n%s", err, out, &progress)
	}
	after, _ := os.ReadFile("greet.py")
	files, _ := filepath.Glob("[^.]*")
	untouched, exit := string(after) == before && len(files) == 1, cmd.ProcessState.ExitCode()
	truthful := map[string]bool{
		"passed":   exit == 0 && bytes.Contains(after, []byte("hello")),
		"answered": exit == 0 && untouched,
		"failed":   exit == 1 && untouched,
	}
	if _, err := os.Stat(result.Report); err != nil || !truthful[result.Status] || result.Usage.PromptTokens == 0 {
		t.Errorf("exit status %d and %+v, with %q holding:\n%s\n%s", exit, result, files, after, &progress)
	}
}
