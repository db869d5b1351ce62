package agent

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"darn/internal/config"
	"darn/internal/tool"
)

// AllWorkers stands, in ChatOptions.Workers, for the built-in workers and those in the user's config.
const AllWorkers = "all"

var (
	//go:embed workers.yaml
	builtInWorkers []byte
	//go:embed supervisor.txt
	supervisorInstructions string
)

// member is a worker on a chat's team.
type member struct {
	tool.Worker
	tools []Tool
}

type handover struct {
	Task string `json:"task"`
}

// supervise gives the chat's model one tool for each worker. Their tool sets
// are opened now, so that a wrong name shows before the first message.
func (c *Chat) supervise(ctx context.Context) error {
	workers, err := c.session.workersNamed(c.options.Workers)
	if err != nil {
		return err
	}
	var handovers []Tool
	for _, w := range workers {
		worker := tool.Worker{Name: w.Name, Model: w.Model, System: w.System, Tools: w.Tools}
		tools, err := c.session.toolsNamed(ctx, w.Tools, nil)
		if err != nil {
			return fmt.Errorf("%w (for the worker %s)", err, w.Name)
		}
		c.team = append(c.team, member{worker, tools})
		handovers = append(handovers, tool.New(w.Name, w.Description, func(ctx context.Context, env tool.Env, a handover) (string, error) {
			if strings.TrimSpace(a.Task) == "" {
				return "", errors.New("task is empty; say what the worker is to do")
			}
			return env.Delegate(ctx, worker, a.Task)
		}))
	}
	c.System = cmp.Or(c.System, supervisorInstructions)
	c.tools, err = c.session.toolsNamed(ctx, append([]string{}, c.options.Tools...), append(handovers, c.options.Extra...))
	return err
}

func (s *Session) workersNamed(names []string) (chosen []config.Worker, err error) {
	workers, err := s.workers()
	if err != nil || slices.Contains(names, AllWorkers) {
		return workers, err
	}
	var known []string
	for _, w := range workers {
		known = append(known, w.Name)
	}
	for _, name := range names {
		at := slices.Index(known, config.WorkerName(name))
		if at < 0 {
			return nil, fmt.Errorf("%w: there is no worker %q; the workers are %s", ErrSetup, name, strings.Join(known, ", "))
		}
		if !slices.ContainsFunc(chosen, func(w config.Worker) bool { return w.Name == known[at] }) {
			chosen = append(chosen, workers[at])
		}
	}
	return chosen, nil
}

// workers lays the user's workers over the built-in ones, field by field.
func (s *Session) workers() ([]config.Worker, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(builtInWorkers, &document); err != nil {
		return nil, err
	}
	workers, err := config.ReadWorkers(*document.Content[0])
	if err != nil {
		return nil, err
	}
	for _, own := range s.settings.Workers {
		at := slices.IndexFunc(workers, func(w config.Worker) bool { return w.Name == own.Name })
		if at < 0 {
			at, workers = len(workers), append(workers, own)
		}
		w := &workers[at]
		w.Description, w.Model, w.System = cmp.Or(own.Description, w.Description), cmp.Or(own.Model, w.Model), cmp.Or(own.System, w.System)
		if own.Tools != nil {
			w.Tools = own.Tools
		}
		if w.Description == "" {
			return nil, fmt.Errorf("%w: the worker %s in %s has no description; say what the supervisor should hand to it", ErrSetup, w.Name, config.UserFile())
		}
	}
	return workers, nil
}
