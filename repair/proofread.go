package repair

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"darn/coder"
)

// A guess waits for its turn to be checked.
type guess struct {
	coder.Guess
	target coder.Target
	// worth is on the scale of a line's: checking one guess costs about an eighth of
	// reading a line and checking its guesses.
	worth float64
}

// proofreadingWorth is the worth of the best line left to read or guess left to check.
func (l *Loop) proofreadingWorth() float64 {
	if !l.Proofreads {
		return 0
	}
	_, worth := l.nextToRead()
	if len(l.guesses) > 0 {
		worth = max(worth, l.guesses[0].worth)
	}
	return worth
}

func (l *Loop) nextToRead() (next *Suspect, worth float64) {
	for i := range l.Suspects {
		for _, line := range l.Suspects[i].Lines {
			if line.unread > worth {
				next, worth = &l.Suspects[i], line.unread
			}
		}
	}
	return next, worth
}

// proofread has the model read the likeliest lines of one definition, and returns
// the guesses that are worth more than reading on.
func (l *Loop) proofread(ctx context.Context) ([]Candidate, error) {
	const mostLines, mostGuesses, fewestGuesses = 8, 24, 4
	if suspect, worth := l.nextToRead(); suspect != nil && worth >= l.proofreadingWorth()/2 {
		lines := suspect.takeUnread(mostLines, worth/2)
		found, err := l.Bench.Proofread(ctx, suspect.Target, slices.Sorted(maps.Keys(lines)))
		if err != nil {
			return nil, err
		}
		for _, g := range found {
			l.guesses = append(l.guesses, guess{g, suspect.Target, lines[g.Line] * guessWorth(g.Odds)})
		}
		slices.SortStableFunc(l.guesses, func(a, b guess) int { return cmp.Compare(b.worth, a.worth) })
	}
	_, reading := l.nextToRead()
	var candidates []Candidate
	for _, g := range l.guesses[:min(mostGuesses, len(l.guesses))] {
		if len(candidates) >= fewestGuesses && g.worth < max(reading, l.samplingWorth()) {
			break
		}
		g.target.Line = g.Line
		candidates = append(candidates, Candidate{Way: Proofread, Request: coder.Request{Target: g.target}, Guess: g.Text})
	}
	l.guesses = l.guesses[len(candidates):]
	return candidates, nil
}

// guessWorth flattens the odds, since a small model is far surer than it is right.
func guessWorth(odds float64) float64 { return 2.5 * math.Sqrt(odds) }

// takeUnread returns the worth of each of the best lines that have not been read.
func (s *Suspect) takeUnread(most int, least float64) map[int]float64 {
	slices.SortStableFunc(s.Lines, func(a, b Line) int { return cmp.Compare(b.unread, a.unread) })
	lines := map[int]float64{}
	for i := range s.Lines[:min(most, len(s.Lines))] {
		if line := &s.Lines[i]; line.unread >= least {
			lines[line.Number], line.unread = line.unread, 0
		}
	}
	return lines
}
