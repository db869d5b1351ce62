package agent

import (
	"context"

	"darn/agent/event"
)

// Pause is a turn that waits for an answer to its Request or, if that is nil,
// one that has ended with Turn and Err.
type Pause struct {
	Request *event.Request
	Turn    Turn
	Err     error

	response chan<- event.Response
	next     <-chan Pause
}

// Start is Send for callers that would rather be returned to than called: it
// runs the turn up to its first request, in place of ChatOptions.Ask. To abandon
// the turn, cancel ctx and Resume, which returns once it has been rolled back.
func (c *Chat) Start(ctx context.Context, message string) Pause {
	next := make(chan Pause, 1)
	go func() {
		turn, err := c.send(ctx, message, func(ctx context.Context, request event.Request) event.Response {
			response := make(chan event.Response, 1)
			next <- Pause{Request: &request, response: response, next: next}
			select {
			case given := <-response:
				return given
			case <-ctx.Done():
				return event.Response{}
			}
		})
		next <- Pause{Turn: turn, Err: err}
	}()
	return <-next
}

// Resume answers the request, once, and runs the turn up to the next or to its end.
func (p Pause) Resume(response event.Response) Pause {
	if p.Request == nil {
		return p
	}
	p.response <- response
	return <-p.next
}
