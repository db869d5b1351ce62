package retrieval

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// Weights is the table that package train learns.
type Weights struct {
	// Files and Definitions give each signal's weight for a long query and for a short one.
	Files       map[string][2]float64 `json:"files"`
	Definitions map[string][2]float64 `json:"definitions"`
}

//go:embed weights.json
var weightsJSON []byte

var builtInWeights = sync.OnceValue(func() Weights {
	var w Weights
	if err := json.Unmarshal(weightsJSON, &w); err != nil {
		panic("the embedded weights: " + err.Error())
	}
	return w
})

// blend gives the weights for a query of some brevity, in the signals' order.
func (w Weights) blend(brevity float64) (files, definitions []float64) {
	mix := func(pair [2]float64) float64 { return (1-brevity)*pair[0] + brevity*pair[1] }
	for _, signal := range fileSignals {
		files = append(files, mix(w.Files[signal.name]))
	}
	for _, signal := range definitionSignals {
		definitions = append(definitions, mix(w.Definitions[signal.name]))
	}
	return files, definitions
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
