package httpapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"darn/agent"
	"darn/agent/event"
)

// The states of a job. The last three are final.
const (
	queued    = "queued"
	running   = "running"
	waiting   = "waiting" // for an answer to its request
	done      = "done"
	failed    = "failed"
	cancelled = "cancelled"
)

// mostChatter is the size of a job's events beyond which a noisy command's
// output and the model's raw text are left out.
const mostChatter = 4 << 20

// job is a task or a chat's turn. It belongs to no connection: it goes on, and
// keeps its events, whoever listens.
type job struct {
	id     string
	cancel context.CancelFunc

	mu       sync.Mutex
	view     jobView
	frames   [][]byte // its events as they are sent; the first has ID 1
	size     int      // of frames
	muted    bool
	changed  chan struct{} // closed and replaced at every event
	requests int
	answers  chan event.Response // for view.Request
}

// jobView is what clients see of a job.
type jobView struct {
	ID      string         `json:"id"`
	Chat    string         `json:"chat,omitempty"`
	State   string         `json:"state"`
	Request *request       `json:"request,omitempty"`
	Outcome *event.Outcome `json:"outcome,omitempty"`
	Turn    *agent.Turn    `json:"turn,omitempty"`
	Error   string         `json:"error,omitempty"`
}

// request is numbered, so that a late or repeated answer approves nothing else.
type request struct {
	Number int `json:"number"`
	event.Request
}

func (v jobView) over() bool { return v.State == done || v.State == failed || v.State == cancelled }

func (j *job) name() string { return j.id }

func (j *job) idle() bool {
	view, _, _ := j.since(0)
	return view.over()
}

// since returns the job as it is, its events after the first n, and a channel
// that closes when there is more.
func (j *job) since(n int) (jobView, [][]byte, <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.view, j.frames[min(n, len(j.frames)):], j.changed
}

// await returns the job once it suits, or as it is when ctx is done.
func (j *job) await(ctx context.Context, suits func(jobView) bool) jobView {
	for {
		view, _, changed := j.since(0)
		if suits(view) || ctx.Err() != nil {
			return view
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (j *job) record(e event.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch e := e.(type) {
	case event.Outcome:
		j.view.Outcome = &e
	case event.Output, event.Delta:
		if j.muted {
			return
		}
		if j.muted = j.size > mostChatter; j.muted {
			j.publish(event.JSON(event.Note{Text: fmt.Sprintf("this job's events are over %d MiB, so no more output or delta events follow", mostChatter>>20)}))
			return
		}
	}
	j.publish(event.JSON(e))
}

// update changes the view, and tells clients.
func (j *job) update(change func(*jobView)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.view)
	j.publish("job", j.view)
}

// publish needs j.mu.
func (j *job) publish(name string, form any) {
	data, err := encode(form)
	if name == "" || err != nil { // not an event, so no client could read it
		return
	}
	frame := fmt.Appendf(nil, "id: %d\nevent: %s\ndata: %s\n", len(j.frames)+1, name, data)
	j.frames, j.size = append(j.frames, frame), j.size+len(frame)
	close(j.changed)
	j.changed = make(chan struct{})
}

// ask waits for a client's answer, however long that takes.
func (j *job) ask(ctx context.Context, asked event.Request) event.Response {
	answers := make(chan event.Response, 1)
	j.update(func(view *jobView) {
		j.requests, j.answers = j.requests+1, answers
		view.State, view.Request = waiting, &request{j.requests, asked}
	})
	select {
	case response := <-answers:
		return response
	case <-ctx.Done():
		j.update(func(view *jobView) { view.State, view.Request = running, nil })
		return event.Response{}
	}
}

func (j *job) answer(number int, response event.Response) (jobView, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.view.Request == nil:
		return j.view, refuse(http.StatusConflict, "the job is %s, and asks nothing", j.view.State)
	case j.view.Request.Number != number:
		return j.view, refuse(http.StatusConflict, "the job waits for an answer to request %d, not %d; read it first", j.view.Request.Number, number)
	}
	j.view.State, j.view.Request = running, nil
	j.publish("job", j.view)
	j.answers <- response
	return j.view, nil
}

func (j *job) end(turn *agent.Turn, err error, mask func(string) string) {
	j.update(func(view *jobView) {
		view.State, view.Turn = done, turn
		if err != nil {
			view.State, view.Error = failed, mask(err.Error())
		}
		if errors.Is(err, context.Canceled) {
			view.State = cancelled
		}
	})
}
