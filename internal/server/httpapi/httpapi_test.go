package httpapi

import (
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"darn/agent/event"
)

// The tests in cmd/darn hold each operation to its description.
func TestRoutesAreThoseDescribed(t *testing.T) {
	var file struct{ Paths map[string]map[string]any }
	if err := yaml.Unmarshal(description, &file); err != nil {
		t.Fatal(err)
	}
	var described, served []string
	for path, methods := range file.Paths {
		delete(methods, "parameters")
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	for _, route := range new(api).routes() {
		served = append(served, route.pattern)
	}
	slices.Sort(described)
	if slices.Sort(served); !slices.Equal(described, served) {
		t.Errorf("described: %q\nserved: %q", described, served)
	}
}

func TestANoisyJobKeepsItsOutcome(t *testing.T) {
	j := &job{changed: make(chan struct{})}
	for range 3 * mostChatter >> 10 {
		j.record(event.Output{Line: strings.Repeat("x", 1<<10)})
	}
	j.record(event.Outcome{Status: event.Passed})
	last := string(slices.Concat(j.frames[len(j.frames)-2:]...))
	if j.size > mostChatter+4<<10 || !strings.Contains(last, "no more output") || !strings.Contains(last, "event: outcome") {
		t.Errorf("%d bytes, ending in %s", j.size, last)
	}
}
