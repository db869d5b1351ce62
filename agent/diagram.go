package agent

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

//go:embed diagram.mmd
var pipelineDiagram string

// Diagram draws the pipeline, the chat's workers and their tools as a Mermaid flowchart.
func (c *Chat) Diagram() string {
	var out strings.Builder
	out.WriteString(pipelineDiagram)
	draw := func(id, name, model string, tools []string) {
		fmt.Fprintf(&out, "  %s[%s]\n", id, mermaidLabel(name, model))
		if len(tools) > 0 {
			fmt.Fprintf(&out, "  %[1]s --- %[1]s_tools[[%s]]\n", id, mermaidLabel(tools...))
		}
	}
	name, own := "chat", namesOf(c.tools)
	for _, m := range c.team {
		name, own = "supervisor", slices.DeleteFunc(own, func(tool string) bool { return tool == m.Name })
	}
	draw("chat", name, c.Model, own)
	for i, m := range c.team {
		id := fmt.Sprintf("worker%d", i+1)
		draw(id, m.Name, cmp.Or(m.Model, c.Model), namesOf(m.tools))
		fmt.Fprintf(&out, "  chat <--> %s\n", id)
	}
	return out.String()
}

// mermaidLabel quotes lines so that none of them is read as Mermaid, Markdown or HTML.
func mermaidLabel(lines ...string) string {
	var escaped []string
	for _, line := range lines {
		var text strings.Builder
		for _, r := range line {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" _-./:", r) {
				text.WriteRune(r)
			} else {
				fmt.Fprintf(&text, "#%d;", r)
			}
		}
		if line != "" {
			escaped = append(escaped, text.String())
		}
	}
	return `"` + strings.Join(escaped, "<br>") + `"`
}
