package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"darn/planner"
)

// ReviewPlan shows a plan as a checklist whose steps the user can switch off,
// reorder and edit, and returns what they chose to run.
func (t *Terminal) ReviewPlan(ctx context.Context, plan planner.Plan) (planner.Plan, bool) {
	if !t.interactive || !t.live {
		t.line(t.ErrStyle.Plan(plan))
		return plan, t.Confirm(ctx, "Run this plan?")
	}
	list := checklist{t: t}
	for _, step := range plan.Steps {
		list.items = append(list.items, item{Step: step, on: true})
	}
	t.line(t.ErrStyle.Bold(Printable(plan.Summary)))
	if t.raw(func() error { return list.review(ctx) }) != nil || !list.accepted {
		return plan, false
	}
	plan.Steps = nil
	for _, item := range list.items {
		if item.on {
			plan.Steps = append(plan.Steps, item.Step)
		}
	}
	return plan, true
}

// ReviewDiff shows a change and asks whether to keep it.
func (t *Terminal) ReviewDiff(ctx context.Context, diff string) bool {
	t.line(t.ErrStyle.Diff(diff))
	return t.Confirm(ctx, "Keep this change?")
}

type checklist struct {
	t        *Terminal
	items    []item
	at       int
	drawn    int // lines on the screen
	accepted bool
}

type item struct {
	planner.Step
	on bool
}

func (c *checklist) review(ctx context.Context) error {
	for len(c.items) > 0 {
		c.draw()
		key, err := c.t.readKey(ctx)
		if err != nil {
			return err
		}
		switch key {
		case keyUp, "k":
			c.move(-1, false)
		case keyDown, "j":
			c.move(1, false)
		case "K", "\x1b[1;2A":
			c.move(-1, true)
		case "J", "\x1b[1;2B":
			c.move(1, true)
		case " ", "x":
			c.items[c.at].on = !c.items[c.at].on
		case "e":
			c.edit(ctx)
		case "\r", "\n":
			c.accepted = slices.ContainsFunc(c.items, func(i item) bool { return i.on })
			return nil
		case "q", "n", keyEscape, keyInterrupt, keyEnd:
			return nil
		}
	}
	return nil
}

func (c *checklist) move(by int, withStep bool) {
	to := min(max(c.at+by, 0), len(c.items)-1)
	if withStep {
		c.items[c.at], c.items[to] = c.items[to], c.items[c.at]
	}
	c.at = to
}

// edit changes a step's command, its new name, or what it is to do.
func (c *checklist) edit(ctx context.Context) {
	step := &c.items[c.at]
	label, field := "what to do: ", &step.Detail
	switch step.Action {
	case planner.Run:
		label, field = "command: ", &step.Command
	case planner.Rename:
		label, field = "new name: ", &step.To
	case planner.Delete:
		label, field = "file: ", &step.Path
	}
	c.erase()
	c.t.write(visible(step.String()) + "\r\n")
	if text, err := c.t.Prompt().edit(ctx, label, Printable(*field)); err == nil && strings.TrimSpace(text) != "" {
		*field = strings.TrimSpace(text)
	}
	c.t.write("\r")
}

// draw shows every step in full or, where they overflow the screen, those around the cursor.
func (c *checklist) draw() {
	style, width := c.t.ErrStyle, max(20, c.t.width()-1)
	var lines []string
	cursor := 0
	for i, item := range c.items {
		pointer, box, paint := " ", "[x]", func(text string) string { return text }
		if !item.on {
			box, paint = "[ ]", style.Dim
		}
		if i == c.at {
			pointer, cursor = style.Cyan("›"), len(lines)
		}
		text := strings.TrimSuffix(item.String()+": "+item.Detail, ": ")
		lead := fmt.Sprintf("%s %s %2d. ", pointer, box, i+1)
		for line := range strings.SplitSeq(ansi.Wrap(strings.ReplaceAll(visible(text), "\t", " "), width-10, ""), "\n") {
			lines, lead = append(lines, lead+paint(line)), strings.Repeat(" ", 10)
		}
	}
	if _, height, err := term.GetSize(int(c.t.errFile.Fd())); err == nil && height > 2 && len(lines) > height-2 {
		from := min(cursor, len(lines)-(height-2))
		lines = lines[from : from+height-2]
	}
	lines = append(lines, style.Dim(ansi.Truncate("↑↓ choose · space on/off · J/K reorder · e edit · Enter run · q cancel", width, "…")))
	c.erase()
	c.t.write(strings.Join(lines, "\r\n") + "\r\n")
	c.drawn = len(lines)
}

func (c *checklist) erase() {
	if c.drawn > 0 {
		c.t.write(ansi.CursorUp(c.drawn) + ansi.EraseScreenBelow)
	}
	c.drawn = 0
}
