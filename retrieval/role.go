package retrieval

import (
	"path"
	"strings"

	"darn/index"
	"darn/index/syntax"
	"darn/workspace"
)

// role is what a file is for, going by its path.
type role struct {
	test     bool
	sample   bool // documentation, examples and benchmarks
	borrowed bool // generated, built or vendored
	notCode  bool
}

func roleOf(f index.File) role {
	language := syntax.Language(f.Path)
	r := role{
		test:     workspace.IsTest(f.Path),
		borrowed: f.Generated,
		notCode:  language == "" || language == "markdown",
	}
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(f.Path)), "/") {
		switch strings.Trim(folder, "_") {
		case "doc", "docs", "documentation", "example", "examples", "sample", "samples", "demo", "demos", "tutorial", "tutorials",
			"bench", "benches", "benchmark", "benchmarks", "stories", "website", "fixtures":
			r.sample = true
		case "vendor", "vendored", "third_party", "thirdparty", "third-party", "node_modules", "extern", "external", "externals",
			"deps", "dist", "generated":
			r.borrowed = true
		}
	}
	return r
}

func isFunction(s syntax.Symbol) bool {
	return s.Kind == "function" || s.Kind == "method" || s.Kind == "component" || s.Kind == "property"
}

func isValue(s syntax.Symbol) bool { return s.Kind == "constant" || s.Kind == "variable" }

// isInlineTest reports a test that may stand beside the code it tests, as in Rust.
func isInlineTest(s syntax.Symbol) bool {
	return s.Kind == "test" || s.Parent == "tests" || s.Parent == "test" || s.Kind == "module" && s.Name == "tests"
}

// discount is the part of its rough score that a file keeps.
func (s *search) discount(r role) float64 {
	if r == (role{}) || r.test && s.wantsTests || (r.notCode || r.sample) && s.wantsProse {
		return 1
	}
	return 0.5
}
