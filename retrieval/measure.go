package retrieval

import (
	"context"

	"darn/index"
	"darn/index/syntax"
	"darn/workspace"
)

// Measurement is all that a ranking is made from, for training.
type Measurement struct {
	// Brevity is how much the weights for short queries count, from 0 to 1.
	Brevity float64
	Files   []MeasuredFile
}

// MeasuredFile is a candidate, with values in the order of SignalNames.
type MeasuredFile struct {
	Path        string
	Values      []float64
	Definitions []MeasuredDefinition
}

// MeasuredDefinition is a candidate within a file.
type MeasuredDefinition struct {
	syntax.Symbol
	Function bool
	Values   []float64
}

// Measure does what Search does up to the point where weights come in.
func Measure(ctx context.Context, x *index.Index, ws *workspace.Workspace, q Query) (Measurement, error) {
	s, err := examine(ctx, x, ws, q)
	if err != nil {
		return Measurement{}, err
	}
	m := Measurement{Brevity: s.brevity}
	for _, c := range s.candidates {
		file := MeasuredFile{Path: c.Path, Values: c.values}
		for _, d := range c.definitions {
			file.Definitions = append(file.Definitions, MeasuredDefinition{d.Symbol, isFunction(d.Symbol), d.values})
		}
		m.Files = append(m.Files, file)
	}
	return m, nil
}

// SignalNames lists the signals that have learned weights.
func SignalNames() (files, definitions []string) {
	for _, signal := range fileSignals {
		files = append(files, signal.name)
	}
	for _, signal := range definitionSignals {
		definitions = append(definitions, signal.name)
	}
	return files, definitions
}
