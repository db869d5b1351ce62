package ui

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"darn/agent/event"
	"darn/planner"
	"darn/validate"
)

// Watcher shows a session's events as progress: a line for each thing done,
// and below them a live line for what is going on.
type Watcher struct {
	t    *Terminal
	stop chan struct{}
	done sync.WaitGroup

	mu        sync.Mutex
	stage     string
	activity  string // "" when there is nothing to wait for
	since     time.Time
	writing   time.Time // when the reply's first piece came
	pieces    int
	latest    string // the latest line of a reply or a command
	reminded  time.Time
	steps     int
	repairing bool
}

// Watch starts the live line. The caller closes the Watcher.
func (t *Terminal) Watch() *Watcher {
	w := &Watcher{t: t, stop: make(chan struct{})}
	w.done.Go(func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for frame := 0; ; frame++ {
			select {
			case <-w.stop:
				return
			case <-ticker.C:
				w.draw(frame)
			}
		}
	})
	return w
}

// Close removes the live line.
func (w *Watcher) Close() {
	close(w.stop)
	w.done.Wait()
	w.t.ClearStatus()
}

// Show renders one event.
func (w *Watcher) Show(e event.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	style := w.t.ErrStyle
	switch e := e.(type) {
	case event.Stage:
		w.stage, w.repairing = e.Name, e.Name == event.Repair
		if w.begin(stageActivity(e.Name)); w.repairing {
			w.say("", e.Detail)
		}
	case event.Note:
		w.say(style.Dim("·"), e.Text)
	case event.Indexing:
		w.activity = "" // the bar takes its place
		w.t.Progress("index", e.Done, e.Total)
	case event.Retrieved:
		w.begin("")
		w.say("", describeContext(e))
	case event.Planned:
		w.steps = len(e.Plan.Steps)
		w.t.progressLine(strings.TrimSuffix(style.Plan(e.Plan), "\n"))
	case event.Stepped:
		w.say(style.Green("✓"), fmt.Sprintf("step %d of %d: %s", e.Index+1, w.steps, e.Step))
	case event.Asked:
		w.begin(e.Model + " is reading")
	case event.Delta:
		w.addPiece(e.Thinking + e.Text)
	case event.Replied:
		if w.begin(""); !w.repairing && e.Usage.CompletionTokens > 0 {
			w.say("", describeReply(e))
		}
	case event.Checking:
		if w.begin(e.Check.Command); !w.t.live && !w.repairing {
			w.say("", "$ "+e.Check.Command)
		}
	case event.Output:
		w.showOutput(e.Line)
	case event.Checked:
		if w.begin(""); !w.repairing || e.Result.Status == validate.Passed {
			w.showResult(e.Result)
		}
		if e.Baseline && e.Result.Status == validate.Failed && e.Result.Kind == validate.Test {
			w.begin("tracing the failing tests")
		}
	case event.Outcome:
		w.begin("")
	case event.Tried:
		if e.Problem != "" {
			problem, _, _ := strings.Cut(e.Problem, "\n")
			w.say(style.Red("✗"), strings.TrimPrefix(e.Target+": ", ": ")+problem)
		}
	}
}

// stageActivity names the wait in a stage that has no events of its own to show.
func stageActivity(stage string) string {
	switch stage {
	case event.Connect:
		return "reaching the model server"
	case event.Index:
		return "looking for changed files"
	case event.Retrieve:
		return "ranking the code"
	}
	return ""
}

func (w *Watcher) begin(activity string) {
	w.activity, w.since, w.reminded, w.pieces, w.latest = activity, time.Now(), time.Now(), 0, ""
	w.t.ClearStatus()
}

func (w *Watcher) addPiece(text string) {
	if w.pieces++; w.pieces == 1 {
		w.writing = time.Now()
	}
	w.latest += text
	w.latest = w.latest[strings.LastIndex(strings.TrimRight(w.latest, "\n"), "\n")+1:]
}

// showOutput streams a command's output: into the live line, or the first
// lines of it into a pipe.
func (w *Watcher) showOutput(line string) {
	const most = 40
	w.latest = line
	if w.pieces++; !w.t.live && !w.repairing && w.pieces <= most {
		w.t.progressLine(strings.TrimRight(fmt.Sprintf("%-9s | %s", "", Printable(line)), " "))
	}
}

func (w *Watcher) showResult(r validate.Result) {
	style := w.t.ErrStyle
	mark, status := style.Red("✗"), string(r.Status)
	switch {
	case r.Status == validate.Passed:
		mark = style.Green("✓")
	case r.Status == validate.NoTests:
		mark = style.Yellow("–")
	case r.Status == validate.Failed && r.Failures[0].Test != "":
		status = fmt.Sprintf("%d failed", len(r.Failures))
	}
	w.say(mark, fmt.Sprintf("%s: %s (%s, %.1f s)", r.Kind, r.Command, status, r.Duration.Seconds()))
	if lines := strings.Split(strings.TrimSpace(r.Output), "\n"); string(r.Kind) == string(planner.Run) && w.t.live {
		const most = 10
		for _, line := range lines[max(0, len(lines)-most):] {
			w.t.progressLine(fmt.Sprintf("%-9s %s %s", "", style.Dim("|"), Printable(line)))
		}
	}
}

func (w *Watcher) say(mark, text string) {
	if mark == "" {
		mark = " "
	}
	w.t.progressLine(fmt.Sprintf("%s %s %s", w.t.ErrStyle.Dim(fmt.Sprintf("%-9s", w.stage)), mark, Printable(text)))
}

func (w *Watcher) draw(frame int) {
	const spinner, patience, reminder = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", 200 * time.Millisecond, 30 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.activity == "" || time.Since(w.since) < patience {
		return
	}
	activity := w.activity
	if model, reading := strings.CutSuffix(activity, " is reading"); reading && w.pieces > 1 {
		activity = fmt.Sprintf("%s is writing, %.1f tokens/s", model, float64(w.pieces-1)/time.Since(w.writing).Seconds())
	}
	activity = fmt.Sprintf("%s, %.0f s", strings.Join(strings.Fields(activity), " "), time.Since(w.since).Seconds())
	if !w.t.live && time.Since(w.reminded) > reminder {
		w.reminded = time.Now()
		w.say("", activity)
	}
	style, turns := w.t.ErrStyle, []rune(spinner)
	w.t.Status(fmt.Sprintf("%-9s %s %s  %s", w.stage, style.Cyan(string(turns[frame%len(turns)])), Printable(activity),
		style.Dim(strings.Join(strings.Fields(Printable(w.latest)), " "))))
}

func describeContext(e event.Retrieved) string {
	const most = 4
	var names []string
	for _, s := range e.Snippets[:min(most, len(e.Snippets))] {
		if s.Name == "" || s.WholeFile {
			names = append(names, s.Path)
		} else {
			names = append(names, s.Name)
		}
	}
	switch more := len(e.Snippets) - most; {
	case len(names) == 0:
		return "no code bears on the task"
	case more > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func describeReply(e event.Replied) string {
	u := e.Usage
	text := fmt.Sprintf("%s read %d tokens and wrote %d in %.1f s", e.Model, u.PromptTokens, u.CompletionTokens, u.Duration.Seconds())
	if writing := u.Duration - u.FirstToken; writing > 50*time.Millisecond {
		text += fmt.Sprintf(" (%.1f tokens/s)", float64(u.CompletionTokens)/writing.Seconds())
	}
	return text
}
