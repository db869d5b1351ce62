package config

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Worker is a conversation that a supervisor can hand a sub-task to. Only the
// user's own config file can add one.
type Worker struct {
	Name        string
	Description string // tells the supervisor what to hand over
	Model       string
	System      string
	Tools       []string // nil if not given
}

// ReadWorkers reads a mapping of names to workers, in the order written. Its
// errors quote no value, since the file also holds keys.
func ReadWorkers(node yaml.Node) (workers []Worker, err error) {
	const shape = "write each as `NAME: {description: TEXT, system: TEXT, model: NAME, tools: [...]}`"
	if node.Kind != yaml.MappingNode && node.Tag != "!!null" {
		return nil, fmt.Errorf("line %d: %s", node.Line, shape)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		worker, line := Worker{Name: WorkerName(pair[0].Value)}, pair[0].Line
		// The name becomes a tool's, and this is what every server accepts there.
		if worker.Name == "" || len(worker.Name) > 64 || strings.Trim(worker.Name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
			return nil, fmt.Errorf("line %d: make the name of at most 64 ASCII letters, digits and underscores", line)
		}
		var given map[string]yaml.Node
		if pair[1].Decode(&given) != nil {
			return nil, fmt.Errorf("line %d: %s", line, shape)
		}
		fields := map[string]any{"description": &worker.Description, "model": &worker.Model, "system": &worker.System, "tools": &worker.Tools}
		for name, value := range given {
			if name == "tools" && value.Kind == yaml.ScalarNode {
				worker.Tools = strings.Fields(strings.ReplaceAll(value.Value, ",", " "))
			} else if field := fields[name]; field == nil || value.Decode(field) != nil {
				return nil, fmt.Errorf("line %d: cannot use %q; %s", value.Line, name, shape)
			}
		}
		workers = append(workers, worker)
	}
	return workers, nil
}

// WorkerName is the one spelling of "Data analyst", "data-analyst" and "data_analyst".
func WorkerName(name string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
}
