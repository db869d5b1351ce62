package agent

import (
	"context"
	"slices"

	"darn/coder"
	"darn/repair"
	"darn/retrieval"
	"darn/validate"
	"darn/workspace"
)

// Locate finds where to mend a failed candidate, and code that bears on its error.
func (r *run) Locate(ctx context.Context, failed repair.Verdict) (coder.Target, []retrieval.Snippet, error) {
	changes := slices.Concat(r.landed, failed.Draft.Changes())
	isChanged := func(path string) bool {
		return slices.ContainsFunc(changes, func(c workspace.Change) bool { return c.Path == path })
	}
	snippets, err := r.retrieve(ctx, failureQuery("", failed.Failures))
	// The index shows a changed file as it was before the change.
	snippets = slices.DeleteFunc(snippets, func(s retrieval.Snippet) bool { return isChanged(s.Path) })
	return r.targetOf(failed, changes, isChanged), snippets, err
}

// targetOf takes a compiler or a linter at its word. A test's failure is more
// often the fault of what was just changed than of the place where it shows.
func (r *run) targetOf(failed repair.Verdict, changes []workspace.Change, isChanged func(string) bool) coder.Target {
	failure := failed.Failures[0]
	for _, place := range slices.Backward(placesOf(failure)) {
		ownTest := isChanged(place.Path) && failure.Test == ""
		if failure.Test == "" && failed.Kind != validate.Test || ownTest || isChanged(place.Path) && !workspace.IsTest(place.Path) ||
			failure.Test == "" && r.wording.Reshapes() {
			return failed.Draft.TargetAt(place.Path, place.Line)
		}
	}
	for _, wantTest := range []bool{false, true} {
		for _, change := range changes {
			if change.Op == workspace.Write && workspace.IsTest(change.Path) == wantTest {
				if spans := changedSpans(change); len(spans) == 1 {
					return failed.Draft.TargetAt(change.Path, spans[0].StartLine)
				}
				return coder.Target{Path: change.Path}
			}
		}
	}
	if places := placesOf(failure); len(places) > 0 {
		return failed.Draft.TargetAt(places[len(places)-1].Path, places[len(places)-1].Line)
	}
	if len(r.hits) > 0 {
		return failed.Draft.TargetAt(r.hits[0].Path, r.hits[0].StartLine)
	}
	return coder.Target{}
}
