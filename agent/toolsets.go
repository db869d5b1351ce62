package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"darn/internal/tool"
	"darn/internal/tool/data"
)

// DefaultTools stands for "core" and the MCP servers in the user's config, in ChatOptions.Tools.
const DefaultTools = "default"

// builtInSets are the tool sets that can be switched on by name. Listing one costs nothing until then.
func (s *Session) builtInSets() []tool.Set {
	return []tool.Set{
		tool.Core(),
		data.Set(s.settings.CommandTimeout),
		tool.Python(s.settings.CommandTimeout),
		tool.Calculator(),
		tool.Browser(s.settings.Chromium),
	}
}

// Tool is something that a model may call in a Chat. It has a Name and a
// Description, and its method Confirmed returns the same tool, changed to ask
// the user before each call and to make what it writes undoable.
type Tool = tool.Tool

// NewTool makes a tool whose arguments are the fields of the struct A. A field
// is required unless its json tag has omitempty; a tag jsonschema:"..." describes
// it. The result, or else the error, goes to the model.
func NewTool[A any](name, description string, run func(ctx context.Context, arguments A) (string, error)) Tool {
	return tool.New(name, description, func(ctx context.Context, _ tool.Env, arguments A) (string, error) { return run(ctx, arguments) })
}

// toolsNamed opens the named sets, and picks the named tools. Of two tools with
// one name the later wins.
func (s *Session) toolsNamed(ctx context.Context, names []string, extra []Tool) (tools []Tool, err error) {
	if names == nil {
		names = []string{DefaultTools}
	}
	sets, defaults := s.builtInSets(), []string{tool.Core().Name}
	for _, server := range s.settings.ToolServers {
		if slices.ContainsFunc(sets, func(set tool.Set) bool { return set.Name == server.Name }) {
			server.Name = "mcp-" + server.Name
		}
		sets, defaults = append(sets, tool.MCP(server, s.ws.Root(), s.settings.CommandTimeout)), append(defaults, server.Name)
	}
	if at := slices.Index(names, DefaultTools); at >= 0 {
		names = slices.Concat(names[:at], defaults, names[at+1:])
	}
	if _, err := s.open(ctx, sets[0]); err != nil {
		return nil, err
	}
	for _, name := range names {
		at := slices.IndexFunc(sets, func(set tool.Set) bool { return set.Name == name })
		if at < 0 {
			single, found := s.openedTool(sets, name)
			if !found {
				return nil, fmt.Errorf("%w: there is no tool or tool set %q; the sets are %s", ErrSetup, name, setNames(sets))
			}
			tools = append(tools, single)
			continue
		}
		kit, err := s.open(ctx, sets[at])
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && slices.Contains(defaults, name):
			s.note(fmt.Sprintf("going on without the tools of %s: %s", name, s.ws.Secrets().Mask(err.Error())))
		case err != nil:
			return nil, fmt.Errorf("%w: the tools of %s: %w", ErrSetup, name, err)
		}
		tools = append(tools, kit.Tools...)
	}
	var distinct []Tool
	for _, t := range append(tools, extra...) {
		distinct = append(slices.DeleteFunc(distinct, func(other Tool) bool { return other.Name == t.Name }), t)
	}
	return distinct, nil
}

// open opens a set once. The set lives as long as the session, but ctx can end a slow start.
func (s *Session) open(ctx context.Context, set tool.Set) (tool.Kit, error) {
	if kit, ok := s.kits[set.Name]; ok {
		return kit, nil
	}
	life, end := context.WithCancel(s.life)
	defer context.AfterFunc(ctx, end)()
	kit, err := set.Open(life)
	if err == nil {
		s.kits[set.Name] = kit
	}
	return kit, err
}

func (s *Session) openedTool(sets []tool.Set, name string) (Tool, bool) {
	for _, set := range sets {
		for _, t := range s.kits[set.Name].Tools {
			if t.Name == name {
				return t, true
			}
		}
	}
	return Tool{}, false
}

func setNames(sets []tool.Set) string {
	var names []string
	for _, set := range sets {
		names = append(names, set.Name)
	}
	return strings.Join(names, ", ")
}

func namesOf(tools []Tool) (names []string) {
	for _, t := range tools {
		names = append(names, t.Name)
	}
	return names
}
