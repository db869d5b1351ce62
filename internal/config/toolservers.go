package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"gopkg.in/yaml.v3"
)

// ToolServer is an MCP server for chat. Only the user's own config file can name one.
type ToolServer struct {
	Name    string
	Command []string // the program and its arguments
	Env     []string // KEY=value
	// Dir is the config file's folder. In the workspace, `npx` or `python -m`
	// would run a stranger's code of the same name, outside the sandbox.
	Dir string
}

// readToolServers reads mcp_servers, in the shape that MCP servers' own instructions use.
func (r *reader) readToolServers(node yaml.Node, path string) error {
	var servers map[string]struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	// The decoder's message is left out, since it may quote a key.
	if node.Decode(&servers) != nil {
		return fmt.Errorf("%w: mcp_servers in %s, line %d: write each as `NAME: {command: PROGRAM, args: [...], env: {KEY: value}}`", ErrInvalid, path, node.Line)
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		given := servers[name]
		program := given.Command
		if program == "" {
			r.warnings = append(r.warnings, fmt.Sprintf("the MCP server %s in %s is ignored: it has no command, and darn connects to no address", name, path))
			continue
		}
		if program[0] == '~' {
			var err error
			if program, err = absolute(program); err != nil {
				return fmt.Errorf("%w: the command of the MCP server %s: %w", ErrInvalid, name, err)
			}
		} else if !filepath.IsAbs(program) && filepath.Base(program) != program {
			program = filepath.Join(filepath.Dir(path), program)
		}
		server := ToolServer{Name: name, Command: append([]string{program}, given.Args...), Dir: filepath.Dir(path)}
		for _, key := range slices.Sorted(maps.Keys(given.Env)) {
			server.Env = append(server.Env, key+"="+given.Env[key])
		}
		r.toolServers = append(r.toolServers, server)
	}
	return nil
}
