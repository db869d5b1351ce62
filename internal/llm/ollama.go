package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/template"
	"github.com/ollama/ollama/types/model"
	"golang.org/x/mod/semver"
)

// From this version on, Ollama is known to apply a schema whether or not the model thinks.
const onePassSchemas = "v0.40.0"

// From this version on, Ollama reports how likely each token was.
const firstWithOdds = "v0.12.11"

// ollama speaks Ollama's own API, through its own client.
type ollama struct {
	endpoint
	client  *api.Client
	version string
}

func newOllama(e endpoint) *ollama {
	return &ollama{endpoint: e, client: api.NewClient(&e.root, e.client)}
}

func (o *ollama) hasVersion(ctx context.Context) (bool, error) {
	var answer struct{ Version string }
	err := o.query(ctx, "api/version", nil, &answer)
	o.version = answer.Version
	return o.version != "", err
}

func (o *ollama) hasTags(ctx context.Context) (bool, error) {
	installed, err := o.list(ctx)
	return installed != nil, err
}

func (o *ollama) list(ctx context.Context) ([]Installed, error) {
	var answer api.ListResponse
	if err := o.query(ctx, "api/tags", nil, &answer); err != nil || answer.Models == nil {
		return nil, err
	}
	installed := []Installed{}
	for _, m := range answer.Models {
		name := cmp.Or(m.Name, m.Model)
		installed = append(installed, Installed{
			Name: name, Size: m.Size, Parameters: cmp.Or(billions(m.Details.ParameterSize), billions(name)),
			Cloud:     m.RemoteHost != "" || m.RemoteModel != "" || isCloudName(name),
			Embedding: containsAny(strings.ToLower(name+m.Details.Family), "embed", "bert"),
		})
	}
	return installed, nil
}

func (o *ollama) describe(ctx context.Context, name string, wanted int) (profile, error) {
	var shown api.ShowResponse
	if err := o.query(ctx, "api/show", api.ShowRequest{Model: name}, &shown); err != nil && !isAbsent(err) {
		return profile{}, err
	}
	can := func(c model.Capability) bool { return slices.Contains(shown.Capabilities, c) }
	switch {
	case shown.RemoteHost != "" || shown.RemoteModel != "":
		return profile{}, cloudError(name)
	case len(shown.Capabilities) > 0 && !can(model.CapabilityCompletion):
		return profile{}, errNoChat
	}
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	trained, _ := shown.ModelInfo[architecture+".context_length"].(float64)
	parameters, _ := shown.ModelInfo["general.parameter_count"].(float64)
	parser, renderer := cmp.Or(shown.Parser, directive(shown.Modelfile, "PARSER")), cmp.Or(shown.Renderer, directive(shown.Modelfile, "RENDERER"))

	p := profile{canThink: can(model.CapabilityThinking), ownStops: stopsOf(shown.Parameters)}
	p.Window, p.Parameters = min(wanted, int(trained)), parameters/1e9
	p.Tools = can(model.CapabilityTools) || len(shown.Capabilities) == 0
	p.Prefill = !p.canThink && (renderer == "qwen3-coder" || renderer == "" && continuesReply(shown.Template))
	p.Odds = p.Prefill && semver.Compare("v"+o.version, firstWithOdds) >= 0
	p.mustThink = p.canThink && (parser == "harmony" || strings.ReplaceAll(architecture, "-", "") == "gptoss")
	byTemplate := parser == "" && strings.Contains(shown.Template, ".Think")
	p.thinksForSchema = !byTemplate && parser != "gemma4" && semver.Compare("v"+o.version, onePassSchemas) < 0
	return p, nil
}

// directive returns the argument of a Modelfile's one-line instruction.
func directive(modelfile, name string) string {
	_, rest, _ := strings.Cut("\n"+modelfile, "\n"+name+" ")
	argument, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(argument)
}

// continuesReply reports whether a template leaves a trailing assistant message open.
func continuesReply(source string) bool {
	parsed, err := template.Parse(source)
	if err != nil || source == "" {
		return false
	}
	var rendered strings.Builder
	err = parsed.Execute(&rendered, template.Values{Messages: []api.Message{{Role: "user", Content: "question"}, {Role: "assistant", Content: "answer\n"}}})
	return err == nil && strings.HasSuffix(rendered.String(), "answer\n")
}

// request holds all that makes Ollama reload a model, so that it is the same every time.
func (o *ollama) request(p profile) *api.ChatRequest {
	return &api.ChatRequest{
		Model: p.Name, Messages: []api.Message{}, Truncate: new(false), Shift: new(false),
		Options: map[string]any{"num_ctx": p.Window},
	}
}

func (o *ollama) load(ctx context.Context, p profile) error {
	err := o.client.Chat(ctx, o.request(p), func(api.ChatResponse) error { return nil })
	return cmp.Or(err, ctx.Err())
}

func (o *ollama) chat(ctx context.Context, c call, out *stream) error {
	request, err := o.chatRequest(c)
	if err != nil {
		return fail(ErrUnusable, "encode the request for Ollama: %v", err)
	}
	return o.client.Chat(ctx, request, func(r api.ChatResponse) error {
		if r.RemoteHost != "" {
			return cloudError(c.profile.Name)
		}
		out.addOdds(r.Logprobs)
		callBytes := 0
		for _, made := range r.Message.ToolCalls {
			arguments := made.Function.Arguments.String()
			out.calls = append(out.calls, ToolCall{ID: made.ID, Name: made.Function.Name, Arguments: json.RawMessage(arguments)})
			callBytes += len(arguments)
		}
		if r.Done {
			out.finish = cmp.Or(r.DoneReason, "stop")
			out.promptTokens, out.completionTokens = r.PromptEvalCount, r.EvalCount
			out.readTime, out.writeTime = r.PromptEvalDuration, r.EvalDuration
		}
		return out.add(r.Message.Content, r.Message.Thinking, callBytes)
	})
}

func (o *ollama) chatRequest(c call) (*api.ChatRequest, error) {
	request := o.request(c.profile)
	request.Format, request.Logprobs, request.TopLogprobs = c.Schema, c.Odds > 0, c.Odds
	options := request.Options
	options["num_predict"], options["temperature"], options["top_p"] = c.MaxTokens, c.temperature, c.topP
	options["repeat_penalty"] = 1.0 // code must repeat its names
	if c.Seed != 0 {
		options["seed"] = c.Seed
	}
	if len(c.Stop) > 0 {
		options["stop"] = slices.Concat(c.Stop, c.profile.ownStops)
	}
	if c.profile.canThink {
		request.Think = &api.ThinkValue{Value: c.think}
	}
	if c.profile.mustThink {
		request.Think.Value = "low"
	}
	for _, tool := range c.Tools {
		function := api.ToolFunction{Name: tool.Name, Description: tool.Description}
		if err := json.Unmarshal(orEmptyObject(tool.Schema), &function.Parameters); err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", tool.Name, err)
		}
		request.Tools = append(request.Tools, api.Tool{Type: "function", Function: function})
	}
	for _, m := range c.Messages {
		message := api.Message{Role: m.Role, Content: m.Content, ToolName: m.ToolName, ToolCallID: m.CallID}
		for i, made := range m.Calls {
			function := api.ToolCallFunction{Index: i, Name: made.Name}
			if err := json.Unmarshal(orEmptyObject(made.Arguments), &function.Arguments); err != nil {
				return nil, fmt.Errorf("the arguments of %s: %w", made.Name, err)
			}
			message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: made.ID, Function: function})
		}
		request.Messages = append(request.Messages, message)
	}
	return request, nil
}

// stopsOf reads a model's own stop strings, which those of a request would replace.
func stopsOf(parameters string) []string {
	var stops []string
	for line := range strings.Lines(parameters) {
		var stop string
		if _, err := fmt.Sscanf(line, "stop %q", &stop); err == nil {
			stops = append(stops, stop)
		}
	}
	return stops
}

// orEmptyObject keeps a model's malformed arguments from breaking every later request.
func orEmptyObject(raw json.RawMessage) json.RawMessage {
	if strings.HasPrefix(strings.TrimSpace(string(raw)), "{") && json.Valid(raw) {
		return raw
	}
	return json.RawMessage("{}")
}
