package retrieval

import (
	"math"
	"slices"
	"strings"

	"darn/index"
	"darn/index/syntax"
	"darn/workspace"
)

// sources reads each file once.
type sources struct {
	ws   *workspace.Workspace
	read map[string][]string
}

func newSources(ws *workspace.Workspace) *sources {
	return &sources{ws: ws, read: map[string][]string{}}
}

// lines returns a file's lines with their ends, and nil if it has gone or
// become unreadable since it was indexed.
func (s *sources) lines(path string) []string {
	lines, ok := s.read[path]
	if !ok {
		if file, err := s.ws.Read(path); err == nil {
			lines = slices.AppendSeq([]string{}, strings.Lines(file.Text))
		}
		s.read[path] = lines
	}
	return lines
}

func (s *sources) text(path string, first, last int) string {
	lines := s.lines(path)
	last = min(last, len(lines))
	return strings.Join(lines[min(max(first-1, 0), last):last], "")
}

func linesOf(path string, first, last int) Hit {
	return Hit{Path: path, Symbol: syntax.Symbol{StartLine: first, DocLine: first, EndLine: last}}
}

func snippetOf(path string, lines []string, first, last int, why string) Snippet {
	return Snippet{Hit: linesOf(path, first, last), Text: strings.Join(lines[first-1:last], ""), Why: why}
}

// Excerpt is one line that shows why a hit matched.
type Excerpt struct {
	Line int
	Text string
}

// Excerpts picks a line of each hit: the one that the query points at, else
// the first with the most of its words. A hit whose file has gone gets no text.
func Excerpts(ws *workspace.Workspace, hits []Hit) []Excerpt {
	source := newSources(ws)
	excerpts := make([]Excerpt, len(hits))
	for i, hit := range hits {
		line := hit.StartLine
		if scores := hit.lineScores(source.lines(hit.Path), hit.firstLine(), hit.EndLine); len(scores) > 0 && slices.Max(scores) > 0 {
			line = hit.firstLine() + slices.Index(scores, slices.Max(scores))
		}
		excerpts[i] = Excerpt{line, strings.TrimSpace(source.text(hit.Path, line, line))}
	}
	return excerpts
}

// firstLine includes the comments above a definition.
func (h Hit) firstLine() int {
	if h.DocLine > 0 {
		return h.DocLine
	}
	return max(h.StartLine, 1)
}

// lineScores rates the lines from first to last for the hit's query.
func (h Hit) lineScores(lines []string, first, last int) []float64 {
	const pointedAt = 1000 // outweighs any words
	last = min(last, len(lines))
	scores := make([]float64, max(last-first+1, 0))
	s := h.from
	if s == nil {
		return scores
	}
	for i := range scores {
		for t := range s.termsIn(lines[first-1+i]).all {
			scores[i] += s.terms[t].weight * s.terms[t].docIDF
		}
	}
	point := func(line int, strength float64) {
		if first <= line && line <= last {
			scores[line-first] += pointedAt * strength
		}
	}
	file, _ := s.numberOf(h.Path)
	for _, m := range s.evidence[file].marks {
		point(m.line, m.strength)
	}
	for _, suspect := range s.suspects[h.Path] {
		point(suspect.Line, math.Pow(suspect.Score, 4))
	}
	return scores
}

// bestGap narrows a file's remainder to the run of lines between two
// definitions that fits the query best. Where that is the comment on a
// definition, it gives the definition.
func bestGap(hit Hit, docs []index.Doc, lines []string) syntax.Symbol {
	best, most := hit.Symbol, -1.0
	consider := func(first, last int) (isBest bool) {
		last = min(last, len(lines))
		for first <= last && strings.TrimSpace(lines[last-1]) == "" {
			last--
		}
		for first <= last && strings.TrimSpace(lines[first-1]) == "" {
			first++
		}
		if scores := hit.lineScores(lines, first, last); len(scores) > 0 && slices.Max(scores) > most {
			best, most = syntax.Symbol{StartLine: first, EndLine: last, DocLine: first}, slices.Max(scores)
			return true
		}
		return false
	}
	next := 1
	for _, doc := range docs[1:] {
		d := doc.Symbol
		d.DocLine = d.FirstDocLine(lines)
		consider(next, d.DocLine-1)
		if consider(max(next, d.DocLine), doc.Symbol.DocLine-1) {
			best = d
		}
		next = max(next, doc.Symbol.EndLine+1)
	}
	consider(next, len(lines))
	return best
}
