package agent

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"darn/internal/llm"
	"darn/internal/tool"
)

//go:embed chat_tools.txt
var textToolInstructions string

// answerAction is how a schema-constrained reply says something to the user.
const answerAction = "answer"

// constrained is a request for a server that takes no tools: the prompt lists
// them, and a schema admits one call or an answer. Some servers sort a schema's
// properties, and "action" sorts before "arguments" where "name" would not.
func constrained(system string, tools []Tool, history []llm.Message) llm.Request {
	system += "\n\n" + textToolInstructions
	var choices, examples []string
	for _, t := range append(tools[:len(tools):len(tools)], answerTool()) {
		system += fmt.Sprintf("- %s(%s): %s\n", t.Name, tool.Signature(t.Schema), t.Description)
		if t.Example != "" {
			examples = append(examples, t.Example)
		}
		choices = append(choices, actionSchema(t))
	}
	if len(examples) > 0 {
		system += "\nExamples:\n" + strings.Join(examples, "\n")
	}
	request := llm.Request{
		Messages: []llm.Message{{Role: "system", Content: system}},
		Schema:   json.RawMessage(`{"anyOf":[` + strings.Join(choices, ",") + `]}`),
	}
	for _, m := range history {
		plain := llm.Message{Role: m.Role, Content: m.Content}
		switch m.Role {
		case "tool":
			plain = llm.Message{Role: "user", Content: fmt.Sprintf("Result of %s:\n%s", m.ToolName, m.Content)}
		case "assistant":
			plain.Content = asActions(m)
		}
		// Some templates insist that the roles alternate.
		if last := &request.Messages[len(request.Messages)-1]; last.Role == plain.Role {
			last.Content += "\n\n" + plain.Content
		} else {
			request.Messages = append(request.Messages, plain)
		}
	}
	return request
}

func answerTool() Tool {
	return Tool{
		Name: answerAction, Description: "Reply to the user, once you have what you need.",
		Schema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`),
	}
}

func actionSchema(t Tool) string {
	if strings.Contains(string(t.Schema), `"$ref"`) { // nested here, it would point at the wrong root
		t.Schema = json.RawMessage(`{"type":"object"}`)
	}
	return fmt.Sprintf(`{"type":"object","properties":{"action":{"enum":[%q]},"arguments":%s},"required":["action","arguments"]}`, t.Name, t.Schema)
}

func asActions(m llm.Message) string {
	if len(m.Calls) == 0 {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(m.Content) // a string always encodes
		return fmt.Sprintf(`{"action": %q, "arguments": {"text": %s}}`, answerAction, strings.TrimSpace(text.String()))
	}
	var lines []string
	for _, call := range m.Calls {
		lines = append(lines, fmt.Sprintf(`{"action": %q, "arguments": %s}`, call.Name, call.Arguments))
	}
	return strings.Join(lines, "\n")
}
