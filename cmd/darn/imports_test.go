package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists packages from the bottom up. One may import only those before
// it, and its own sub-packages.
var layers = strings.Fields(`internal/tokens internal/intent workspace internal/config internal/proc internal/llm
	index/syntax index/terms index retrieval validate internal/setup internal/prompt planner coder repair
	agent/event report internal/tool agent internal/ui internal/server cmd/darn bench examples`)

func TestImportsRunOneWay(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "darn/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layerOf := func(pkg string) int {
		return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(pkg+"/", "darn/"+layer+"/") })
	}
	for line := range strings.Lines(string(out)) {
		packages := strings.Fields(line)
		if layerOf(packages[0]) < 0 {
			t.Errorf("%s has no layer", packages[0])
		}
		for _, imported := range packages[1:] {
			if layerOf(imported) > layerOf(packages[0]) {
				t.Errorf("%s imports %s, which lies above it", packages[0], imported)
			}
		}
	}
}
