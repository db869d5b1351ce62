package tool

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"darn/internal/proc"
)

//go:embed background.txt
var backgroundDescription string

type backgroundArguments struct {
	Action  string `json:"action" enum:"start,output,list,stop"`
	Command string `json:"command,omitempty"`
	ID      int    `json:"id,omitempty"`
}

const (
	mostJobs = 16
	settling = time.Second // long enough for a server to listen, or to say why not
)

// job is a background process. Its id is its place in the list, from 1.
type job struct {
	*proc.Process
	command string
}

// background's processes outlive their turn, and end with the session.
func background(session context.Context) Tool {
	var jobs []job
	start := func(ctx context.Context, env Env, line string) (string, error) {
		if len(running(jobs)) == mostJobs {
			return "", fmt.Errorf("%d processes are running, which is the limit; stop one first", mostJobs)
		}
		if err := approveCommand(ctx, env, "Start in the background", line); err != nil {
			return "", err
		}
		_, err := env.Track(ctx, line+" &", func() (proc.Result, error) {
			process, err := env.Runner().Start(session, proc.Command{Line: line, Env: []string{"PYTHONUNBUFFERED=1"}})
			if err != nil {
				return proc.Result{}, err
			}
			jobs = append(jobs, job{process, line})
			select {
			case <-process.Done():
				return process.Wait()
			case <-ctx.Done():
				process.Stop()
			case <-time.After(settling):
			}
			return proc.Result{Output: process.Output()}, ctx.Err()
		})
		if err != nil {
			return "", err
		}
		return jobs[len(jobs)-1].report(len(jobs)), nil
	}
	return New("background", backgroundDescription, func(ctx context.Context, env Env, a backgroundArguments) (string, error) {
		if a.Action == "start" {
			return start(ctx, env, a.Command)
		}
		if alive := running(jobs); a.ID == 0 && len(alive) == 1 {
			a.ID = 1 + slices.Index(jobs, alive[0])
		}
		switch {
		case a.Action == "list":
			return listJobs(jobs), nil
		case a.ID < 1 || a.ID > len(jobs):
			return "", fmt.Errorf("give the id of a process.\n%s", listJobs(jobs))
		case a.Action == "stop":
			jobs[a.ID-1].Stop()
			return fmt.Sprintf("Process %d has stopped.", a.ID), nil
		}
		return jobs[a.ID-1].report(a.ID), nil
	})
}

func running(jobs []job) []job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return !j.Running() })
}

func listJobs(jobs []job) string {
	if len(jobs) == 0 {
		return "No process has been started."
	}
	var lines []string
	for i, j := range jobs {
		lines = append(lines, j.state(i+1))
	}
	return strings.Join(lines, "\n")
}

func (j job) report(id int) string { return strings.TrimSpace(j.state(id) + "\n" + j.Output()) }

func (j job) state(id int) string {
	if j.Running() {
		return fmt.Sprintf("Process %d is running: %s", id, j.command)
	}
	result, _ := j.Wait() // it has ended, for whatever reason
	return strings.TrimSpace(fmt.Sprintf("Process %d ended with exit status %d: %s\n%s", id, result.Exit, j.command, result.Blocked))
}
