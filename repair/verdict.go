package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"darn/coder"
	"darn/internal/tokens"
	"darn/validate"
)

// Verdict is what became of one candidate.
type Verdict struct {
	// Refusal is set when the candidate never ran, or passed for the wrong reason.
	Refusal *coder.Refusal
	// Stale says that the user changed a file meanwhile, and all drafts are void.
	Stale bool

	Draft *coder.Draft // the candidate, to build on
	Diff  string

	Kind           validate.Kind      // the class of Failures: build, lint, test or a plan's command
	Failures       []validate.Failure // what stands in the way
	Broken         int                // how many of them the change caused
	unreached      int                // tests that one of them kept from running
	Fixed, Excused []validate.Failure
	Results        []validate.Result
}

// Passed reports whether nothing stands in the way of keeping the change.
func (v Verdict) Passed() bool { return v.Refusal == nil && len(v.Failures) == 0 }

// refusedForCause reports a refusal that says more than that the reply brought nothing new.
func (v Verdict) refusedForCause() bool {
	return v.Refusal != nil && v.Refusal != ErrRepeat && v.Refusal != coder.ErrUnchanged
}

// Problem says in a line why the change cannot be kept, or is "".
func (v Verdict) Problem() string {
	switch {
	case v.Refusal != nil:
		return v.Refusal.Reason
	case len(v.Failures) == 0:
		return ""
	case len(v.Failures) == 1:
		return fmt.Sprintf("%s failure: %s", v.Kind, Describe(v.Failures[0]))
	}
	return fmt.Sprintf("%d %s failures, first %s", len(v.Failures), v.Kind, Describe(v.Failures[0]))
}

// betterThan prefers the change that gets through more checks, then the one
// with fewer failures.
func (v Verdict) betterThan(other Verdict) bool {
	if v.Refusal != nil || other.Draft == nil {
		return v.Refusal == nil
	}
	reach := func(v Verdict) int {
		return slices.Index([]validate.Kind{validate.Build, validate.Lint, Command, validate.Test}, v.Kind)
	}
	return cmp.Or(reach(v)-reach(other), len(other.Failures)+other.unreached-len(v.Failures)-v.unreached) > 0
}

// Command is the kind of check that a plan's run step is.
const Command validate.Kind = "run"

// Name is a failure's test, or else its place.
func Name(f validate.Failure) string {
	switch {
	case f.Test != "":
		return f.Test
	case f.Path != "":
		return fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	return "the check as a whole"
}

// Describe is a failure on one line.
func Describe(f validate.Failure) string {
	message, _, _ := strings.Cut(f.Message, "\n")
	return strings.TrimSuffix(Name(f)+": "+message, ": ")
}

// Explain is failures as a prompt shows them, within about budget tokens.
// Tests that fail alike are shown once.
func Explain(failures []validate.Failure, budget int) string {
	var parts []string
	seen := map[string]bool{}
	for _, f := range failures {
		text := cmp.Or(f.Detail, Describe(f))
		if f.Test != "" && !strings.Contains(text, f.Test) {
			text = f.Test + "\n" + text
		}
		if cost := tokens.Count(text); len(parts) == 0 || cost <= budget && !seen[f.Message] {
			parts, budget = append(parts, tokens.Clip(strings.TrimSpace(text), budget)), budget-cost
		}
		seen[f.Message] = f.Test != ""
	}
	if left := len(failures) - len(parts); left > 0 {
		parts = append(parts, fmt.Sprintf("[%d more left out]", left))
	}
	return strings.Join(parts, "\n\n")
}
