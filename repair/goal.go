package repair

import (
	"path"
	"slices"
	"strings"

	"darn/internal/intent"
	"darn/validate"
)

// Goal knows which of the failures from before the run the task is about.
type Goal struct {
	task     intent.Task
	baseline []validate.Result
	concrete bool
	named    bool // the task names at least one failure
	targets  validate.Result
}

// NewGoal reads the task against the checks as they were before any change.
// concrete says that the task names a file or a definition of the workspace.
func NewGoal(task string, baseline []validate.Result, concrete bool) Goal {
	g := Goal{task: intent.Read(task), baseline: baseline, concrete: concrete}
	for _, result := range baseline {
		g.named = g.named || slices.ContainsFunc(result.Failures, g.names)
	}
	g.targets = g.findTargets()
	return g
}

// Targets is the first check with failures that the task is probably about,
// narrowed to those. It has none for a task such as a new feature.
func (g Goal) Targets() validate.Result { return g.targets }

func (g Goal) findTargets() validate.Result {
	for _, kind := range []validate.Kind{validate.Build, validate.Test, validate.Lint} {
		for _, result := range g.baseline {
			result.Failures = slices.DeleteFunc(slices.Clone(result.Failures), func(f validate.Failure) bool {
				return result.Kind != kind || f.Blocked || !g.demands(kind, f) && (g.named || !g.isVague(kind))
			})
			if len(result.Failures) > 0 {
				return result
			}
		}
	}
	return validate.Result{}
}

// Needs reports whether the task cannot be done without a check's blocked
// tests: it is about them, and about no other failure.
func (g Goal) Needs(result validate.Result) bool {
	return slices.ContainsFunc(result.Failures, func(f validate.Failure) bool {
		return f.Blocked && (g.demands(result.Kind, f) || g.isVague(result.Kind)) && len(g.Targets().Failures) == 0
	})
}

// Before is a check's result from before any change, if it ran then.
func (g Goal) Before(check validate.Check) validate.Result {
	if at := slices.IndexFunc(g.baseline, func(r validate.Result) bool { return r.Check == check }); at >= 0 {
		return g.baseline[at]
	}
	return validate.Result{}
}

// Judge adds a check's result to the verdict on a change. touches reports
// whether tests run or name the changed code.
func (g Goal) Judge(verdict *Verdict, after validate.Result, touches func([]validate.Failure) bool) {
	delta := validate.Compare(g.Before(after.Check), after)
	verdict.Results = append(verdict.Results, after)
	verdict.Fixed = append(verdict.Fixed, delta.Fixed...)

	blocking := slices.Concat(delta.New, delta.Revealed)
	verdict.Broken += len(delta.New)
	if !g.task.EditsChecks() && (!g.task.Reshapes() || len(g.Targets().Failures) > 0) {
		for _, test := range delta.Lost {
			if verdict.Broken++; after.Incomplete && len(delta.New) > 0 {
				verdict.unreached++ // the error that stopped the run says it all
				continue
			}
			blocking = append(blocking, validate.Failure{Test: test, Message: "ran before the change, and is now skipped or gone"})
		}
	}
	var others []validate.Failure
	for _, f := range delta.Still {
		switch {
		case f.Blocked:
			verdict.Excused = append(verdict.Excused, f)
		case g.demands(after.Kind, f) || g.isVague(after.Kind) && !g.named && len(verdict.Fixed) == 0:
			blocking = append(blocking, f)
		default:
			others = append(others, f)
		}
	}
	if len(blocking) == 0 && len(others) > 0 && touches(others) {
		blocking, others = others, nil
	}
	verdict.Excused = append(verdict.Excused, others...)
	if len(blocking) > 0 {
		verdict.Kind, verdict.Failures = after.Kind, blocking
	}
}

// demands reports whether the task asks for this failure to be mended, by its
// name or as one of "the failing tests".
func (g Goal) demands(kind validate.Kind, f validate.Failure) bool {
	if f.Unread && kind != validate.Lint {
		return true // nothing says what fails, so nothing shows that it is beside the task
	}
	if kind == validate.Lint {
		return g.task.Says("lint* vet warning*") && (!g.concrete || g.task.NamesFile(f.Path) || g.names(f))
	}
	inGeneral := g.task.Mends() && g.task.Says("test tests suite build compil* ci check checks")
	return g.names(f) || inGeneral && !g.named && (!g.concrete || g.task.Says("fail* pass*"))
}

// isVague reports whether any failure might be what a task such as "fix the
// bug" means.
func (g Goal) isVague(kind validate.Kind) bool {
	isFeature := g.task.Builds() && !g.task.Says("fix* repair*") // which may well speak of an error
	return kind != validate.Lint && g.task.Mends() && !isFeature && !g.concrete
}

// names reports whether the task names the test, what it is a test of, or,
// when it is about a fault, a file that the failure passes through.
func (g Goal) names(f validate.Failure) bool {
	name, _, _ := strings.Cut(f.Test, "[")
	if _, method, found := strings.Cut(name, "::"); found {
		name = method[strings.LastIndex(method, ":")+1:]
	}
	name, _, _ = strings.Cut(name, "/")
	name = name[strings.LastIndex(name, ".")+1:]
	subject := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(name, "Test"), "test"), "_")
	if name != "" && (g.task.Names(name) || strings.Contains(name, " ") && g.task.Quotes(name) || g.task.NamesCode(subject)) {
		return true
	}
	if !g.task.Mends() || g.task.NamesTests() {
		return false
	}
	return f.Path != "" && g.task.NamesFile(f.Path) ||
		slices.ContainsFunc(f.Frames, func(frame validate.Location) bool { return g.task.NamesFile(path.Base(frame.Path)) })
}
