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
	stub     bool // types without code
}

func roleOf(f index.File) role {
	language := syntax.Language(f.Path)
	r := role{
		test:     workspace.IsTest(f.Path),
		borrowed: f.Generated,
		notCode:  language == "" || language == "markdown",
		stub:     strings.HasSuffix(f.Path, ".d.ts") || strings.HasSuffix(f.Path, ".pyi"),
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

// discount is the part of its rough score that a file keeps.
func (r role) discount() float64 {
	if r == (role{}) {
		return 1
	}
	return 0.5
}
