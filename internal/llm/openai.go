package llm

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"
)

// How servers sign the models that they list.
const (
	llamaServer = "llamacpp"
	vLLM        = "vllm"
)

// vLLMSlots stands in for a figure that vLLM, which always batches, does not give.
const vLLMSlots = 4

// openAI speaks the OpenAI chat API, and asks each known server what that API leaves out.
type openAI struct {
	endpoint
	owner string
	// The server has refused these optional parts of a request.
	noExtras, noSchema atomic.Bool
}

type listedModel struct {
	ID      string `json:"id"`
	OwnedBy string `json:"owned_by"`
	// vLLM's, and other servers' names for the window.
	MaxModelLen   int `json:"max_model_len"`
	ContextLength int `json:"context_length"`
	Meta          struct {
		Parameters float64 `json:"n_params"`
	} `json:"meta"`
}

func (o *openAI) models(ctx context.Context) ([]listedModel, error) {
	var answer struct{ Data []listedModel }
	err := o.query(ctx, "v1/models", nil, &answer)
	return answer.Data, err
}

func (o *openAI) hasModels(ctx context.Context) (bool, error) {
	models, err := o.models(ctx)
	if len(models) > 0 {
		o.owner = models[0].OwnedBy
	}
	return models != nil, err
}

func (o *openAI) list(ctx context.Context) ([]Installed, error) {
	models, err := o.models(ctx)
	if models == nil {
		return nil, err
	}
	installed := []Installed{}
	for _, m := range models {
		installed = append(installed, Installed{
			Name: m.ID, Parameters: cmp.Or(m.Meta.Parameters/1e9, billions(m.ID)),
			Cloud: isCloudName(m.ID), Embedding: strings.Contains(strings.ToLower(m.ID), "embed"),
		})
	}
	return installed, nil
}

// describe ignores errors from the endpoints that only some servers have.
func (o *openAI) describe(ctx context.Context, name string, _ int) (profile, error) {
	p := profile{Info: Info{Tools: true}, canThink: true}
	models, _ := o.models(ctx)
	for _, m := range models {
		if m.ID == name || len(models) == 1 {
			p.Window, p.Parameters = cmp.Or(m.MaxModelLen, m.ContextLength), m.Meta.Parameters/1e9
		}
	}
	if o.owner == vLLM {
		p.Slots, p.Prefill, p.Odds = vLLMSlots, true, true
	} else if !o.describeLlamaServer(ctx, name, &p) && p.Window == 0 {
		p.Window = o.lmStudioWindow(ctx, name)
	}
	return p, ctx.Err()
}

func (o *openAI) describeLlamaServer(ctx context.Context, name string, p *profile) bool {
	var props struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Slots        int            `json:"total_slots"`
		ChatTemplate string         `json:"chat_template"`
		Can          map[string]any `json:"chat_template_caps"`
	}
	if o.query(ctx, "props", nil, &props) != nil || props.Settings.Window == 0 {
		return false
	}
	p.Window, p.Slots = props.Settings.Window, props.Slots
	p.Tools = props.Can["supports_tools"] != false // or it would drop them without a word
	if props.ChatTemplate != "" {
		p.canThink = containsAny(strings.ToLower(props.ChatTemplate), "think", "reasoning")
		var rendered struct{ Prompt string }
		messages := []wireMessage{{Role: "user", Content: "question"}, {Role: "assistant", Content: "answer\n"}}
		_ = o.query(ctx, "apply-template", map[string]any{"model": name, "messages": messages}, &rendered)
		p.Prefill = !p.canThink && strings.HasSuffix(rendered.Prompt, "answer\n")
		p.Odds = p.Prefill
	}
	return true
}

func (o *openAI) lmStudioWindow(ctx context.Context, name string) int {
	var answer struct {
		Models []struct {
			Key    string
			Loaded []struct {
				ID     string
				Config struct {
					Window int `json:"context_length"`
				}
			} `json:"loaded_instances"`
		}
	}
	_ = o.query(ctx, "api/v1/models", nil, &answer)
	for _, m := range answer.Models {
		for _, instance := range m.Loaded {
			if instance.ID == name || m.Key == name {
				return instance.Config.Window
			}
		}
	}
	return 0
}

// load has nothing to do: these servers load a model when they start, or when first asked.
func (o *openAI) load(context.Context, profile) error { return nil }
