package retrieval

import "slices"

// The weights of the signals that the training sets have no examples of, or
// that must hold whatever the sets say. They are reasoned, not learned. Learned
// scores differ by up to about ten points among a query's likelier candidates.
const (
	coverageWeight  = 40.0 // for the best line; so text decides only among lines that score nearly alike
	namedFactor     = 0.3  // of the coverage score, when the failure or its test names the definition
	frameWeight     = 8.0  // for the innermost frame; half for the next, and so on
	failingTestCost = 8.0  // the fault is rarely in the test that shows it
	onlyNameWeight  = 10.0 // the query is this definition's name and nothing else
	onlyPathWeight  = 5.0  // a short query names this file, or this very line
	borrowedCost    = 1.5  // generated and vendored code is not where a change belongs
)

func (s *search) ruleScore(d *definition) (score float64) {
	s.applyRules(d, func(_ string, points float64) { score += points })
	return score
}

func (s *search) applyRules(d *definition, add func(name string, points float64)) {
	add("coverage", coverageWeight*d.coverage)
	if d.frame > 0 || slices.ContainsFunc(d.mentioned, func(m mentioned) bool { return m.codeLike }) {
		add("named by the failure", namedFactor*coverageWeight*d.coverage)
	}
	if len(s.Tests) > 0 && (d.file.test || isInlineTest(d.Symbol)) {
		add("test", -failingTestCost)
	} else {
		add("failure's stack", frameWeight*max(d.frame, one(s.isTrace)*d.marked))
	}
	for _, m := range d.mentioned {
		// A constructor or a prototype shares its name with what is meant.
		if m.name == s.onlyName {
			add("exact name", onlyNameWeight*(1+one(m.qualified)/2-one(d.Name == d.Parent || d.Kind == "prototype")/2))
		}
	}
	if d.file.outright {
		add("path named", s.brevity*onlyPathWeight*(1+d.marked))
	}
	add("module named", s.brevity*onlyPathWeight*d.file.moduleNamed)
	add("generated or vendored", -borrowedCost*one(d.file.borrowed))
}
