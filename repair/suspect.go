package repair

import (
	"cmp"
	"slices"
	"strings"

	"darn/coder"
	"darn/internal/intent"
	"darn/retrieval"
	"darn/validate"
	"darn/workspace"
)

// Suspect is a definition that may hold the fault.
type Suspect struct {
	coder.Target
	Weight float64 // falls each time that it is tried in vain
	Lines  []Line  // those that the failing tests run
	length int
	rests  int // how often its body has been written anew
}

// Line is a line that may be the fault.
type Line struct {
	Number int
	Weight float64
	asked  int
	unread float64 // the worth of proofreading it, from 0 to 1
}

// FindSuspects pairs the best-ranked definitions with their covered lines.
func FindSuspects(hits []retrieval.Hit, covered []validate.Suspect, draft *coder.Draft) []Suspect {
	const most = 12
	scores := map[validate.Location]float64{}
	for _, c := range covered {
		scores[validate.Location{Path: c.Path, Line: c.Line}] = c.Score
	}
	var suspects []Suspect
	for _, hit := range hits {
		if workspace.IsTest(hit.Path) || !slices.Contains([]string{"function", "method", "component"}, hit.Kind) {
			continue
		}
		text, err := draft.Text(hit.Path)
		lines := strings.Split(text, "\n")
		if err != nil || hit.EndLine > len(lines) {
			continue
		}
		s := Suspect{
			Target: coder.Target{Path: hit.Path, Symbol: hit.Qualified(), Line: hit.StartLine},
			Weight: 1 / (1 + 0.5*float64(len(suspects))),
			length: hit.EndLine - hit.StartLine + 1,
		}
		inString, best := coder.InsideString(lines[hit.StartLine-1:hit.EndLine]), 0.0
		for number := hit.StartLine + 1; number <= hit.EndLine; number++ {
			weight := scores[validate.Location{Path: hit.Path, Line: number}]
			if len(covered) == 0 && !inString[number-hit.StartLine] {
				weight = 1 // without coverage, any line may be the one
			}
			if weight > 0 && holdsLogic(lines[number-1]) {
				s.Lines, best = append(s.Lines, Line{Number: number, Weight: weight}), max(best, weight)
			}
		}
		if len(covered) > 0 && best > 0 && ignoresAnInput(bodyOf(lines, hit.Symbol)) {
			s.Weight = min(0.9, 3*s.Weight) // a slip often leaves an input unread
		} else if len(suspects) >= most {
			continue
		}
		for i := range s.Lines {
			s.Lines[i].unread = s.Weight * s.Lines[i].Weight / best
		}
		suspects = append(suspects, s)
	}
	return suspects
}

func holdsLogic(line string) bool {
	words := intent.Identifiers(line)
	line = strings.TrimSpace(line)
	return len(words) > 0 && !slices.Equal(words, []string{"else"}) && !slices.Equal(words, []string{"try"}) &&
		!slices.ContainsFunc([]string{"//", "#", `"""`, "'''", "def "}, func(start string) bool { return strings.HasPrefix(line, start) })
}

func (s *Suspect) rewrite() Candidate {
	s.Weight *= 0.6
	return Candidate{Way: NextSuspect, Request: sampled(coder.Request{Target: s.Target})}
}

// hiddenLines asks for the likeliest lines, from the top down, so that each
// prompt extends the one before.
func (s *Suspect) hiddenLines(most int) []Candidate {
	if len(s.Lines) == 0 {
		return nil
	}
	s.Weight *= 0.6
	slices.SortStableFunc(s.Lines, func(a, b Line) int { return cmp.Compare(b.Weight, a.Weight) })
	var candidates []Candidate
	likely := 1
	for likely < min(most, len(s.Lines)) && s.Lines[likely].Weight >= s.Lines[0].Weight/3 {
		likely++
	}
	// Few lines get several samples each, as the prompt is paid for already.
	for i := range max(likely, most/2) {
		line := &s.Lines[i%likely]
		leads := []coder.Lead{coder.FirstWord, coder.SomeWords, coder.SomeWords, coder.NoLead}
		request := coder.Request{Target: s.Target, Hide: true, Lead: leads[line.asked%len(leads)]}
		if request.Line = line.Number; line.asked > 0 {
			request = sampled(request)
		}
		line.asked++
		candidates = append(candidates, Candidate{Way: HiddenLine, Request: request})
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return a.Request.Line - b.Request.Line })
	return candidates
}

// hiddenRests has a short definition written anew, for a fault that no one line
// can mend: by turns its whole body, and from each of its other lines on.
func (s *Suspect) hiddenRests(count int) (candidates []Candidate) {
	const longest = 15
	var starts []int
	for _, line := range s.Lines {
		starts = append(starts, line.Number)
	}
	if slices.Sort(starts); len(starts) == 0 || s.Line+s.length-starts[0] > longest {
		return nil
	}
	for range count {
		request := coder.Request{Target: s.Target, Hide: true, Rest: true}
		if request.Line = starts[0]; s.rests%2 == 1 {
			request.Line = starts[(s.rests/2+1)%len(starts)]
		}
		if s.rests++; s.rests > 1 {
			request = sampled(request)
		}
		candidates = append(candidates, Candidate{Way: HiddenRest, Request: request})
	}
	return candidates
}

// learn lowers a line's weight: much when the model wrote the same line
// unprompted, little when its own line got somewhere.
func (s *Suspect) learn(c Candidate, v Verdict) {
	if c.Way != HiddenLine || c.Request.Path != s.Path {
		return
	}
	for i := range s.Lines {
		switch line := &s.Lines[i]; {
		case line.Number != c.Request.Line:
		case v.Refusal == coder.ErrUnchanged:
			line.Weight *= 0.3
		case v.Refusal == nil && len(v.Fixed) > 0:
			line.Weight *= 1.2
		default:
			line.Weight *= 0.85
		}
	}
}
