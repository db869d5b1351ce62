package httpapi

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"darn/agent"
	"darn/agent/event"
	"darn/internal/server"
)

func (a *api) startTask(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Task   string `json:"task"`
		DryRun bool   `json:"dry_run"`
		Review bool   `json:"review"`
	}
	if err := readBody(w, r, &body); err != nil {
		return err
	}
	if err := checkText("task", body.Task); err != nil {
		return err
	}
	return a.start(w, "", func(ctx context.Context, session *agent.Session, j *job) (*agent.Turn, error) {
		task := agent.Task{Text: body.Task, DryRun: body.DryRun}
		if body.Review {
			task = server.Reviewed(task, j.ask)
		}
		outcome, err := session.Run(ctx, task) // clients get it as an event
		a.tellChats(func(c *agent.Chat) { c.TellRun(task.Text, outcome) })
		return nil, err
	})
}

// checkText refuses at once what the session would refuse after the wait.
func checkText(field, text string) error {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return refuse(http.StatusBadRequest, `%s is empty; send {%[1]q: "what to do"}`, field)
	case len(text) > agent.MaxTaskBytes:
		return refuse(http.StatusRequestEntityTooLarge, "%s is over the limit of %d KiB; name files instead of pasting them", field, agent.MaxTaskBytes>>10)
	}
	return nil
}

// start queues work as a job, and replies with that.
func (a *api) start(w http.ResponseWriter, chat string, work func(context.Context, *agent.Session, *job) (*agent.Turn, error)) error {
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{id: newID(), cancel: cancel, changed: make(chan struct{})}
	accepted := jobView{ID: j.id, Chat: chat, State: queued}
	j.update(func(view *jobView) { *view = accepted })
	if err := a.jobs.add(j); err != nil {
		cancel()
		return err
	}
	var turn *agent.Turn
	result := a.Queue.Submit(ctx, j.record, func(ctx context.Context, session *agent.Session) (err error) {
		j.update(func(view *jobView) { view.State = running })
		turn, err = work(ctx, session, j)
		return err
	})
	go func() {
		defer cancel()
		err := <-result
		j.end(turn, err, a.Queue.Workspace().Secrets().Mask)
	}()
	w.Header().Set("Location", "/v1/jobs/"+j.id)
	return reply(w, http.StatusAccepted, accepted)
}

func (a *api) listJobs(w http.ResponseWriter, _ *http.Request) error {
	views := []jobView{}
	for _, j := range slices.Backward(a.jobs.all()) {
		view, _, _ := j.since(0)
		views = append(views, view)
	}
	return reply(w, http.StatusOK, map[string]any{"jobs": views})
}

func (a *api) showJob(w http.ResponseWriter, r *http.Request) error {
	j, err := a.jobs.named(r)
	if err != nil {
		return err
	}
	var wait bool
	if err := readQuery(r, fields{"wait": &wait}); err != nil {
		return err
	}
	return reply(w, http.StatusOK, j.await(r.Context(), func(view jobView) bool { return !wait || view.over() || view.State == waiting }))
}

// streamEvents sends the events after Last-Event-ID, up to the job's end.
func (a *api) streamEvents(w http.ResponseWriter, r *http.Request) error {
	j, err := a.jobs.named(r)
	if err != nil {
		return err
	}
	sent := 0
	if last := r.Header.Get("Last-Event-ID"); last != "" {
		_, frames, _ := j.since(0)
		if sent, err = strconv.Atoi(last); err != nil || sent < 0 || sent > len(frames) {
			return refuse(http.StatusBadRequest, "Last-Event-ID is %q; give the id of one of this job's %d events", last, len(frames))
		}
	}
	if view, frames, _ := j.since(sent); view.over() && len(frames) == 0 {
		w.WriteHeader(http.StatusNoContent) // which tells an EventSource not to reconnect
		return nil
	}
	w.Header().Set("Content-Type", "text/event-stream")
	heartbeat := time.NewTicker(15 * time.Second) // a slow model is silent for longer than clients wait
	defer heartbeat.Stop()
	for {
		view, frames, changed := j.since(sent)
		for _, frame := range frames {
			_, _ = w.Write(frame) // Flush fails as well
		}
		if sent += len(frames); http.NewResponseController(w).Flush() != nil || view.over() {
			return nil
		}
		select {
		case <-changed:
		case <-heartbeat.C:
			_, _ = w.Write([]byte(":\n\n"))
		case <-r.Context().Done():
			return nil
		}
	}
}

func (a *api) answer(w http.ResponseWriter, r *http.Request) error {
	j, err := a.jobs.named(r)
	if err != nil {
		return err
	}
	var body struct {
		Number int `json:"number"`
		event.Response
	}
	if err := readBody(w, r, &body); err != nil {
		return err
	}
	view, err := j.answer(body.Number, body.Response)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, view)
}

// cancel replies once the files are back.
func (a *api) cancel(w http.ResponseWriter, r *http.Request) error {
	j, err := a.jobs.named(r)
	if err != nil {
		return err
	}
	j.cancel()
	return reply(w, http.StatusOK, j.await(r.Context(), jobView.over))
}
