package main

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// choice is one list of candidates, of which some are right.
type choice struct {
	Brevity float64
	Weight  float64
	Values  [][]float64 // by candidate, then by signal
	Right   []bool
}

// model holds each signal's weight for a long query, and then what a short query adds to each.
type model []float64

// The penalties on squared weights. The second keeps a signal that short
// queries seldom show, such as a stack frame, near its weight for long ones.
const longPenalty, shortPenalty = 0.3, 1.0

// fit finds the model under which a softmax over each list puts most on the
// right candidates. The loss is convex, so Newton's method needs a few steps.
func fit(choices []choice, signals int) (model, error) {
	const steps, settled = 30, 1e-3
	choices = slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return !slices.Contains(c.Right, true) })
	if len(choices) == 0 {
		return nil, errors.New("no row has a right answer among its candidates; check the rows' paths and lines")
	}
	m := make(model, 2*signals)
	loss := m.loss(choices)
	for range steps {
		gradient, curvature := m.derivatives(choices)
		var step mat.VecDense
		if err := step.SolveVec(curvature, gradient); err != nil {
			return nil, err
		}
		before := loss
		for size := 1.0; size > settled; size /= 2 {
			next := model(floats.AddScaledTo(make([]float64, len(m)), m, -size, step.RawVector().Data))
			if l := next.loss(choices); l < loss {
				m, loss = next, l
				break
			}
		}
		if before-loss < settled {
			break
		}
	}
	return m, nil
}

func (m model) scores(c choice) []float64 {
	weights := floats.AddScaledTo(make([]float64, len(m)/2), m[:len(m)/2], c.Brevity, m[len(m)/2:])
	scores := make([]float64, len(c.Values))
	for i, values := range c.Values {
		scores[i] = floats.Dot(weights, values)
	}
	return scores
}

func (m model) loss(choices []choice) (loss float64) {
	for i, weight := range m {
		loss += m.penalty(i) * weight * weight / 2
	}
	for _, c := range choices {
		scores := m.scores(c)
		loss += c.Weight * (floats.LogSumExp(scores) - floats.Dot(c.target(), scores))
	}
	return loss
}

func (m model) derivatives(choices []choice) (gradient *mat.VecDense, curvature *mat.Dense) {
	n := len(m) / 2
	gradient, curvature = mat.NewVecDense(2*n, nil), mat.NewDense(2*n, 2*n, nil)
	for i, weight := range m {
		gradient.SetVec(i, m.penalty(i)*weight)
		curvature.Set(i, i, m.penalty(i))
	}
	for _, c := range choices {
		slope, spread := m.moments(c)
		parts := [2]float64{1, c.Brevity}
		for i := range m {
			scale := c.Weight * parts[i/n]
			gradient.SetVec(i, gradient.AtVec(i)+scale*slope[i%n])
			for half, part := range parts {
				floats.AddScaled(curvature.RawRowView(i)[half*n:][:n], scale*part, spread[i%n])
			}
		}
	}
	return gradient, curvature
}

// moments gives the signals' mean under the softmax less that of the right
// candidates, and their covariance.
func (m model) moments(c choice) (slope []float64, spread [][]float64) {
	const negligible = 1e-5
	n := len(m) / 2
	scores, target := m.scores(c), c.target()
	total := floats.LogSumExp(scores)
	mean, right := make([]float64, n), make([]float64, n)
	for i, values := range c.Values {
		floats.AddScaled(mean, math.Exp(scores[i]-total), values)
		floats.AddScaled(right, target[i], values)
	}
	spread = slices.Collect(slices.Chunk(make([]float64, n*n), n))
	centred := make([]float64, n)
	for i, values := range c.Values {
		if p := math.Exp(scores[i] - total); p > negligible {
			for row, value := range floats.SubTo(centred, values, mean) {
				floats.AddScaled(spread[row], p*value, centred)
			}
		}
	}
	return floats.SubTo(right, mean, right), spread
}

func (m model) penalty(i int) float64 {
	if i < len(m)/2 {
		return longPenalty
	}
	return shortPenalty
}

// target shares one out among the right candidates.
func (c choice) target() []float64 {
	target := make([]float64, len(c.Right))
	for i, right := range c.Right {
		if right {
			target[i] = 1
		}
	}
	floats.Scale(1/floats.Sum(target), target)
	return target
}

// table names the weights, as retrieval.Weights holds them.
func (m model) table(names []string) map[string][2]float64 {
	round := func(x float64) float64 { return math.Round(x*100)/100 + 0 }
	table := map[string][2]float64{}
	for i, name := range names {
		table[name] = [2]float64{round(m[i]), round(m[i] + m[len(names)+i])}
	}
	return table
}
