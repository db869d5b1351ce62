package retrieval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"darn/index"
	"darn/index/syntax"
	"darn/internal/tokens"
	"darn/workspace"
)

// Snippet is code for a prompt. Unless it is an outline, Text is exactly the
// lines from StartLine to EndLine, which take in a definition's comments.
type Snippet struct {
	Hit
	Text      string
	Outline   bool // signatures and imports only
	WholeFile bool
	Partial   bool // a window on a definition that is too long to show
	Why       string
}

const (
	// farBehind is how many points a hit may trail the best one by and still be worth reading.
	farBehind = 4.0
	// smallFile is how many tokens more than its hit a whole file may cost.
	smallFile = 150
	// tightBudget is about what a slow model gets.
	tightBudget = 1000
	// leastWindow is the fewest tokens that are worth a window.
	leastWindow = 120
)

// packer fills one budget.
type packer struct {
	x        *index.Index
	source   *sources
	budget   int
	left     int
	wanted   map[string]bool // the files that a short task names: it is about all of them
	snippets []Snippet
}

func newPacker(x *index.Index, ws *workspace.Workspace, budget int) *packer {
	return &packer{x: x, source: newSources(ws), budget: budget, left: budget, wanted: map[string]bool{}}
}

// Pack chooses what to show of hits, which come best first, in at most budget
// tokens, a heading for each snippet included. The likeliest definitions come
// first and whole, then the failing test, then outlines of what they need.
// It stops short of the budget rather than add hits that are far behind the
// best of their own search. Up to half of it is kept for an outline of uses,
// which come in order of need. A hit that the caller made is never behind.
func Pack(ctx context.Context, x *index.Index, ws *workspace.Workspace, hits []Hit, budget int, uses ...index.Match) ([]Snippet, error) {
	if len(hits) == 0 {
		return nil, ctx.Err()
	}
	p := newPacker(x, ws, budget)
	owedLines, kept := p.fitting(usesOutline(uses), budget/2)
	p.left -= kept
	var named, failing []Hit
	best := map[*search]float64{}
	for _, hit := range hits {
		if _, seen := best[hit.from]; !seen && hit.from != nil {
			best[hit.from] = hit.Score
			named, failing = append(named, hit.from.named...), append(failing, hit.from.failing...)
		}
		best[hit.from] = max(best[hit.from], hit.Score) // the caller may have moved one up
	}
	for _, hit := range named {
		p.wanted[hit.Path] = hit.from.brevity > 0.5
	}
	named = slices.DeleteFunc(named, func(h Hit) bool { return h.Path == hits[0].Path })

	// What must be there goes in first, and leaves room for the rest of its kind.
	owed := min(len(named)+min(len(failing), 1), 4)
	p.add(hits[0], budget-owed*budget/8, why(hits[0]))
	for i, hit := range named {
		share := p.left / (len(named) - i + min(len(failing), 1))
		p.add(hit, max(min(budget/3, share), leastWindow), "named in the task")
	}
	for _, test := range failing[:min(len(failing), 1)] {
		p.add(test, budget/4, "the failing test")
	}
	if !hits[0].hasCoverage() { // coverage points at lines that exist
		p.addImports(hits[0].Path, budget/8)
	}
	for _, hit := range p.worthReading(hits[1:], best) {
		p.add(hit, min(budget/3, p.left-budget/12), why(hit))
	}
	slices.SortStableFunc(p.snippets, func(a, b Snippet) int { return cmp.Compare(rankOf(a, hits), rankOf(b, hits)) })
	support, err := p.support(len(failing) == 0)
	if err != nil {
		return nil, err
	}
	p.addOutlines(append(owedLines, support...), kept+min(p.left, budget/6))
	return p.snippets, ctx.Err()
}

// worthReading orders the hits near the best by likelihood for their cost.
func (p *packer) worthReading(hits []Hit, best map[*search]float64) []Hit {
	type offer struct {
		Hit
		worth float64
	}
	var offers []offer
	for _, hit := range hits {
		behind := one(hit.from != nil) * (best[hit.from] - hit.Score)
		if behind <= p.mayTrail(hit) {
			size := min(cost(hit.Path, p.source.text(hit.Path, hit.firstLine(), hit.EndLine)), p.budget/3)
			offers = append(offers, offer{hit, -behind - 0.5*math.Log(float64(size+leastWindow))})
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.worth, a.worth) })
	ordered := make([]Hit, len(offers))
	for i, o := range offers {
		ordered[i] = o.Hit
	}
	return ordered
}

// mayTrail is how far behind the best a hit is still worth reading. The line
// that only failing tests run is often not the faulty one; and the larger the
// budget, the faster the model reads, and the less a long shot costs.
func (p *packer) mayTrail(hit Hit) float64 {
	switch {
	case !hit.hasCoverage():
		return farBehind
	case len(hit.from.suspects[hit.Path]) == 0:
		return farBehind + coverageWeight/2
	}
	return farBehind + coverageWeight/2*max(1, float64(p.budget)/tightBudget)
}

// add shows as much of a hit as fits in room: its file, itself, or a window on it.
func (p *packer) add(hit Hit, room int, why string) {
	lines := p.source.lines(hit.Path)
	if hit.Name != "" {
		hit.DocLine = hit.FirstDocLine(lines)
	}
	first, last := hit.firstLine(), min(hit.EndLine, len(lines))
	if lines == nil || first > max(last, 1) || p.shows(hit.Path, first, last) {
		return
	}
	room = min(room, p.left)
	whole := p.snippet(hit, 1, len(lines), why)
	own := p.snippet(hit, first, last, why)
	extra := smallFile
	if p.wanted[hit.Path] {
		extra = max(extra, p.budget/3)
	}
	if p.price(whole) <= min(room, p.price(own)+extra) && p.put(whole) {
		return
	}
	if members := p.members(hit); len(members) > 0 && p.price(own) > 2*smallFile {
		// A long class was found for its own lines. Its methods are hits in their own right.
		own = p.snippet(hit, first, max(members[0].DocLine-1, hit.StartLine), why)
		own.Partial = true
	}
	if p.price(own) <= room && p.put(own) || room < min(leastWindow, p.budget/2) {
		return
	}
	first, last = p.window(hit, own.StartLine, own.EndLine, room)
	if first <= last {
		window := p.snippet(hit, first, last, why)
		window.Partial = true
		p.put(window)
	}
}

// window finds the run of lines that fits room and scores most, with its best lines near the middle.
func (p *packer) window(hit Hit, first, last, room int) (from, to int) {
	lines := p.source.lines(hit.Path)
	scores := hit.lineScores(lines, first, last)
	room -= cost(hit.Path, "")
	from, to = 1, 0
	most, end, size := -1.0, 0, 0
	for start := range scores {
		for end = max(end, start); end < len(scores) && size+tokens.Count(lines[first-1+end]) <= room; end++ {
			size += tokens.Count(lines[first-1+end])
		}
		if end == start {
			continue // a line that is too long by itself
		}
		sum := 0.0
		for i, score := range scores[start:end] {
			sum += score * (1 + float64(min(i, end-start-1-i))/float64(end-start))
		}
		if sum > most {
			from, to, most = first+start, first+end-1, sum
		}
		size -= tokens.Count(lines[first-1+start])
	}
	return from, to
}

func (p *packer) snippet(hit Hit, first, last int, why string) Snippet {
	hit.StartLine, hit.DocLine, hit.EndLine = first, first, last
	whole := first == 1 && last == len(p.source.lines(hit.Path))
	return Snippet{Hit: hit, Text: p.source.text(hit.Path, first, last), WholeFile: whole, Why: why}
}

// price is what a snippet costs, less those that it would replace.
func (p *packer) price(s Snippet) int {
	price := cost(s.Path, s.Text)
	for _, old := range p.snippets {
		if s.holds(old.Path, old.StartLine, old.EndLine) {
			price -= cost(old.Path, old.Text)
		}
	}
	return price
}

// put adds a snippet in place of those inside it, unless it would repeat part of another.
func (p *packer) put(s Snippet) bool {
	inside := func(old Snippet) bool { return s.holds(old.Path, old.StartLine, old.EndLine) }
	if slices.ContainsFunc(p.snippets, func(old Snippet) bool {
		return old.Path == s.Path && old.StartLine <= s.EndLine && s.StartLine <= old.EndLine && !inside(old)
	}) {
		return false
	}
	p.left -= p.price(s)
	if at := slices.IndexFunc(p.snippets, inside); at >= 0 {
		s.Score, s.Signals, s.Why = p.snippets[at].Score, p.snippets[at].Signals, p.snippets[at].Why
	}
	p.snippets = append(slices.DeleteFunc(p.snippets, inside), s)
	return true
}

func (p *packer) shows(path string, first, last int) bool {
	return slices.ContainsFunc(p.snippets, func(s Snippet) bool { return s.holds(path, first, last) })
}

func (s Snippet) holds(path string, first, last int) bool {
	return !s.Outline && s.Path == path && s.StartLine <= first && last <= s.EndLine
}

// members lists the documents inside a definition.
func (p *packer) members(hit Hit) (inside []syntax.Symbol) {
	for _, doc := range p.docs(hit.Path) {
		if d := doc.Symbol; d.Name != "" && !isFunction(hit.Symbol) && d.StartLine > hit.StartLine && d.EndLine <= hit.EndLine {
			inside = append(inside, d)
		}
	}
	return inside
}

func (p *packer) docs(path string) []index.Doc {
	if file, ok := fileNumber(p.x.Files(), path); ok {
		return p.x.Docs(file)
	}
	return nil
}

// rankOf is the place of the best hit in a snippet.
func rankOf(s Snippet, hits []Hit) int {
	at := slices.IndexFunc(hits, func(h Hit) bool {
		return h.Path == s.Path && (s.holds(h.Path, h.StartLine, h.EndLine) || h.Name == s.Name && h.firstLine() <= s.StartLine && s.StartLine <= h.EndLine)
	})
	if at < 0 {
		return len(hits)
	}
	return at
}

// cost allows for a heading with the path, the lines and a code fence.
func cost(path, text string) int {
	const heading = 24
	return heading + tokens.Count(path) + tokens.Count(text)
}

// why names a hit's main signals.
func why(hit Hit) string {
	var reasons []string
	for _, signal := range hit.Signals[:min(len(hit.Signals), 3)] {
		if signal.Share > 0 {
			reasons = append(reasons, fmt.Sprintf("%s %.0f%%", signal.Name, 100*signal.Share))
		}
	}
	return strings.Join(reasons, ", ")
}
