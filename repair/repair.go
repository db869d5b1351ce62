// Package repair decides whether a change may be kept and, when it may not,
// what to ask the model next. The model writes every fix.
package repair

import (
	"context"
	"fmt"
	"slices"

	"darn/coder"
	"darn/internal/prompt"
	"darn/retrieval"
	"darn/validate"
)

// Way is a manner of asking for another candidate.
type Way string

// The ways, from the plainest.
const (
	Planned     Way = "as planned"
	Feedback    Way = "the error fed back"
	Fresh       Way = "a fresh sample"
	NextSuspect Way = "the next suspect"
	HiddenLine  Way = "the suspect line hidden"
	HiddenRest  Way = "the body hidden"
	Proofread   Way = "the suspect lines proofread"
	Smaller     Way = "a smaller part of the fix"
)

// Candidate is one thing to try.
type Candidate struct {
	Way Way
	// Request is what to ask for. One with no path carries out the plan's edits
	// again, with its sampling.
	Request coder.Request
	// On is the draft to build on; nil means the code as it was.
	On *coder.Draft
	// Guess, if set, is the line at Request.Line, which the model has written already.
	Guess string
}

// takesAdvice reports whether the candidate can be asked for again with the reason for its refusal.
func (c Candidate) takesAdvice() bool {
	return c.Request.Path != "" && !c.Request.Hide && c.Way != Proofread
}

// Bench writes and checks candidates.
type Bench interface {
	// Try tells each of every verdict, and stops at the first that passes.
	Try(ctx context.Context, round int, candidates []Candidate, each func(Candidate, Verdict)) error
	// Proofread has the model say what it would change in some lines of a definition.
	Proofread(ctx context.Context, target coder.Target, lines []int) ([]coder.Guess, error)
	// Locate finds where to mend a failed candidate, and code that bears on its error.
	Locate(ctx context.Context, failed Verdict) (coder.Target, []retrieval.Snippet, error)
}

// Loop is the repair of one run.
type Loop struct {
	Bench    Bench
	Suspects []Suspect // where the task's failures may come from, likeliest first
	// Small says that the model gains more from many short samples than from
	// being shown its mistake.
	Small bool
	// Proofreads says that the server can tell how likely the model finds each token.
	Proofreads bool
	// Width is how many candidates the server can write side by side.
	Width int
	// Budget is the most tokens of failures in a prompt.
	Budget int

	best       Verdict // the candidate that got furthest
	last       Verdict
	lastAsked  Candidate
	progressed bool // the last round improved on best
	turn       int  // through the ways, while nothing improves
	samples    int
	guesses    []guess // best first
}

// Run tries rounds of candidates after a first attempt that failed, until one
// passes or more says to stop. It returns that verdict, or else the best.
func (l *Loop) Run(ctx context.Context, first Verdict, more func() bool) (Verdict, error) {
	l.learn(Candidate{Way: Planned}, first)
	for round := 1; !l.last.Passed() && more(); round++ {
		candidates, err := l.next(ctx)
		if err == nil && len(candidates) > 0 {
			l.progressed = false
			err = l.Bench.Try(ctx, round, candidates, l.learn)
		}
		if err != nil {
			return l.result(), err
		}
	}
	return l.result(), nil
}

func (l *Loop) result() Verdict {
	if l.last.Passed() || l.best.Draft == nil || l.last.refusedForCause() && !l.Small {
		return l.last
	}
	return l.best
}

func (l *Loop) learn(c Candidate, v Verdict) {
	l.last, l.lastAsked = v, c
	switch {
	case v.Stale:
		l.best, l.guesses, l.Proofreads = Verdict{}, nil, false // the lines have moved
	case v.betterThan(l.best):
		l.best, l.progressed = v, true
	}
	for i := range l.Suspects {
		l.Suspects[i].learn(c, v)
	}
}

// next chooses a round: carry on while there is progress, else change the way.
func (l *Loop) next(ctx context.Context) ([]Candidate, error) {
	switch refusal := l.last.Refusal; {
	case l.last.Stale:
		return []Candidate{{Way: Fresh}}, nil
	case l.Small && l.proofreadingWorth() > l.samplingWorth():
		return l.proofread(ctx)
	case l.Small && len(l.Suspects) > 0:
		return l.sweep(ctx)
	case l.last.refusedForCause() && l.lastAsked.takesAdvice():
		again := l.lastAsked
		again.Request = Retry(again.Request, refusal)
		return l.widen(again), nil
	case refusal != nil && l.last.Draft != nil: // it passed for the wrong reason
		return l.widen(Candidate{Way: Fresh, Request: Retry(coder.Request{}, refusal)}), nil
	case l.progressed:
		return l.feedback(ctx)
	}
	ways := []Way{Fresh, Feedback}
	if len(l.Suspects) > 0 {
		ways = []Way{Fresh, NextSuspect, Feedback, HiddenLine, Proofread}
	}
	way := ways[l.turn%len(ways)]
	l.turn++
	switch {
	case way == Feedback && l.best.Draft != nil:
		return l.feedback(ctx)
	case way == Proofread && l.proofreadingWorth() > 0:
		return l.proofread(ctx)
	case way == NextSuspect:
		return l.widen(l.likeliest().rewrite()), nil
	case way == HiddenLine && len(l.likeliest().Lines) > 0:
		return l.likeliest().hiddenLines(max(l.Width, 3)), nil
	}
	return l.widen(Candidate{Way: Fresh, Request: sampled(coder.Request{})}), nil
}

func (l *Loop) feedback(ctx context.Context) ([]Candidate, error) {
	target, snippets, err := l.Bench.Locate(ctx, l.best)
	request := coder.Request{
		Target: target, Snippets: snippets, SoFar: coder.Summary(l.best.Draft.Changes(), 2*l.Budget),
		Detail:  fmt.Sprintf("mend this %s failure", l.best.Kind),
		Trouble: fmt.Sprintf("With these changes, the %s check fails:\n%s", l.best.Kind, prompt.Fence("", Explain(l.best.Failures, l.Budget))),
	}
	if !l.progressed {
		request = sampled(request)
	}
	return l.widen(Candidate{Way: Feedback, Request: request, On: l.best.Draft}), err
}

// sweep is a small model's round: many short candidates for one definition,
// whose prompt the server then has in its cache.
func (l *Loop) sweep(ctx context.Context) ([]Candidate, error) {
	lines, rests := 12, 1
	if l.Proofreads { // which has tried most of what one line can do
		lines, rests = 5, 4
	}
	var candidates []Candidate
	if l.progressed && (l.best.Broken == 0 && len(l.best.Fixed) > 0 || l.best.Kind != validate.Test && l.lastAsked.Way == Planned) {
		more, err := l.feedback(ctx)
		if err != nil {
			return nil, err
		}
		more[0].Request.Frugal = true
		candidates = more[:1]
	}
	suspect := l.likeliest()
	if len(suspect.Lines) == 0 {
		rewrite := suspect.rewrite()
		rewrite.Request.Frugal = true
		candidates = append(candidates, rewrite)
	}
	candidates = slices.Concat(candidates, suspect.hiddenLines(lines), suspect.hiddenRests(rests))
	for i := range candidates {
		l.samples++
		candidates[i].Request.Seed = l.samples
	}
	return candidates, nil
}

// samplingWorth is the worth of a sweep, on the scale of a line to proofread.
func (l *Loop) samplingWorth() float64 {
	if len(l.Suspects) == 0 {
		return 0
	}
	return 0.25 * l.likeliest().Weight
}

func (l *Loop) likeliest() *Suspect {
	best := &l.Suspects[0]
	for i := range l.Suspects {
		if l.Suspects[i].Weight > best.Weight {
			best = &l.Suspects[i]
		}
	}
	return best
}

// widen fills the server's slots with samples of one candidate.
func (l *Loop) widen(c Candidate) []Candidate {
	candidates := make([]Candidate, max(1, l.Width))
	for i := range candidates {
		if i > 0 {
			c.Request = sampled(c.Request)
		}
		l.samples++
		c.Request.Seed = l.samples
		candidates[i] = c
	}
	return candidates
}

// sampled makes a request likely to get another reply than before.
func sampled(request coder.Request) coder.Request {
	temperature := 0.8
	request.Temperature = &temperature
	return request
}

// Retry is request again, after a reply that was refused.
func Retry(request coder.Request, refusal *coder.Refusal) coder.Request {
	request.Refused = refusal.Reason
	request.Piecemeal = request.Piecemeal || refusal.Cut
	request.Seed++
	return sampled(request)
}

// ErrRepeat is the refusal of a change that has been checked before.
var ErrRepeat = &coder.Refusal{Reason: "this change was tried before, and it failed"}
