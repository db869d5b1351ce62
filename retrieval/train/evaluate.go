package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"darn/index"
	"darn/internal/tokens"
	"darn/retrieval"
	"darn/workspace"
)

const folds, packBudget = 5, 4000

// assignFolds deals the repositories out, largest first, each to the smallest fold.
func assignFolds(examples []*example, report io.Writer) {
	sizes := map[string]int{}
	for _, e := range examples {
		sizes[e.Mirror]++
	}
	mirrors := slices.Sorted(maps.Keys(sizes))
	slices.SortStableFunc(mirrors, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	loads, members, foldOf := make([]int, folds), make([][]string, folds), map[string]int{}
	for _, mirror := range mirrors {
		at := slices.Index(loads, slices.Min(loads))
		loads[at], members[at], foldOf[mirror] = loads[at]+sizes[mirror], append(members[at], mirror), at+1
	}
	for _, e := range examples {
		e.fold = foldOf[e.Mirror]
	}
	for i, names := range members {
		fmt.Fprintf(report, "fold %d: %s\n", i+1, strings.Join(names, " "))
	}
}

// crossValidate ranks each fold's files by weights learned from the other folds.
func crossValidate(report io.Writer, examples []*example, ablate bool) error {
	names, _ := retrieval.SignalNames()
	if !slices.ContainsFunc(examples, func(e *example) bool { return e.fold > 1 }) {
		fmt.Fprintln(report, "one repository is too few to cross-validate")
		return nil
	}
	fmt.Fprintln(report, "file@1/5/10 in per cent, on repositories left out:")
	for without := -1; without < len(names) && (ablate || without < 0); without++ {
		tallies := map[string]*tally{}
		for fold := 1; fold <= folds; fold++ {
			var seen []choice
			for _, e := range examples {
				if e.fold != fold {
					seen = append(seen, e.files.without(without))
				}
			}
			m, err := fit(seen, len(names))
			if err != nil {
				return err
			}
			for _, e := range examples {
				if e.fold == fold {
					count(tallies, e, m.scores(e.files))
				}
			}
		}
		label := "all signals"
		if without >= 0 {
			label = "without " + names[without]
		}
		fmt.Fprintf(report, "%-32s", label)
		for _, group := range slices.Sorted(maps.Keys(tallies)) {
			t := tallies[group]
			fmt.Fprintf(report, " | %s (%.0f) %.1f/%.1f/%.1f", group, t.rows, 100*t.found[0]/t.rows, 100*t.found[1]/t.rows, 100*t.found[2]/t.rows)
		}
		fmt.Fprintln(report)
	}
	return nil
}

// without blanks one signal, or none if it is negative.
func (c choice) without(signal int) choice {
	if signal >= 0 {
		c.Values = slices.Clone(c.Values)
		for i, values := range c.Values {
			c.Values[i] = slices.Clone(values)
			c.Values[i][signal] = 0
		}
	}
	return c
}

type tally struct {
	rows  float64
	found [3]float64
}

// count scores a row at k if all its files are among the first k, or the first k are all its.
func count(tallies map[string]*tally, e *example, scores []float64) {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	group := e.set + ", one file"
	if len(e.Files) > 1 {
		group = e.set + ", several"
	}
	t := cmp.Or(tallies[group], &tally{})
	tallies[group] = t
	t.rows++
	for i, k := range []int{1, 5, 10} {
		right := slices.DeleteFunc(slices.Clone(order[:min(k, len(order))]), func(at int) bool { return !slices.Contains(e.Files, e.paths[at]) })
		if len(right) == min(k, len(e.Files)) {
			t.found[i]++
		}
	}
}

// packing is how a row's changed lines fared in a packed context.
type packing struct {
	all, any bool // of its changed ranges are shown whole
	tokens   int
}

func pack(ctx context.Context, x *index.Index, ws *workspace.Workspace, r row) (*packing, error) {
	hits, err := retrieval.Search(ctx, x, ws, retrieval.Query{Text: r.Query, Path: r.Root})
	if err != nil {
		return nil, err
	}
	snippets, err := retrieval.Pack(ctx, x, ws, hits, packBudget)
	if err != nil {
		return nil, err
	}
	p := &packing{all: true}
	for _, s := range snippets {
		p.tokens += tokens.Count(s.Text)
	}
	file, err := ws.Read(r.Files[0])
	if err != nil {
		return &packing{}, nil // darn could not show it
	}
	lines := strings.Split(file.Text, "\n")
	for _, span := range r.Lines[r.Files[0]] {
		span = withoutBlanks(span, lines)
		shown := slices.ContainsFunc(snippets, func(s retrieval.Snippet) bool {
			return s.Path == r.Files[0] && !s.Outline && s.StartLine <= span[0] && span[1] <= s.EndLine
		})
		p.all, p.any = p.all && shown, p.any || shown
	}
	return p, nil
}

// withoutBlanks trims a range. One that is all blank, where code was inserted, becomes the line above it.
func withoutBlanks(span [2]int, lines []string) [2]int {
	blank := func(n int) bool { return n > len(lines) || strings.TrimSpace(lines[n-1]) == "" }
	first, last := max(span[0], 1), max(span[1], 1)
	for last > 1 && blank(last) {
		last--
	}
	for first < last && blank(first) {
		first++
	}
	return [2]int{min(first, last), last}
}

func reportPacking(report io.Writer, examples []*example) {
	bySet := map[string][]*packing{}
	for _, e := range examples {
		if e.packed != nil {
			bySet[e.set] = append(bySet[e.set], e.packed)
		}
	}
	for _, set := range slices.Sorted(maps.Keys(bySet)) {
		all, some, size, rows := 0, 0, 0, len(bySet[set])
		for _, p := range bySet[set] {
			if size += p.tokens; p.all {
				all++
			}
			if p.any {
				some++
			}
		}
		fmt.Fprintf(report, "%s, one file (%d), built-in weights, %d-token budget: every changed range shown %.1f%%, one or more %.1f%%, mean %d tokens\n",
			set, rows, packBudget, 100*float64(all)/float64(rows), 100*float64(some)/float64(rows), size/rows)
	}
}
