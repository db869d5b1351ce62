package ui

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"darn/agent/event"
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
	labelled  string // the stage that the last line was of
	problem   string // of the last candidate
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
		w.showPlan(e.Plan)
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
		w.labelled, w.problem = "", ""
	case event.Tried:
		w.showTried(e)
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
	activity = fmt.Sprintf("%s, %.0f s", ansi.Truncate(strings.Join(strings.Fields(activity), " "), max(w.t.width()-24, 40), "…"), time.Since(w.since).Seconds())
	if !w.t.live && time.Since(w.reminded) > reminder {
		w.reminded = time.Now()
		w.say("", activity)
	}
	style, turns := w.t.ErrStyle, []rune(spinner)
	w.t.Status(fmt.Sprintf("%-9s %s %s  %s", w.stage, style.Cyan(string(turns[frame%len(turns)])), Printable(activity),
		style.Dim(strings.Join(strings.Fields(Printable(w.latest)), " "))))
}
