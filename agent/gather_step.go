package agent

import (
	"context"
	"slices"
	"strings"

	"darn/coder"
	"darn/index"
	"darn/internal/tokens"
	"darn/planner"
	"darn/retrieval"
)

// codeFor is what one step needs besides the brief and its own target. text is
// the step's file as drafted so far.
func (r *run) codeFor(ctx context.Context, step planner.Step, text string) ([]retrieval.Snippet, error) {
	query := step.Detail + "\n" + r.Text
	switch {
	case step.Action == planner.Create:
		return r.neighbourOf(ctx, step.Path, query)
	case step.Symbol != "" && r.onlyMendsTests():
		return nil, nil
	case step.Symbol != "":
		return r.notInBrief(retrieval.Imports(step.Path, text, r.extraBudget()/4)), nil
	case coder.GoesWhole(text):
		return nil, nil // the coder shows all of it
	}
	room := min(r.codeBudget(), r.brief.Limit/4)
	pieces := retrieval.Around(step.Path, text, r.mentions.subjects, room)
	switch {
	case len(pieces) > 0 && r.isPlainRename():
		return pieces, nil
	case tokens.Count(text) <= room*3/4:
		return nil, nil
	}
	if len(pieces) == 0 && r.wording.Builds() {
		pieces = retrieval.Typical(step.Path, text, r.extraBudget()/2)
	}
	found, err := r.find(ctx, retrieval.Query{Text: query, Path: step.Path})
	// The index has the file as it was before earlier steps.
	found = slices.DeleteFunc(found, func(s retrieval.Snippet) bool {
		return s.Path == step.Path && !s.Outline && !strings.Contains(text, s.Text)
	})
	pieces = slices.DeleteFunc(pieces, func(s retrieval.Snippet) bool {
		return slices.ContainsFunc(found, func(f retrieval.Snippet) bool { return strings.Contains(f.Text, s.Text) })
	})
	all := slices.Concat(found, pieces)
	if fresh := r.notInBrief(all); len(fresh) > 0 {
		return fresh, err
	}
	return all[:min(1, len(all))], err // given nothing, the coder would show the whole file
}

// neighbourOf shows a file for a new one to imitate, unless the brief has one.
func (r *run) neighbourOf(ctx context.Context, path, query string) (snippets []retrieval.Snippet, err error) {
	if slices.ContainsFunc(r.brief.Snippets, func(s retrieval.Snippet) bool { return s.WholeFile && retrieval.AreAlike(path, s.Path) }) {
		return nil, nil
	}
	err = r.withIndex(ctx, func(x *index.Index) error {
		snippets, err = retrieval.Neighbour(ctx, x, r.ws, path, query, r.extraBudget())
		return err
	})
	return snippets, err
}

// retrieve packs the best code for a query that the brief does not show yet.
func (r *run) retrieve(ctx context.Context, query retrieval.Query) ([]retrieval.Snippet, error) {
	snippets, err := r.find(ctx, query)
	return r.notInBrief(snippets), err
}

func (r *run) find(ctx context.Context, query retrieval.Query) (snippets []retrieval.Snippet, err error) {
	err = r.withIndex(ctx, func(x *index.Index) error {
		hits, err := retrieval.Search(ctx, x, r.ws, query)
		if err == nil {
			snippets, err = retrieval.Pack(ctx, x, r.ws, hits, r.extraBudget())
		}
		return err
	})
	return snippets, err
}

func (r *run) notInBrief(snippets []retrieval.Snippet) []retrieval.Snippet {
	return slices.DeleteFunc(slices.Clone(snippets), func(s retrieval.Snippet) bool { return r.brief.Shows(s.Path, s.Text) })
}

// extraBudget is the most code that one question adds to the brief.
func (r *run) extraBudget() int { return min(r.codeBudget()/2, r.brief.Limit/5) }
