package planner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"darn/internal/intent"
	"darn/internal/proc"
	"darn/validate"
	"darn/workspace"
)

// maxSteps bounds a plan, far above what one task needs.
const maxSteps = 100

// Check holds a plan against the workspace, whose files are listed in paths,
// before any step is carried out. It returns the plan with near-miss paths
// corrected, and a note for each correction.
func Check(plan Plan, ws *workspace.Workspace, paths []string) (Plan, []string, error) {
	if len(plan.Steps) == 0 || len(plan.Steps) > maxSteps {
		return plan, nil, fmt.Errorf("the plan has %d steps, and needs between 1 and %d", len(plan.Steps), maxSteps)
	}
	c := checker{task: intent.Read(plan.Task), ws: ws, paths: paths, planned: map[string]bool{}}
	checked := Plan{Summary: plan.Summary, Task: plan.Task}
	for i, given := range plan.Steps {
		for _, step := range split(given) {
			if step.Action == Create && slices.ContainsFunc(checked.Steps, func(s Step) bool { return s.Action == Create && s.Path == step.Path && c.exists(s.Path) }) {
				continue // a small model's repeat, in other words
			}
			step, err := c.check(step)
			if err != nil {
				return plan, nil, fmt.Errorf("step %d (%s): %w", i+1, given, err)
			}
			if !repeats(checked.Steps, step) {
				checked.Steps = append(checked.Steps, step)
			}
		}
	}
	return checked, c.notes, nil
}

// split makes a step of its own of a command that rides on another step.
func split(step Step) []Step {
	step.Action = Action(strings.ToLower(strings.TrimSpace(string(step.Action))))
	command := strings.TrimSpace(step.Command)
	if step.Action == Run {
		return []Step{{Action: Run, Command: command, Detail: step.Detail}}
	}
	if step.Command = ""; command == "" {
		return []Step{step}
	}
	return []Step{step, {Action: Run, Command: command}}
}

// repeats spots a step that a small model wrote twice. A command may well run
// again after an edit.
func repeats(steps []Step, step Step) bool {
	if step.Action == Run {
		return len(steps) > 0 && steps[len(steps)-1].Command == step.Command
	}
	return slices.Contains(steps, step)
}

type checker struct {
	task     intent.Task
	ws       *workspace.Workspace
	paths    []string
	planned  map[string]bool // whether a path exists after the steps so far
	afterRun bool            // a command may have made files by now
	notes    []string
}

func (c *checker) check(step Step) (Step, error) {
	var err error
	if path, err := c.clean(step.Path); step.Action == Edit && err == nil && c.task.NamesFile(path) && !c.exists(path) && !c.afterRun && len(validate.ResolvePath(path, c.paths)) == 0 && !c.task.Mends() {
		step.Action = Create // the task itself names a file that is not there yet
	}
	switch step.Action {
	case Run:
		if c.afterRun = true; step.Command == "" {
			return step, errors.New("it has no command")
		}
		step.Command = c.runnable(step.Command)
		return step, proc.Refuse(step.Command, c.ws.Root())
	case Create:
		if step.Path, err = c.clean(step.Path); err == nil && c.exists(step.Path) {
			c.notes = append(c.notes, step.Path+" exists, so it is edited and not created")
			step.Action = Edit
		}
	case Edit, Delete, Rename:
		step.Path, err = c.existing(step)
	default:
		err = errors.New("its action must be create, edit, delete, rename or run")
	}
	if err != nil {
		return step, err
	}
	if step.Action == Create || step.Action == Edit {
		if _, err := c.ws.Read(step.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return step, err
		}
	}
	c.planned[step.Path] = step.Action == Create || step.Action == Edit
	if step.Action != Rename {
		step.To = ""
		return step, nil
	}
	if step.To, err = c.clean(step.To); err == nil && c.exists(step.To) {
		err = fmt.Errorf("%s already exists", step.To)
	}
	c.planned[step.To] = true
	return step, err
}

// runnable corrects the program of a command that could not start: a script
// that is not executable, as a new one never is, or a python that is python3 here.
func (c *checker) runnable(command string) string {
	program, rest, _ := strings.Cut(command, " ")
	interpreter := map[string]string{".py": "python3", ".sh": "sh", ".js": "node"}[filepath.Ext(program)]
	if info, err := c.stat(program); interpreter != "" && c.exists(filepath.ToSlash(filepath.Clean(program))) && (err != nil || info.Mode()&0o100 == 0) {
		return interpreter + " " + command
	}
	if program == "python" && !isInstalled(program) && isInstalled("python3") {
		return "python3 " + rest
	}
	return command
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func (c *checker) existing(step Step) (string, error) {
	path, err := c.clean(step.Path)
	if err != nil || c.exists(path) {
		return path, err
	}
	candidates := slices.DeleteFunc(validate.ResolvePath(path, c.paths), func(p string) bool { return !c.exists(p) })
	switch {
	case len(candidates) == 1:
		c.notes = append(c.notes, fmt.Sprintf("corrected the path %s to %s", path, candidates[0]))
		return candidates[0], nil
	case len(candidates) > 1:
		return "", fmt.Errorf("there is no %s; it could mean any of %s", path, strings.Join(candidates[:min(5, len(candidates))], ", "))
	case c.afterRun:
		return path, nil
	}
	return "", fmt.Errorf("there is no file %s", path)
}

func (c *checker) clean(path string) (string, error) {
	if strings.TrimSpace(path) == "" {
		return "", errors.New("a path is missing")
	}
	path, err := c.ws.Clean(path)
	if err != nil {
		return "", err
	}
	if info, err := c.stat(path); err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder; a step names one file", path)
	}
	return path, nil
}

func (c *checker) exists(path string) bool {
	if exists, ok := c.planned[path]; ok {
		return exists
	}
	_, err := c.stat(path)
	return err == nil
}

func (c *checker) stat(path string) (fs.FileInfo, error) {
	return os.Lstat(filepath.Join(c.ws.Root(), filepath.FromSlash(path)))
}
