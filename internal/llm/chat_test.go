package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"darn/internal/config"
	"darn/internal/llm/llmtest"
)

type scripted = llmtest.Reply

func settingsFor(t *testing.T, address string) config.Settings {
	t.Helper()
	home := t.TempDir()
	for _, key := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		t.Setenv(key, home)
	}
	root, err := url.Parse(address)
	must(t, err)
	return config.Settings{Server: config.Server{URL: *root, Retries: 1, Temperature: 0.2, TopP: 0.95}}
}

func serve(t *testing.T, kind llmtest.Config, replies ...scripted) (*llmtest.Server, config.Settings) {
	t.Helper()
	mock := llmtest.Start(kind, replies...)
	t.Cleanup(mock.Close)
	return mock, settingsFor(t, mock.URL)
}

func connect(t *testing.T, settings config.Settings) *Server {
	t.Helper()
	server, err := Connect(t.Context(), settings, Options{})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server
}

func modelFor(t *testing.T, settings config.Settings) *Model {
	t.Helper()
	model, err := connect(t, settings).Model(t.Context(), settings.CoderModel)
	must(t, err)
	return model
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want %v", err, kind)
	}
	wantIn(t, err.Error(), words...)
}

// wantIn checks that text has each part, or lacks it if it begins with "!".
func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); ok == strings.Contains(text, absent) {
			t.Errorf("want %s in %.2000s", part, text)
		}
	}
}

func question(text string) Request {
	return Request{Messages: []Message{{Role: "user", Content: text}}}
}

func bothAPIs(t *testing.T, test func(*testing.T, llmtest.Config)) {
	t.Run("ollama", func(t *testing.T) { test(t, llmtest.Config{}) })
	t.Run("openai", func(t *testing.T) { test(t, llmtest.Config{OpenAI: true}) })
}

func TestHowRepliesEnd(t *testing.T) {
	long := strings.Repeat("word ", 3000)
	table := strings.Repeat("\tassert next(numbers) == 0\n", 300) + strings.Repeat("0x00, ", 1000)
	cases := []struct {
		name, script, prompt, text string
		kind                       error
		words                      string
		requests                   int
	}{
		{name: "whole", script: "héllo\nthere", text: "héllo\nthere", requests: 1},
		{name: "slow", script: "=== delay=50ms\nok", text: "ok", requests: 1},
		{name: "retried", script: "=== status=500\nbusy\n===\nok", text: "ok", requests: 2},
		{name: "cut once", script: "=== cut\nhalf\n===\nok", text: "ok", requests: 2},
		{name: "always cut", script: "=== cut repeat\nhalf", kind: ErrUnusable, words: "closed before the reply was finished (tries: 2)", requests: 2},
		{name: "refused", script: "=== status=400\nno grammar", kind: ErrUnusable, words: "HTTP 400: no grammar", requests: 1},
		{name: "model gone", script: "=== status=404\nmodel not found", kind: ErrNoModel, words: "installed: mock:7b", requests: 1},
		{name: "capped", script: "=== finish=length\nhalf", text: "half", kind: ErrCut, words: "output limit", requests: 1},
		{name: "endless", script: "=== endless\nI will now edit the file.", kind: ErrCut, words: "repeating", requests: 1},
		{name: "stuck token", script: "=== cut\n" + strings.Repeat("the ", 31), kind: ErrCut, words: "repeating", requests: 1},
		{name: "repetitive code", script: table, text: table, requests: 1},
		{name: "only reasoning", script: "<think>perhaps", kind: ErrCut, words: "reasoning", requests: 1},
		{name: "too long to send", prompt: strings.Repeat(long, 10), kind: ErrOverflow, words: "not sent"},
		{name: "too long for the server", script: "=== status=400\nthe input length exceeds the context length", kind: ErrOverflow, words: "CONTEXT_TOKENS", requests: 1},
		{name: "silently cut", script: "=== prompt-tokens=2050\nok", prompt: strings.Repeat(long, 3), kind: ErrOverflow, words: "read only 2050", requests: 1},
		{name: "mostly cached", script: "=== prompt-tokens=12\nok", prompt: long, text: "ok", requests: 1},
		{name: "constant count", script: "=== prompt-tokens=1000\nok", prompt: long, text: "ok", requests: 1},
		{name: "no counts", script: "=== prompt-tokens=-1\nok", text: "ok", requests: 1},
	}
	bothAPIs(t, func(t *testing.T, kind llmtest.Config) {
		kind.Window = 16384
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				replies, err := llmtest.Parse(c.script)
				must(t, err)
				mock, settings := serve(t, kind, replies...)
				request, shown := question(c.prompt+"?"), ""
				request.OnDelta = func(d Delta) {
					if shown += d.Text; d.Restart {
						shown = ""
					}
				}
				reply, err := modelFor(t, settings).Chat(t.Context(), request)
				if c.kind != nil {
					wantError(t, err, c.kind, c.words)
				} else if err != nil || shown != c.text || reply.Usage.PromptTokens == 0 || reply.Usage.CompletionTokens == 0 {
					t.Errorf("got %v, showed %q, used %+v", err, shown, reply.Usage)
				}
				if reply.Text != c.text && (c.text != "" || !errors.Is(err, ErrCut)) || len(mock.Requests()) != c.requests {
					t.Errorf("got %q after %d requests", reply.Text, len(mock.Requests()))
				}
			})
		}
	})
}

func TestWaitingEndsAtTheLimitOrOnCancel(t *testing.T) {
	bothAPIs(t, func(t *testing.T, kind llmtest.Config) {
		ctx, cancel := context.WithCancel(t.Context())
		mock, settings := serve(t, kind, scripted{Hang: true, Hook: func(llmtest.Request) { cancel() }}, scripted{Hang: true})
		_, err := modelFor(t, settings).Chat(ctx, question("?"))
		wantError(t, err, context.Canceled)

		settings.Server.Timeout = 50 * time.Millisecond
		_, err = modelFor(t, settings).Chat(t.Context(), question("?"))
		wantError(t, err, ErrUnusable, "DARN_REQUEST_TIMEOUT")
		if n := len(mock.Requests()); n > 2 {
			t.Errorf("%d requests", n)
		}
	})
}

func TestConcurrentRequestsNeverReloadTheModel(t *testing.T) {
	mock, settings := serve(t, llmtest.Config{}, scripted{Text: "ok", Repeat: true})
	model := modelFor(t, settings)
	must(t, model.Load(t.Context()))
	var group sync.WaitGroup
	for size := range 8 {
		group.Go(func() {
			if _, err := model.Chat(t.Context(), question(strings.Repeat("word ", 1000*size+1))); err != nil || model.Info().Window != 16384 {
				t.Error(err, model.Info())
			}
		})
	}
	group.Wait()
	for _, request := range mock.Requests() {
		wantIn(t, string(request.Body), `"num_ctx":16384`, `"truncate":false`, `"shift":false`, `"num_predict":4096`, `!"think"`)
	}
}

func TestPrefillOnlyWhereItIsContinued(t *testing.T) {
	bothAPIs(t, func(t *testing.T, kind llmtest.Config) {
		for _, kind.Prefill = range []bool{true, false} {
			mock, settings := serve(t, kind, scripted{Text: "```go\nfunc f() {}"}, scripted{Text: "{}"})
			model, request := modelFor(t, settings), question("?")
			request.Prefill = "```go\n"
			reply, err := model.Chat(t.Context(), request)
			must(t, err)
			sent := len(mock.Requests()[0].Messages) == 2
			if echoDropped := reply.Text == "func f() {}"; model.Info().Prefill != kind.Prefill || sent != kind.Prefill || echoDropped != sent {
				t.Errorf("continues: %v; sent: %v; got %q", kind.Prefill, sent, reply.Text)
			}
			request.Schema = json.RawMessage(`{"type":"object"}`)
			_, err = model.Chat(t.Context(), request)
			must(t, err)
			wantIn(t, string(mock.Requests()[1].Body), `{"type":"object"}`, "!assistant")
		}
	})
}

func TestThinkingIsOffUnlessASchemaNeedsIt(t *testing.T) {
	mock, settings := serve(t, llmtest.Config{Thinking: true, Prefill: true}, scripted{Text: "a"}, scripted{Thinking: "hm", Text: "{}"})
	model, request := modelFor(t, settings), question("?")
	request.Stop, request.Prefill, request.MaxTokens = []string{"END"}, "begun", 100
	_, err := model.Chat(t.Context(), request)
	must(t, err)
	request.Schema = json.RawMessage(`{}`)
	reply, err := model.Chat(t.Context(), request)
	if err != nil || reply.Text != "{}" || reply.Thinking != "hm" {
		t.Errorf("got %+v, %v", reply, err)
	}
	wantIn(t, string(mock.Requests()[0].Body), `"think":false`, "END", "!begun", `"num_predict":100`)
	wantIn(t, string(mock.Requests()[1].Body), `"think":true`, "!END", `"num_predict":4196`)
}

func TestAStopStringInsideReasoningIsDropped(t *testing.T) {
	mock, settings := serve(t, llmtest.Config{}, scripted{Text: "<think>a draft"}, scripted{Text: "<think>a draft END</think>\nreal"})
	request, shown := question("?"), ""
	request.Stop, request.OnDelta = []string{"END"}, func(d Delta) { shown += d.Text }
	reply, err := modelFor(t, settings).Chat(t.Context(), request)
	if err != nil || reply.Text != "real" || strings.TrimSpace(shown) != "real" {
		t.Errorf("got %+v, %v, and showed %q", reply, err, shown)
	}
	wantIn(t, string(mock.Requests()[1].Body), "!END")
}

func TestToolCallsGoBothWays(t *testing.T) {
	bothAPIs(t, func(t *testing.T, kind llmtest.Config) {
		calls := []llmtest.Call{{Name: "read", Arguments: json.RawMessage(`{"path":"a.go"}`)}, {Name: "list", Arguments: json.RawMessage(`{}`)}}
		mock, settings := serve(t, kind, scripted{Calls: calls}, scripted{Text: "done"})
		model, request := modelFor(t, settings), question("?")
		request.Tools = []Tool{{Name: "read", Description: "Reads", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}}
		reply, err := model.Chat(t.Context(), request)
		must(t, err)
		if c := reply.Calls; len(c) != 2 || fmt.Sprintf("%s %s %s %s", c[0].Name, c[0].Arguments, c[1].Name, c[1].Arguments) != `read {"path":"a.go"} list {}` || c[0].ID == c[1].ID {
			t.Fatalf("got %s", c)
		}
		request.Messages = append(request.Messages, Message{Role: "assistant", Calls: reply.Calls}, Message{Role: "tool", CallID: reply.Calls[0].ID, Content: "text"})
		_, err = model.Chat(t.Context(), request)
		must(t, err)
		wantIn(t, string(mock.Requests()[1].Body), `"path":{"type":"string"}`, "a.go", `"tool_call_id":"`+reply.Calls[0].ID)
	})
}

func TestTheKeyIsSentAndNeverLogged(t *testing.T) {
	bothAPIs(t, func(t *testing.T, kind llmtest.Config) {
		kind.APIKey = "canary123"
		_, settings := serve(t, kind, scripted{Status: 500, Text: "canary123 is busy"}, scripted{Text: "the answer"})
		_, err := Connect(t.Context(), settings, Options{})
		wantError(t, err, ErrUnusable, "--api-key")

		var log bytes.Buffer
		settings.Server.APIKey = kind.APIKey
		server, err := Connect(t.Context(), settings, Options{Log: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
		must(t, err)
		model, err := server.Model(t.Context(), "")
		must(t, err)
		_, err = model.Chat(t.Context(), question("the question"))
		must(t, err)
		wantIn(t, log.String(), "the question", "the answer", "is busy", "!canary123")
	})
}

func TestAFillerKeyLeavesErrorsReadable(t *testing.T) {
	_, settings := serve(t, llmtest.Config{OpenAI: true}, scripted{Status: 400, Text: "the input exceeds the context length"})
	settings.Server.APIKey = "x"
	_, err := modelFor(t, settings).Chat(t.Context(), question("?"))
	wantError(t, err, ErrOverflow, "exceeds the context length")
}

func TestRatesAllowForTheCacheAndAreRemembered(t *testing.T) {
	settingsFor(t, "")
	r := loadRates("host", "model")
	observe := func(prompt string, read time.Duration) {
		r.observe(call{prompt: prompt}, &stream{readTime: read, writeTime: 10 * time.Second}, Usage{PromptTokens: 1000, CompletionTokens: 70, FirstToken: read})
	}
	observe("aaaaaaaaaa", 200*time.Millisecond) // cached by an earlier run
	observe("aaaaaaaabb", 5*time.Second)
	if read, write := loadRates("host", "model").current(); read != 40 || write != 7 {
		t.Errorf("reads %v and writes %v, want 40 and 7", read, write)
	}
}
