package agent

import (
	"context"
	"slices"
	"strings"

	"darn/index"
	"darn/internal/intent"
	"darn/retrieval"
	"darn/workspace"
)

// findSubjects puts the definitions that the task is about before the other
// hits, and finds their uses: all where a name or a signature may change, else a few.
func (r *run) findSubjects(ctx context.Context, x *index.Index) error {
	const namesakes, mostUses, tokensToAUse = 2, 300, 100
	r.mentions.subjects, r.mentions.uses = nil, nil
	if r.onlyMendsTests() {
		return nil
	}
	names, reshaped := r.subjects()
	var first []retrieval.Hit
	for _, name := range names {
		symbols, err := x.Symbols(index.Filter{Name: name, Exact: true})
		if err != nil {
			return err
		}
		symbols = slices.DeleteFunc(symbols, func(s index.Symbol) bool { return !isCode(s) })
		// Of many namesakes the ranking knows better which is meant, and most uses are of the others.
		if len(symbols) <= namesakes || reshaped {
			r.mentions.subjects = append(r.mentions.subjects, name)
		}
		if len(symbols) <= namesakes {
			for _, symbol := range symbols {
				first = append(first, r.takeHit(symbol))
			}
		}
	}
	if len(first) > 0 && r.isPlainRename() {
		r.hits = nil
	}
	r.hits = append(first, r.hits...)

	uses, err := retrieval.Uses(ctx, x, r.mentions.subjects)
	limit := r.codeBudget() / tokensToAUse
	if reshaped {
		limit = mostUses
	}
	r.mentions.uses = uses[:min(limit, len(uses))]
	return err
}

// subjects picks among the names in the task, and says whether it may change
// how they are called. A long report names much that is to stay as it is.
func (r *run) subjects() (picked []string, reshaped bool) {
	const shortTask, leaders = 400, 3 // bytes; hits
	names := slices.Clone(r.mentions.names)
	for _, hit := range r.hits[:min(leaders, len(r.hits))] { // a name that is a plain word
		if len(names) == 0 && hit.Parent == "" && r.wording.NamesCode(hit.Name) && isCode(index.Symbol{Path: hit.Path, Symbol: hit.Symbol}) {
			names = append(names, hit.Name)
		}
	}
	for text := range strings.Lines(r.Text) {
		line := intent.Read(text)
		reshapes := line.Reshapes() || line.Says("parameter* argument* signature caller* everywhere")
		for _, name := range names {
			if line.Names(name) && (reshapes || len(r.Text) <= shortTask && len(r.covered) == 0) && !slices.Contains(picked, name) {
				picked, reshaped = append(picked, name), reshaped || reshapes
			}
		}
	}
	return picked, reshaped
}

// takeHit removes a definition's hit from the ranking, or makes one.
func (r *run) takeHit(s index.Symbol) retrieval.Hit {
	hit := retrieval.Hit{Path: s.Path, Symbol: s.Symbol, Signals: []retrieval.Signal{{Name: "named in the task", Share: 1}}}
	if at := slices.IndexFunc(r.hits, hit.IsSame); at >= 0 {
		hit = r.hits[at]
		r.hits = slices.Delete(r.hits, at, at+1)
	}
	return hit
}

// isPlainRename reports a task that needs only the definition and the lines that use it.
func (r *run) isPlainRename() bool {
	const mostWords = 12
	return r.wording.Says("renam*") && len(strings.Fields(r.Text)) <= mostWords && !r.wording.Builds() && !r.wording.Mends()
}

func isCode(s index.Symbol) bool { return s.Kind != "heading" && !workspace.IsTest(s.Path) }
