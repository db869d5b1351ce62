package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"darn/internal/tokens"
)

var errLoop = fail(ErrCut, "the reply was cut: the model kept repeating itself in a loop")

// A stream collects one reply as a backend receives it.
type stream struct {
	call              call
	began             time.Time
	firstToken        time.Duration
	content, thinking strings.Builder
	size              int // bytes so far, tool calls' too
	shown             int // bytes of content passed to OnDelta
	contentLoop       loopWatch
	thinkingLoop      loopWatch

	// The backend fills in the rest, as far as its server says.
	calls                          []ToolCall
	odds                           []Token
	finish                         string // "" until the finish marker
	promptTokens, completionTokens int
	freshTokens                    int // of the prompt, those that were not cached
	readTime, writeTime            time.Duration
}

func newStream(c call) *stream { return &stream{call: c, began: time.Now()} }

// add takes the next piece. An error means: hang up.
func (s *stream) add(content, thinking string, callBytes int) error {
	if s.size += len(content) + len(thinking) + callBytes; s.size > 0 && s.firstToken == 0 {
		s.firstToken = time.Since(s.began)
	}
	s.content.WriteString(content)
	s.thinking.WriteString(thinking)
	if thinking != "" {
		s.emit(Delta{Thinking: thinking})
	}
	s.show(false)
	now := time.Now()
	if s.contentLoop.looping(s.content.String(), s.call.prompt, now) || s.thinkingLoop.looping(s.thinking.String(), s.call.prompt, now) {
		return errLoop
	}
	// A server may ignore the cap. No tokenizer averages as many bytes a token as this allows.
	if s.size > 12*s.call.MaxTokens+16<<10 {
		return s.capped()
	}
	return nil
}

// addOdds keeps what was likely for the first token. Both APIs send it in one shape.
func (s *stream) addOdds(tokens []api.Logprob) {
	if s.odds != nil || len(tokens) == 0 {
		return
	}
	for _, other := range tokens[0].TopLogprobs {
		s.odds = append(s.odds, Token{other.Token, math.Exp(other.Logprob)})
	}
}

// show passes on new content, except what may yet prove an echo of the prefill or a tag.
func (s *stream) show(last bool) {
	content, prefill := s.content.String(), s.call.Prefill
	if s.shown == 0 {
		if !last && (strings.HasPrefix(prefill, content) || mayOpenReasoning(content)) {
			return
		}
		s.shown = len(content) - len(s.withoutEcho())
	}
	piece := content[s.shown:]
	if piece == "" {
		return
	}
	if tag, ok := openingTag(content); ok && !strings.Contains(content[:s.shown], tag.close) {
		end := len(content)
		if at := strings.Index(content, tag.close); at >= 0 {
			end = at + len(tag.close)
		}
		s.emit(Delta{Thinking: content[s.shown:end], Text: content[end:]})
	} else {
		s.emit(Delta{Text: piece})
	}
	s.shown = len(content)
}

func (s *stream) emit(d Delta) {
	if s.call.OnDelta != nil {
		s.call.OnDelta(d)
	}
}

// withoutEcho drops the given beginning, which some servers send back.
func (s *stream) withoutEcho() string {
	if strings.TrimSpace(s.call.Prefill) == "" {
		return s.content.String()
	}
	return strings.TrimPrefix(s.content.String(), s.call.Prefill)
}

func (s *stream) reply() Reply {
	s.show(true)
	text, reasoning := s.withoutEcho(), ""
	_, opens := openingTag(text)
	// After a prefill, or once the server has set the reasoning apart, a lone closing tag is code.
	if opens || s.call.Prefill == "" && s.thinking.Len() == 0 {
		reasoning, text = splitReasoning(text)
	}
	for i := range s.calls {
		s.calls[i].ID = cmp.Or(s.calls[i].ID, fmt.Sprintf("call_%x_%d", s.began.UnixMicro(), i))
	}
	usage := Usage{PromptTokens: s.promptTokens, CompletionTokens: s.completionTokens, Duration: time.Since(s.began), FirstToken: s.firstToken}
	if s.size > 0 {
		usage.PromptTokens = cmp.Or(usage.PromptTokens, s.call.estimate)
		usage.CompletionTokens = cmp.Or(usage.CompletionTokens, tokens.Count(s.content.String())+tokens.Count(s.thinking.String()))
	}
	return Reply{Text: text, Thinking: strings.TrimSpace(s.thinking.String() + reasoning), Calls: s.calls, Odds: s.odds, Usage: usage}
}

// unfinished says why a stream that ended without an error has no finish marker.
func (s *stream) unfinished(ctx context.Context) error {
	if s.finish != "" {
		return nil
	}
	// Ollama ends a stream that way after 30 tokens that are alike but for their spaces.
	if span, period := repetition(s.content.String()); ctx.Err() == nil && period <= 32 && span >= 28*period && span > 0 {
		return errLoop
	}
	return cmp.Or(ctx.Err(), errors.New("the connection closed before the reply was finished"))
}

func (s *stream) capped() error {
	if span, _ := repetition(s.content.String()); span >= 512 {
		return errLoop
	}
	return fail(ErrCut, "the reply was cut at the output limit of %d tokens, or at the end of the model's window", s.call.MaxTokens)
}
