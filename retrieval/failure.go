package retrieval

import (
	"slices"
	"strings"

	"darn/index"
	"darn/index/terms"
	"darn/workspace"
)

// readFailure adds a failing run's places to the evidence, and the text of its
// tests to the query.
func (s *search) readFailure(ws *workspace.Workspace) error {
	const mostTests = 3
	top := 0.0
	for _, suspect := range s.Suspects {
		top = max(top, suspect.Score)
	}
	s.suspects = map[string][]Line{}
	for _, suspect := range s.Suspects {
		if file, ok := s.numberOf(suspect.Path); ok {
			suspect.Score = ratio(suspect.Score, top)
			s.suspects[suspect.Path] = append(s.suspects[suspect.Path], suspect)
			s.evidence[file].suspicion = max(s.evidence[file].suspicion, suspect.Score)
		}
	}
	var stack []frame
	for _, f := range slices.Backward(s.Frames) {
		if file, ok := s.numberOf(f.Path); ok {
			stack = append(stack, frame{file, mark{f.Line, 1}})
		}
	}
	s.markStack(stack)

	source := newSources(ws)
	for _, name := range s.Tests[:min(len(s.Tests), mostTests)] {
		s.add(name, inProse, 1)
		test, err := s.findTest(name)
		if err != nil {
			return err
		}
		if test.Name != "" && !slices.ContainsFunc(s.failing, func(h Hit) bool { return h.Path == test.Path && h.Symbol == test.Symbol }) {
			s.failing = append(s.failing, Hit{Path: test.Path, Symbol: test.Symbol, from: s})
			s.add(source.text(test.Path, test.StartLine, test.EndLine), inCode, 1)
		}
	}
	if len(s.Frames)+len(s.Suspects)+len(s.Tests) > 0 {
		s.brevity, s.onlyName, s.wantsTests, s.wantsProse = 0, "", false, false
	}
	return nil
}

// findTest looks for a test's definition under the names that runners print,
// such as tests/a.py::TestB::test_c[1], TestB/case, a.B#c and "suite > does c".
func (s *search) findTest(name string) (best index.Symbol, err error) {
	bare, _, _ := strings.Cut(name, "[")
	parts := terms.Words(bare)
	tries := slices.Clone(parts)
	for at := len(name) - 1; at >= 0; at-- { // a title in words ends the name
		if at == 0 || name[at-1] == ' ' {
			tries = append(tries, name[at:])
		}
	}
	most := 0
	for _, try := range slices.Backward(tries) {
		symbols, err := s.x.Symbols(index.Filter{Name: try, Exact: true})
		if err != nil {
			return best, err
		}
		for _, symbol := range symbols {
			if fit := s.testFit(symbol, name, parts); fit > most {
				best, most = symbol, fit
			}
		}
	}
	return best, nil
}

// testFit says how well a symbol fits a test's name; zero is not at all.
func (s *search) testFit(symbol index.Symbol, name string, parts []string) int {
	inTest := workspace.IsTest(symbol.Path) || isInlineTest(symbol.Symbol)
	if !inTest || symbol.Kind != "test" && !isFunction(symbol.Symbol) {
		return 0
	}
	file, _ := s.numberOf(symbol.Path)
	fit := 1
	for _, holds := range []bool{
		strings.HasSuffix(name, symbol.Name),
		strings.Contains(name, symbol.Path),
		slices.Contains(parts, stemOf(symbol.Path)),
		symbol.Parent != "" && strings.Contains(name, symbol.Parent),
		s.evidence[file].inStack > 0,
	} {
		if holds {
			fit++
		}
	}
	return fit
}

func (h Hit) hasCoverage() bool { return h.from != nil && len(h.from.suspects) > 0 }

func (s *search) markFailure(c *candidate) {
	for _, suspect := range s.suspects[c.Path] {
		d := c.definitionAt(suspect.Line)
		d.coverage = max(d.coverage, suspect.Score)
	}
	depth := 0.0
	for _, f := range slices.Backward(s.Frames) {
		if depth++; f.Path == c.Path {
			d := c.definitionAt(f.Line)
			d.frame = max(d.frame, 1/depth)
		}
	}
}
