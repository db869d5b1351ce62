package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"darn/index"
	"darn/retrieval"
	"darn/workspace"
)

// row is a query and its answer.
type row struct {
	Mirror, Commit string
	Query          string
	Root           string              // the folder to search, if not all
	Files          []string            // that the answer is in
	Secondary      []string            // that are right too
	Lines          map[string][][2]int // that the fix changed, by file
	set            string
}

// example is a row as the ranker sees it.
type example struct {
	row
	fold        int
	paths       []string // of the candidates
	files       choice
	definitions []choice // one for each right file that was found
	packed      *packing // for a row with one file and its lines
}

func readRows(sets []string) (rows []row, err error) {
	for _, set := range sets {
		data, err := os.ReadFile(set)
		if err != nil {
			return nil, err
		}
		for n, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
			r := row{set: strings.TrimSuffix(filepath.Base(set), filepath.Ext(set))}
			if err := json.Unmarshal([]byte(line), &r); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", set, n+1, err)
			}
			if r.Mirror == "" || r.Commit == "" || r.Query == "" || len(r.Files) == 0 {
				return nil, fmt.Errorf("%s:%d: a row needs mirror, commit, query and files", set, n+1)
			}
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// collect measures every row. A report's title is an example too, of a task told in a few words.
func collect(ctx context.Context, rows []row, mirrors string) (examples []*example, err error) {
	const titleWeight = 0.3
	byMirror := map[string][]row{}
	for _, r := range rows {
		byMirror[r.Mirror] = append(byMirror[r.Mirror], r)
	}
	for _, mirror := range slices.Sorted(maps.Keys(byMirror)) {
		weight := 3 * math.Pow(float64(len(byMirror[mirror])), -0.3) // so that no repository sets the tone
		err := visit(ctx, mirrors, byMirror[mirror], func(r row, x *index.Index, ws *workspace.Workspace) error {
			e, err := measure(ctx, x, ws, r, weight)
			if err == nil && len(r.Files) == 1 && len(r.Lines[r.Files[0]]) > 0 {
				e.packed, err = pack(ctx, x, ws, r)
			}
			examples = append(examples, e)
			if title, _, long := strings.Cut(strings.TrimSpace(r.Query), "\n"); err == nil && long && len(strings.Fields(title)) >= 3 {
				r.Query, r.set = title, "titles"
				e, err = measure(ctx, x, ws, r, weight*titleWeight)
				examples = append(examples, e)
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", mirror, err)
		}
	}
	return examples, nil
}

func measure(ctx context.Context, x *index.Index, ws *workspace.Workspace, r row, weight float64) (*example, error) {
	m, err := retrieval.Measure(ctx, x, ws, retrieval.Query{Text: r.Query, Path: r.Root})
	e := &example{row: r, files: choice{Brevity: m.Brevity, Weight: weight}}
	for _, file := range m.Files {
		e.paths, e.files.Values = append(e.paths, file.Path), append(e.files.Values, file.Values)
		e.files.Right = append(e.files.Right, slices.Contains(r.Files, file.Path) || slices.Contains(r.Secondary, file.Path))
		if lines := r.Lines[file.Path]; len(lines) > 0 {
			c := choice{Brevity: m.Brevity, Weight: weight / float64(len(r.Files)), Right: changed(file.Definitions, lines)}
			for _, d := range file.Definitions {
				c.Values = append(c.Values, slices.Clone(d.Values)) // so that the other files' values can be freed
			}
			e.definitions = append(e.definitions, c)
		}
	}
	return e, err
}

// changed marks the innermost definition around each changed line. Where
// functions changed, only they count: the imports and fields follow from them.
func changed(definitions []retrieval.MeasuredDefinition, lines [][2]int) []bool {
	all, functions := make([]bool, len(definitions)), make([]bool, len(definitions))
	for _, span := range lines {
		for line := span[0]; line <= span[1]; line++ {
			inner := -1
			for i, d := range definitions {
				if d.DocLine <= line && line <= d.EndLine && (inner < 0 || d.DocLine >= definitions[inner].DocLine) {
					inner = i
				}
			}
			if inner >= 0 {
				all[inner], functions[inner] = true, definitions[inner].Function
			}
		}
	}
	if slices.Contains(functions, true) {
		return functions
	}
	return all
}
