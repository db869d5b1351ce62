package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"darn/internal/tokens"
)

const (
	defaultOutput = 4096 // tokens
	thinkingRoom  = 4096 // tokens, on top of the answer's
	firstPause    = 250 * time.Millisecond
	longestPause  = 8 * time.Second
)

// Model is one model on a server. It is safe for concurrent use.
type Model struct {
	server  *Server
	profile profile
	rates   *rates
	thinks  atomic.Bool // it has been seen to reason although it was not asked to
}

// Info describes the model.
func (m *Model) Info() Info {
	info := m.profile.Info
	info.ReadRate, info.WriteRate = m.rates.current()
	return info
}

// Load has the server read the model into memory, as the first Chat would.
func (m *Model) Load(ctx context.Context) error {
	err := m.retry(ctx, func(ctx context.Context) error { return m.server.backend.load(ctx, m.profile) })
	if err != nil {
		return m.server.notFound(ctx, m.profile.Name, err)
	}
	return nil
}

// Chat asks the model one question. The error is ErrCut, ErrOverflow, ErrUnusable or ctx's.
func (m *Model) Chat(ctx context.Context, request Request) (Reply, error) {
	var reply Reply
	var out *stream
	err := m.retry(ctx, func(ctx context.Context) error {
		if out != nil && out.size > 0 {
			out.emit(Delta{Restart: true})
		}
		c := m.prepare(request)
		if c.estimate > m.profile.Window*4/3 { // by more than the estimate errs
			return m.overflow(c, "it was not sent")
		}
		m.server.options.Log.Debug("model request", "model", m.profile.Name, "window", m.profile.Window, "estimate", c.estimate,
			"max_tokens", c.MaxTokens, "temperature", c.temperature, "think", c.think, "stop", c.Stop, "schema", string(c.Schema), "prompt", c.prompt)
		out = newStream(c)
		err := m.server.backend.chat(ctx, c, out)
		reply = out.reply()
		err = m.judge(c, out, reply, cmp.Or(err, out.unfinished(ctx)))
		m.server.options.Log.Debug("model reply", "model", m.profile.Name, "finish", out.finish, "usage", reply.Usage,
			"thinking", reply.Thinking, "text", reply.Text, "calls", fmt.Sprintf("%s", reply.Calls), "error", err)
		m.rates.observe(c, out, reply.Usage)
		return err
	})
	switch {
	case err == nil || errors.Is(err, ErrCut):
		return reply, err
	default:
		return Reply{Usage: reply.Usage}, m.server.notFound(ctx, m.profile.Name, err)
	}
}

// prepare settles everything that the request and the settings leave open.
func (m *Model) prepare(request Request) call {
	settings, p := m.server.settings, m.profile
	c := call{Request: request, profile: p, temperature: settings.Temperature, topP: settings.TopP}
	if request.Temperature != nil {
		c.temperature = *request.Temperature
	}
	c.think = p.mustThink || p.canThink && (settings.Thinking || p.thinksForSchema && len(c.Schema) > 0)
	c.MaxTokens = cmp.Or(c.MaxTokens, settings.OutputTokens, min(defaultOutput, p.Window/2))
	if c.think || m.thinks.Load() {
		c.Stop = nil
		c.MaxTokens += thinkingRoom
	}
	c.MaxTokens = min(c.MaxTokens, cmp.Or(settings.OutputTokens, p.Window))
	if !p.Tools {
		c.Tools = nil
	}
	if !p.Prefill || len(c.Schema) > 0 {
		c.Prefill = ""
	}
	if c.Prefill != "" {
		c.Messages = append(slices.Clip(c.Messages), Message{Role: "assistant", Content: c.Prefill})
	}
	var prompt strings.Builder
	for _, tool := range c.Tools {
		fmt.Fprintf(&prompt, "%s: %s %s\n", tool.Name, tool.Description, tool.Schema)
	}
	for _, message := range c.Messages {
		fmt.Fprintf(&prompt, "<%s>\n%s\n", message.Role, message.Content)
		for _, made := range message.Calls {
			fmt.Fprintf(&prompt, "%s %s\n", made.Name, made.Arguments)
		}
	}
	c.prompt = prompt.String()
	c.estimate = tokens.Count(c.prompt)
	return c
}

// judge decides whether a reply is whole, and was made from the whole prompt.
func (m *Model) judge(c call, out *stream, reply Reply, err error) error {
	if err != nil {
		words := strings.ToLower(cause(err).Error())
		switch {
		case strings.Contains(words, "repeat limit"):
			return errLoop
		case statusOf(err) != http.StatusNotFound && containsAny(words, "context length", "context size", "context window", "context_length_exceeded"):
			return m.overflow(c, fmt.Sprintf("the server said: %v", cause(err)))
		}
		return err
	}
	if wasCut(out.promptTokens, c.estimate, m.profile.Window) {
		return m.overflow(c, fmt.Sprintf("the server read only %d of them, so its reply is not used", out.promptTokens))
	}
	onlyThought := reply.Thinking != "" && strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0
	surprised := reply.Thinking != "" && !c.think && !m.thinks.Swap(true)
	switch {
	case out.finish == "length":
		return out.capped()
	case out.finish == "content_filter" || out.finish == "abort" || out.finish == "error" || out.finish == "unload":
		return fmt.Errorf("the server ended the reply early (%s)", out.finish)
	case onlyThought && surprised && len(c.Stop) > 0:
		return errors.New("a stop string ended the model's reasoning") // the retry goes without
	case onlyThought:
		return fail(ErrCut, "the reply was cut: it ended before the model had finished reasoning")
	}
	return nil
}

func (m *Model) overflow(c call, evidence string) error {
	return fail(ErrOverflow, "the prompt of about %d tokens does not fit %s, whose window is taken to be %d: %s; "+
		"lower CONTEXT_TOKENS, or set DARN_CONTEXT_WINDOW to a window that the server allows", c.estimate, m.profile.Name, m.profile.Window, evidence)
}

// wasCut reports whether a server's count shows that it dropped part of the prompt. A
// low count alone does not: some servers leave out what they had cached. One that cuts
// keeps a window's worth, or half of it, and windows are nearly always powers of two.
func wasCut(counted, estimate, window int) bool {
	near := func(size int) bool { return counted >= size-size/32 && counted <= size+16 }
	if estimate > window && (near(window/2) || near(window) && counted >= window-4) {
		return true
	}
	above := 1 << bits.Len(uint(counted))
	farTooFew := counted*5 < estimate*2 // beyond what any tokenizer saves on the estimate
	return farTooFew && (near(window/2) || counted > 1900 && (near(above) || near(above/2)))
}

// retry runs try under the request time limit, and again after a fault that may pass.
func (m *Model) retry(ctx context.Context, try func(context.Context) error) error {
	settings := m.server.settings
	for attempt, pause := 0, firstPause; ; attempt, pause = attempt+1, min(2*pause, longestPause) {
		limited, cancel := ctx, context.CancelFunc(func() {})
		if settings.Timeout > 0 {
			limited, cancel = context.WithTimeout(ctx, settings.Timeout)
		}
		err := try(limited)
		timedOut := limited.Err() != nil
		cancel()
		switch {
		case err == nil || ctx.Err() != nil:
			return err
		case timedOut:
			return fail(ErrUnusable, "%s did not finish within %s; raise DARN_REQUEST_TIMEOUT (0 is no limit), or use a smaller model", m.profile.Name, settings.Timeout)
		case !mayPass(err):
			return err
		case attempt == settings.Retries:
			return fmt.Errorf("%w (tries: %d)", cause(err), attempt+1)
		}
		m.server.options.Note(fmt.Sprintf("the model server failed (%v); trying again", cause(err)))
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}
