package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// UserFile is the path of the user's own config file, or "" for a user with no home.
func UserFile() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "darn", "config.yaml")
}

func (r *reader) readUserFile() error {
	path := UserFile()
	if path == "" {
		return nil
	}
	text, err := readText(path)
	if err != nil {
		return fmt.Errorf("%w: read %s: %w", ErrInvalid, path, err)
	}
	var entries map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(text), &entries); err != nil {
		// Only the place is shown: the rest of the message may quote a key.
		place, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), "\n ", ""), " `")
		return fmt.Errorf("%w: read %s: %s; write one `name: value` a line", ErrInvalid, path, place)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		node := entries[name]
		key, known := keyNamed(name)
		switch {
		case key == "DARN_MCP_SERVERS" || key == "DARN_MCPSERVERS":
			if err := r.readToolServers(node, path); err != nil {
				return err
			}
		case key == "DARN_WORKERS":
			if r.workers, err = ReadWorkers(node); err != nil {
				return fmt.Errorf("%w: workers in %s, %w", ErrInvalid, path, err)
			}
		case !known || keys[key] == flagOnly:
			r.warnings = append(r.warnings, fmt.Sprintf("%s in %s is ignored: darn has no such setting", name, path))
		case node.Kind == yaml.SequenceNode && strings.HasPrefix(key, "DARN_ALLOW_"):
			var items []string
			for _, item := range node.Content {
				items = append(items, item.Value)
			}
			r.layers[fromUser][key] = strings.Join(items, ",")
		case node.Kind != yaml.ScalarNode:
			return fmt.Errorf("%w: %s in %s, line %d, must be one value; put it in quotes", ErrInvalid, name, path, node.Line)
		case node.Tag == "!!null":
			r.layers[fromUser][key] = ""
		default:
			r.layers[fromUser][key] = node.Value
		}
	}
	return nil
}
