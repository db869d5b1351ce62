package httpapi

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"darn/agent"
	"darn/agent/event"
)

// chat is a conversation. It opens with its first message, since the session
// may be busy until then.
type chat struct {
	id      string
	options agent.ChatOptions
	// These are touched only from the queue.
	opened *agent.Chat
	job    *job

	mu   sync.Mutex
	view chatView
	jobs *registry[*job]
}

type chatView struct {
	ID       string          `json:"id"`
	Saved    string          `json:"saved,omitempty"` // the ID to resume it by
	Messages []agent.Message `json:"messages"`
}

func (c *chat) name() string { return c.id }

func (c *chat) idle() bool {
	return !slices.ContainsFunc(c.jobs.all(), func(j *job) bool {
		view, _, _ := j.since(0)
		return view.Chat == c.id && !view.over()
	})
}

func (a *api) startChat(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Yolo   bool     `json:"yolo"`
		Allow  []string `json:"allow"`
		Tools  []string `json:"tools"`
		Resume string   `json:"resume"`
	}
	if err := readBody(w, r, &body); err != nil {
		return err
	}
	c := &chat{id: newID(), jobs: &a.jobs}
	c.options = agent.ChatOptions{
		Yolo: body.Yolo, Allow: body.Allow, Resume: body.Resume, Tools: append([]string{agent.DefaultTools}, body.Tools...),
		Ask: func(ctx context.Context, request event.Request) event.Response { return c.job.ask(ctx, request) },
	}
	view := chatView{ID: c.id, Messages: []agent.Message{}}
	c.view = view
	if err := a.chats.add(c); err != nil {
		return err
	}
	w.Header().Set("Location", "/v1/chats/"+c.id)
	return reply(w, http.StatusCreated, view)
}

func (a *api) showChat(w http.ResponseWriter, r *http.Request) error {
	c, err := a.chats.named(r)
	if err != nil {
		return err
	}
	c.mu.Lock()
	view := c.view
	c.mu.Unlock()
	return reply(w, http.StatusOK, view)
}

func (a *api) sendMessage(w http.ResponseWriter, r *http.Request) error {
	c, err := a.chats.named(r)
	if err != nil {
		return err
	}
	var body struct {
		Text string `json:"text"`
	}
	if err := readBody(w, r, &body); err != nil {
		return err
	}
	if err := checkText("text", body.Text); err != nil {
		return err
	}
	return a.start(w, c.id, func(ctx context.Context, session *agent.Session, j *job) (*agent.Turn, error) {
		return c.send(ctx, session, j, body.Text)
	})
}

func (c *chat) send(ctx context.Context, session *agent.Session, j *job, text string) (*agent.Turn, error) {
	if c.opened == nil {
		opened, err := session.NewChat(ctx, c.options)
		if err != nil {
			return nil, err
		}
		c.opened = opened
	}
	c.job = j
	turn, err := c.opened.Send(ctx, text)
	c.job, turn.Run = nil, nil // the run is the job's outcome
	c.mu.Lock()
	defer c.mu.Unlock()
	c.view.Saved, c.view.Messages = c.opened.ID(), append([]agent.Message{}, c.opened.Messages()...)
	return &turn, err
}

// tellChats is called from the queue, after files have changed behind the chats' backs.
func (a *api) tellChats(tell func(*agent.Chat)) {
	for _, c := range a.chats.all() {
		if c.opened != nil {
			tell(c.opened)
		}
	}
}
