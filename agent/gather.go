package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"darn/agent/event"
	"darn/coder"
	"darn/index"
	"darn/internal/prompt"
	"darn/internal/tokens"
	"darn/repair"
	"darn/retrieval"
	"darn/validate"
	"darn/workspace"
)

// mentions is what the task names in the workspace.
type mentions struct {
	files []string
	names []string
	// subjects are the names whose uses may have to change with their definitions.
	subjects []string
	uses     []index.Match
}

// survey updates the index, and notes the files and what the task names among them.
func (r *run) survey(ctx context.Context) error {
	return r.withIndex(ctx, func(x *index.Index) error {
		r.paths = x.Paths()
		for _, path := range r.paths {
			if r.wording.NamesFile(path) {
				r.mentions.files = append(r.mentions.files, path)
			}
		}
		for _, name := range r.wording.CodeNames() {
			symbols, err := x.Symbols(index.Filter{Name: name, Exact: true})
			if err != nil {
				return err
			}
			if slices.ContainsFunc(symbols, isCode) {
				r.mentions.names = append(r.mentions.names, name)
			}
		}
		return nil
	})
}

func (r *run) listFiles(ctx context.Context) error {
	entries, err := r.ws.Walk(ctx)
	r.paths = make([]string, len(entries))
	for i, entry := range entries {
		r.paths[i] = entry.Path
	}
	return err
}

// gather writes the brief: the task, its failures, and the best code that fits.
func (r *run) gather(ctx context.Context) error {
	r.emit(event.Stage{Name: event.Retrieve})
	failures := r.goal.Targets().Failures
	r.brief = prompt.Brief{
		Task: r.Text, Guidance: r.guidance(), Failures: repair.Explain(failures, r.failureBudget()),
		Limit: min(r.planner.promptLimit(), r.coder.promptLimit()),
	}
	query := failureQuery(r.Text, failures)
	for _, line := range r.covered {
		query.Suspects = append(query.Suspects, retrieval.Line(line))
	}
	return r.withIndex(ctx, func(x *index.Index) (err error) {
		if r.hits, err = retrieval.Search(ctx, x, r.ws, query); err != nil {
			return err
		}
		if err := r.findSubjects(ctx, x); err != nil {
			return err
		}
		return r.pack(ctx, x)
	})
}

// pack fills the brief from the hits.
func (r *run) pack(ctx context.Context, x *index.Index) (err error) {
	const questionRoom = 400
	// The draft reads first, so that a file saved from now on is seen as changed.
	r.clean = coder.NewDraft(r.ws, r.paths)
	r.brief.Snippets, r.brief.Files = nil, r.filesToList()
	for _, path := range r.likelyFiles() {
		_, _ = r.clean.Text(path) // a step that needs the file says why it cannot be read
	}
	budget := max(0, min(r.codeBudget(), r.brief.Limit*3/4-r.brief.Tokens("")-questionRoom))
	if r.brief.Snippets, err = retrieval.Pack(ctx, x, r.ws, r.hits, budget, r.mentions.uses...); err != nil {
		return err
	}
	r.emit(event.Retrieved{Snippets: r.brief.Snippets, Budget: budget})
	return nil
}

// searchMore puts the code for the planner's own query first in the brief.
func (r *run) searchMore(ctx context.Context, query string) (prompt.Brief, error) {
	const few = 5
	r.note("the planner searches for: " + query)
	err := r.withIndex(ctx, func(x *index.Index) error {
		hits, err := retrieval.Search(ctx, x, r.ws, retrieval.Query{Text: query, Limit: few})
		if err != nil {
			return err
		}
		r.hits = append(hits, r.hits...)
		return r.pack(ctx, x)
	})
	return r.brief, err
}

func failureQuery(text string, failures []validate.Failure) retrieval.Query {
	const mostFailures, mostHits = 5, 30
	query := retrieval.Query{Text: text, Limit: mostHits}
	for i, f := range failures[:min(mostFailures, len(failures))] {
		query.Text += "\n" + cmp.Or(f.Detail, f.Message)
		if f.Test != "" {
			query.Tests = append(query.Tests, f.Test)
		}
		if i > 0 && f.Test != "" {
			continue // one stack has an innermost frame; several run together do not
		}
		for _, place := range placesOf(f) {
			query.Frames = append(query.Frames, retrieval.Line{Path: place.Path, Line: place.Line})
		}
	}
	return query
}

// placesOf lists where a failure happened, innermost last.
func placesOf(f validate.Failure) []validate.Location {
	if len(f.Frames) == 0 && f.Path != "" {
		return []validate.Location{{Path: f.Path, Line: f.Line}}
	}
	return f.Frames
}

// likelyFiles lists the files that a plan is likeliest to change, best first.
func (r *run) likelyFiles() []string {
	paths := slices.Clone(r.mentions.files)
	for _, use := range r.mentions.uses {
		paths = append(paths, use.Path)
	}
	for i, hit := range r.hits {
		if paths = append(paths, hit.Path); i == 0 {
			paths = append(paths, retrieval.TestFiles(r.hits)...)
		}
	}
	return paths
}

// filesToList names the files that a plan may need and the code does not show:
// all of a small project, else those that the task and the ranking point to.
func (r *run) filesToList() []string {
	if r.onlyMendsTests() {
		return nil
	}
	candidates := r.likelyFiles()
	const smallProject = 40
	if len(r.paths) <= smallProject || r.wording.IsQuestion() && r.wording.Says("files") {
		candidates = append(candidates, r.paths...)
	}
	var files []string
	budget := r.codeBudget() / 4
	for _, path := range candidates {
		if slices.Contains(files, path) || strings.HasPrefix(path, ".") && !r.wording.NamesFile(path) {
			continue
		}
		if budget -= tokens.Count(path) + 1; budget < 0 {
			break
		}
		files = append(files, path)
	}
	return files
}

// guidance is the project's AGENTS.md, within what the model reads quickly.
func (r *run) guidance() string {
	file, err := r.ws.Read("AGENTS.md")
	if err != nil {
		return ""
	}
	return tokens.Clip(strings.TrimSpace(file.Text), min(r.coder.promptLimit()/8, max(400, r.codeBudget()/2)))
}

func (r *run) codeBudget() int {
	if r.willProofread() {
		const glance = 600 // tokens: the time is better spent on the suspects
		return cmp.Or(r.settings.ContextTokens, glance)
	}
	return cmp.Or(r.settings.ContextTokens, min(r.planner.codeBudget(), r.coder.codeBudget()))
}

func (r *run) failureBudget() int {
	const least = 300
	return min(max(least, r.codeBudget()/4), r.coder.promptLimit()/6)
}

// onlyMendsTests reports whether the task asks for nothing more than that
// some tests, which run and fail, should pass.
func (r *run) onlyMendsTests() bool {
	targets := r.goal.Targets()
	reachesCode := len(r.covered) > 0
	for _, f := range targets.Failures {
		if f.Test == "" {
			return false
		}
		reachesCode = reachesCode || slices.ContainsFunc(f.Frames, func(frame validate.Location) bool { return !workspace.IsTest(frame.Path) })
	}
	return targets.Kind == validate.Test && reachesCode && !r.wording.Builds() && !r.wording.Reshapes() && !r.wording.EditsChecks()
}

// isFrugal reports whether the run is a small repair by a small model.
func (r *run) isFrugal() bool { return r.coder.isSmall() && r.onlyMendsTests() }

// willProofread reports whether a first attempt that fails is followed by proofreading.
func (r *run) willProofread() bool {
	return r.isFrugal() && r.coder.Info().Odds && r.settings.MaxRepairAttempts > 0
}
