package llm

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"darn/internal/config"
	"darn/internal/llm/llmtest"
)

// TestMain doubles as the ollama program, under that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "ollama" {
		mock := llmtest.Start(llmtest.Config{}, scripted{Text: "cloud off: " + os.Getenv("OLLAMA_NO_CLOUD")})
		fmt.Println(http.ListenAndServe(os.Getenv("OLLAMA_HOST"), mock))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// routes serves fixed answers by path, and 404 for the rest.
func routes(t *testing.T, answers map[string]string) config.Settings {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answer, ok := answers[r.URL.Path]; ok {
			fmt.Fprint(w, answer)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return settingsFor(t, server.URL)
}

func closedPort(t *testing.T) config.Settings {
	t.Helper()
	server := httptest.NewServer(nil)
	server.Close()
	return settingsFor(t, server.URL)
}

func TestOnlyPrivateAddressesPass(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1": true, "::1": true, "10.1.2.3": true, "172.16.0.1": true, "192.168.1.9": true, "100.100.1.1": true, "fd00::1": true, "::ffff:10.0.0.1": true,
		"203.0.113.7": false, "172.32.0.1": false, "100.128.0.1": false, "169.254.1.1": false, "2001:db8::1": false, "::ffff:203.0.113.7": false,
	} {
		if err := checkPrivate(netip.MustParseAddr(address)); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
	wantError(t, newServer(settingsFor(t, "http://203.0.113.7:1"), Options{}).checkAddress(), config.ErrInvalid, "not a private address")
}

func TestAProjectsAddressIsConfirmedOnce(t *testing.T) {
	settings := settingsFor(t, "http://box.invalid:1")
	settings.Server.FromProject = true
	check := func(answer bool) error {
		return newServer(settings, Options{Confirm: func(string) bool { return answer }}).checkAddress()
	}
	wantError(t, check(false), config.ErrInvalid, "--base-url http://box.invalid:1")
	must(t, check(true))
	must(t, check(false))
	settings.Server.URL.Host = "box.invalid:2"
	wantError(t, check(false), config.ErrInvalid)
}

func TestNoRedirectIsFollowed(t *testing.T) {
	var reached atomic.Bool
	target := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer target.Close()
	redirector := httptest.NewServer(http.RedirectHandler(target.URL, http.StatusTemporaryRedirect))
	defer redirector.Close()
	_, err := Connect(t.Context(), settingsFor(t, redirector.URL), Options{})
	if wantError(t, err, ErrUnusable, "redirect"); reached.Load() {
		t.Error("the redirect was followed")
	}
}

// net/http never proxies loopback, where a test's servers are, so this looks at the client.
func TestNoProxyIsUsed(t *testing.T) {
	if newClient("").Transport.(*transport).Proxy != nil {
		t.Error("the client has a proxy")
	}
}

func TestOllamaIsStartedOnlyAtItsOwnAddressAndStopped(t *testing.T) {
	settings := closedPort(t)
	t.Setenv("PATH", t.TempDir())
	settings.Server.MayStart = true
	_, err := Connect(t.Context(), settings, Options{})
	wantError(t, err, ErrNoOllama, "darn setup")

	self, err := os.Executable()
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(InstallDir(), "bin"), 0o700))
	must(t, os.Symlink(self, filepath.Join(InstallDir(), "bin", "ollama")))
	model := modelFor(t, settings)
	if reply, err := model.Chat(t.Context(), question("?")); reply.Text != "cloud off: 1" {
		t.Errorf("got %+v, %v", reply, err)
	}
	must(t, model.server.Close())
	if listener, err := net.Listen("tcp", model.server.endpoint.root.Host); err != nil || listener.Close() != nil {
		t.Errorf("the server still holds its port: %v", err)
	}

	settings.Server.MayStart = false
	_, err = Connect(t.Context(), settings, Options{})
	wantError(t, err, ErrUnusable, "no model server answers at http://127.0.0.1:", "ollama serve")
}

func TestFindingAModel(t *testing.T) {
	settings := routes(t, map[string]string{"/api/tags": `{"models":[
		{"name":"plain:latest","details":{"parameter_size":"8.0B"}}, {"name":"a-coder:7b"}, {"name":"tiny:135m"},
		{"name":"huge:900b","size":900000000000000}, {"name":"nomic-embed:20b"}, {"name":"far:30b","remote_host":"https://example.com"}]}`})
	var notes []string
	server, err := Connect(t.Context(), settings, Options{Note: func(note string) { notes = append(notes, note) }})
	must(t, err)
	for name, want := range map[string]string{"": "a-coder:7b", "plain": "plain", "tiny:135m": "tiny:135m"} {
		if model, err := server.Model(t.Context(), name); err != nil || model.Info().Name != want || model.Info().Trial != (want == "tiny:135m") {
			t.Errorf("%q: got %+v, %v", name, model, err)
		}
	}
	if len(notes) != 1 || !strings.Contains(notes[0], "only good for a trial") {
		t.Errorf("notes: %q", notes)
	}
	_, err = server.Model(t.Context(), "a-coder:14b")
	wantError(t, err, ErrNoModel, "a-coder:14b is not installed", "a-coder:7b", "ollama pull a-coder:14b")
	for _, name := range []string{"far:30b", "x:cloud", "x:120b-CLOUD"} {
		_, err = server.Model(t.Context(), name)
		wantError(t, err, ErrUnusable, "cloud model")
	}
	_, err = connect(t, routes(t, map[string]string{"/api/tags": `{"models":[]}`})).Model(t.Context(), "")
	wantError(t, err, ErrNoModel, "darn setup")
}

func TestKindsOfServer(t *testing.T) {
	const native, whole = `{"message":{"content":"ok"},"done":true}`, `{"choices":[{"message":{"content":"ok"}}]}`
	const events = ": ping\r\n\r\ndata:{\"choices\":[{\"delta\":{\"content\":\"ok\"},\"finish_reason\":\"stop\"}],\"usage\":null}"
	for name, c := range map[string]struct {
		answers       map[string]string
		openAI        bool
		window, slots int
	}{
		"bare Ollama":              {map[string]string{"/api/chat": native}, false, 8192, 1},
		"bare, without streaming":  {map[string]string{"/v1/chat/completions": whole}, true, 8192, 1},
		"Ollama by its OpenAI API": {map[string]string{"/v1/models": `{"data":[{"id":"m","owned_by":"library"}]}`, "/api/version": `{"version":"0.24.0"}`, "/api/chat": native}, true, 8192, 1},
		"vLLM":                     {map[string]string{"/v1/models": `{"data":[{"id":"m","owned_by":"vllm","max_model_len":3000}]}`, "/v1/chat/completions": events}, false, 3000, 4},
		"llama-server": {map[string]string{
			"/v1/models": `{"data":[{"id":"file.gguf","owned_by":"llamacpp"}]}`, "/api/tags": `{"models":[]}`, "/v1/chat/completions": events,
			"/props": `{"default_generation_settings":{"n_ctx":2048},"total_slots":3}`,
		}, false, 2048, 3},
		"LM Studio": {map[string]string{
			"/v1/models": `{"data":[{"id":"m"}]}`, "/props": `{"error":"Unexpected endpoint"}`, "/api/version": `{"error":"Unexpected endpoint"}`, "/v1/chat/completions": events,
			"/api/v1/models": `{"models":[{"key":"m","loaded_instances":[{"id":"m","config":{"context_length":4096}}]}]}`,
		}, false, 4096, 1},
	} {
		settings := routes(t, c.answers)
		settings.Server.OpenAI, settings.CoderModel = c.openAI, "m"
		model := modelFor(t, settings)
		if reply, err := model.Chat(t.Context(), question("?")); reply.Text != "ok" || model.Info().Window != c.window || model.Info().Slots != c.slots {
			t.Errorf("%s: got %+v, %v from %+v", name, reply, err, model.Info())
		}
	}
}

func TestARefusedOptionIsLeftOut(t *testing.T) {
	mock, settings := serve(t, llmtest.Config{OpenAI: true}, scripted{Status: 400, Text: "unknown field stream_options"}, scripted{Text: "ok"})
	request := question("?")
	request.Temperature = new(0.0)
	_, err := modelFor(t, settings).Chat(t.Context(), request)
	must(t, err)
	wantIn(t, string(mock.Requests()[1].Body), "!stream_options", `"temperature":0,`)
}

func TestAModelsOwnStopStringsStay(t *testing.T) {
	if got := stopsOf("stop     \"<|im_end|>\"\ntemperature 0.7\nstop  \"a \\\"b\\\"\""); strings.Join(got, ",") != `<|im_end|>,a "b"` {
		t.Errorf("got %q", got)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add(`data: {"choices":[{"delta":{"content":"<think>","tool_calls":[{"index":2,"function":{"name":"a","arguments":"{"}},{"index":1},{"index":-9}]}}]}` + "\ndata: [DONE]\n")
	f.Fuzz(func(t *testing.T, body string) {
		out := newStream(call{Request: Request{Prefill: "<t", OnDelta: func(Delta) {}}})
		reader := replyReader{out: out}
		_ = reader.read(bufio.NewReader(strings.NewReader(body)))
		reader.flushCalls()
		for _, made := range out.reply().Calls {
			if !json.Valid(made.Arguments) || made.ID == "" {
				t.Errorf("got %s", made)
			}
		}
	})
}
