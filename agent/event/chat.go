package event

import (
	"encoding/json"
	"time"
)

// Failing is the status of a chat's turn whose change the user kept although
// the checks fail.
const Failing Status = "failing"

// Chat is the stage of a turn in which the model answers and calls tools.
const Chat = "chat"

// Said is a piece of a chat's answer, as it arrives. Unlike a Delta, it never
// holds a tool call that the model wrote as text.
type Said struct {
	Worker string `json:"worker,omitempty"` // "" for the conversation itself
	Text   string `json:"text"`
}

// Calling says that the model has called a tool.
type Calling struct {
	Worker    string          `json:"worker,omitempty"`
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// Called is what a tool answered.
type Called struct {
	Calling
	Result   string        `json:"result"` // as the model gets it
	Failed   bool          `json:"failed"`
	Duration time.Duration `json:"duration"`
}

// RequestKind is what a Request wants from the user.
type RequestKind string

// The kinds of request.
const (
	Edit     RequestKind = "edit"     // change a file; Detail is the diff
	Command  RequestKind = "command"  // run Detail in the sandbox
	Use      RequestKind = "use"      // call a tool that acts elsewhere; Detail is its arguments
	Outside  RequestKind = "outside"  // run Detail outside the sandbox; always asked
	Keep     RequestKind = "keep"     // keep a change that fails the checks; always asked
	Question RequestKind = "question" // the model asks Title, and wants words
)

// Request interrupts a turn until the user has answered it.
type Request struct {
	Kind   RequestKind `json:"kind"`
	Call   string      `json:"call,omitempty"` // the ID of the Calling that it is for
	Title  string      `json:"title"`
	Detail string      `json:"detail,omitempty"`
	// Scope is what Response.Always would allow from now on: the first words of
	// commands, a tool's name or "edits". It is "" where that is not on offer.
	Scope string `json:"scope,omitempty"`
	// Path, Before and After are an Edit's file, for editors that draw their own diff.
	Path   string `json:"path,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Response answers a Request. Its zero value is no.
type Response struct {
	Yes    bool   `json:"yes"`
	Always bool   `json:"always,omitempty"` // with Yes: do not ask again within the Request's Scope
	Text   string `json:"text,omitempty"`   // the answer to a Question, or what to do instead
}
