package httpapi

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"darn/agent"
	"darn/workspace"
)

func (a *api) listRuns(w http.ResponseWriter, _ *http.Request) error {
	runs, err := a.Queue.Workspace().Runs()
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, map[string]any{"runs": runs})
}

func (a *api) showDiff(w http.ResponseWriter, r *http.Request) error {
	_, diff, err := a.Queue.Workspace().RunDiff(r.PathValue("id"))
	if err != nil {
		return err
	}
	return replyText(w, "text/x-diff", []byte(diff.Text))
}

func (a *api) showReport(w http.ResponseWriter, r *http.Request) error {
	text, err := a.Queue.Workspace().RunReport(r.PathValue("id"))
	if errors.Is(err, workspace.ErrNoReport) {
		return refusal{err, http.StatusNotFound}
	} else if err != nil {
		return err
	}
	return replyText(w, "text/markdown", text)
}

// undo does not wait behind jobs, which may be waiting for this very client.
func (a *api) undo(w http.ResponseWriter, r *http.Request) error {
	if _, _, err := a.Queue.Workspace().RunDiff(r.PathValue("id")); err != nil {
		return err
	}
	if slices.ContainsFunc(a.jobs.all(), func(j *job) bool { return !j.idle() }) {
		return refuse(http.StatusConflict, "a job is under way; wait for its end, or cancel it")
	}
	var run workspace.Run
	err := <-a.Queue.Submit(r.Context(), nil, func(_ context.Context, session *agent.Session) (err error) {
		if run, err = session.Workspace().Undo(r.PathValue("id")); err != nil {
			return refusal{err, http.StatusConflict}
		}
		a.tellChats((*agent.Chat).TellUndo)
		return nil
	})
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, run)
}
