// Package llm is darn's one door to model servers: Ollama, and servers that speak the
// OpenAI API. It reaches only this machine and private networks, and never passes off
// a cut prompt or a cut reply as whole.
package llm

import (
	"context"
	"encoding/json"
	"time"
)

// Request is one question to a model.
type Request struct {
	Messages    []Message
	Prefill     string // the reply's given beginning; sent only if Info.Prefill, and never with a Schema. A line end at its end tells a model that no indentation follows
	Schema      json.RawMessage
	Tools       []Tool   // sent only if Info.Tools
	Stop        []string // left out while the model thinks, where it could end the reasoning
	MaxTokens   int      // of the answer; reasoning gets room on top
	Temperature *float64 // nil means the user's setting
	Seed        int      // 0 means random
	Odds        int      // how many of the likeliest first tokens to report, if Info.Odds
	OnDelta     func(Delta)
}

// Message is one turn. Its Role is system, user, assistant or tool.
type Message struct {
	Role, Content    string
	Calls            []ToolCall // of an assistant
	CallID, ToolName string     // of a tool's result
}

// Delta is a piece of a reply as it arrives, for show: the Reply is what counts.
type Delta struct {
	Text, Thinking string
	Restart        bool // the pieces so far are void, and the request is being sent again
}

// Tool is something that the model may call. Its Schema describes the arguments.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// ToolCall is a call as the model made it. Arguments that were not JSON arrive as a JSON string.
type ToolCall struct {
	ID, Name  string
	Arguments json.RawMessage
}

// Reply is a model's answer. Text holds neither the reasoning nor the Prefill.
type Reply struct {
	Text, Thinking string
	Calls          []ToolCall
	Odds           []Token // what the reply might have begun with, likeliest first
	Usage          Usage
}

// Token is a piece of text, and the chance that the model gives it.
type Token struct {
	Text   string
	Chance float64
}

// Usage is what a reply cost. Counts that the server left out are estimated.
type Usage struct {
	PromptTokens, CompletionTokens int
	Duration, FirstToken           time.Duration
}

// Info is what is known of a model as this server runs it.
type Info struct {
	Name                  string
	Window, Slots         int
	Parameters            float64 // billions; 0 if unknown
	Tools, Prefill, Trial bool
	Odds                  bool    // the server can say what is likely to follow a Prefill
	ReadRate, WriteRate   float64 // tokens a second, in this or earlier runs; 0 if unknown
}

// Installed is a model that a server lists.
type Installed struct {
	Name       string  `json:"name"`
	Size       int64   `json:"size,omitempty"`       // bytes
	Parameters float64 `json:"parameters,omitempty"` // billions
	Cloud      bool    `json:"cloud,omitempty"`
	Embedding  bool    `json:"embedding,omitempty"`
}

// A backend is one server API.
type backend interface {
	list(ctx context.Context) ([]Installed, error)
	// describe fills in what the server says of a model. Wanted is the window to ask
	// for, where the client chooses.
	describe(ctx context.Context, name string, wanted int) (profile, error)
	load(ctx context.Context, p profile) error
	// chat streams one reply into out.
	chat(ctx context.Context, c call, out *stream) error
}

// A profile is Info, and what only the backends need to know.
type profile struct {
	Info
	canThink        bool
	mustThink       bool // it cannot be turned off
	thinksForSchema bool // the server drops a schema unless the model thinks first
	ownStops        []string
}

// A call is a Request with every choice made.
type call struct {
	Request
	profile     profile
	temperature float64
	topP        float64
	think       bool
	prompt      string // all of its text
	estimate    int    // of the prompt's tokens
}
