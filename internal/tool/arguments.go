package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// shape is the arguments that a tool takes.
type shape struct{ *jsonschema.Schema }

// shapeOf panics unless A is a struct of JSON types, which is a fault in the program.
func shapeOf[A any]() shape {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(fmt.Sprintf("tool arguments: %v", err))
	}
	schema.AdditionalProperties = nil // decode sees to them, at no cost in tokens
	for field := range reflect.TypeFor[A]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[cmp.Or(name, field.Name)]
		if property == nil {
			continue
		}
		if len(property.Types) > 0 { // "null" comes first, and a model need not hear of it
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
		if values := field.Tag.Get("enum"); values != "" {
			for value := range strings.SplitSeq(values, ",") {
				property.Enum = append(property.Enum, value)
			}
		}
	}
	return shape{schema}
}

func (s shape) schema() json.RawMessage {
	raw, _ := json.Marshal(s.Schema) // an inferred schema always marshals
	return raw
}

// decode forgives the slips that leave no doubt, and words the rest for the model.
func (s shape) decode(raw json.RawMessage, into any) error {
	given, err := object(raw)
	if err == nil {
		err = s.mend(given)
	}
	if err == nil {
		raw, _ = json.Marshal(given) // it was just read from JSON
		err = json.Unmarshal(raw, into)
	}
	if err != nil {
		return fmt.Errorf("%w. The arguments are: %s", err, Signature(s.schema()))
	}
	return nil
}

// object reads arguments, also when they come wrapped in a JSON string.
func object(raw json.RawMessage) (map[string]json.RawMessage, error) {
	var wrapped string
	if json.Unmarshal(raw, &wrapped) == nil {
		raw = []byte(wrapped)
	}
	given := map[string]json.RawMessage{}
	if text := strings.TrimSpace(string(raw)); text == "" || text == "null" {
		return given, nil
	}
	if err := json.Unmarshal(raw, &given); err != nil {
		return nil, fmt.Errorf("the arguments are not one JSON object: %w", err)
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return given, nil
}

func (s shape) mend(given map[string]json.RawMessage) error {
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool { return s.Properties[name] != nil })
	missing := slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return given[name] != nil })
	switch {
	case len(unknown) == 1 && len(missing) == 1 && (len(s.Required) == 1 || strings.Contains(unknown[0], missing[0])):
		given[missing[0]] = given[unknown[0]] // such as file_path for path
		delete(given, unknown[0])
	case len(missing) > 0:
		return fmt.Errorf("missing argument: %s", strings.Join(missing, ", "))
	case len(unknown) > 0:
		return fmt.Errorf("there is no argument %s", strings.Join(unknown, " or "))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := s.Properties[name]
		value, ok := coerce(given[name], property.Type)
		var text string
		isText := json.Unmarshal(given[name], &text) == nil
		switch {
		case isText && text == "" && !slices.Contains(s.Required, name):
			delete(given, name)
		case !ok:
			return fmt.Errorf("%s must be of type %s", name, property.Type)
		case property.Enum != nil && !slices.Contains(property.Enum, any(text)):
			return fmt.Errorf("%s cannot be %s", name, value)
		default:
			given[name] = value
		}
	}
	return nil
}

// coerce reads "12" as 12, 12 as "12" and "a" as ["a"], where the type asks for it.
func coerce(value json.RawMessage, want string) (json.RawMessage, bool) {
	got := typeOf(value)
	var text string
	switch {
	case want == "" || got == want || got == "integer" && want == "number":
		return value, true
	case want == "string" && got != "object" && got != "array":
		return []byte(strconv.Quote(string(value))), true
	case json.Unmarshal(value, &text) != nil:
		return value, false
	}
	if text = strings.TrimSpace(text); want == "boolean" {
		text = strings.ToLower(text)
	}
	if inner := json.RawMessage(text); json.Valid(inner) && (typeOf(inner) == want || typeOf(inner) == "integer" && want == "number") {
		return inner, true
	}
	return slices.Concat([]byte("["), value, []byte("]")), want == "array"
}

func typeOf(value json.RawMessage) string {
	kinds := map[byte]string{'"': "string", '{': "object", '[': "array", 't': "boolean", 'f': "boolean", 'n': "null"}
	if kind, ok := kinds[value[0]]; ok {
		return kind
	}
	if strings.ContainsAny(string(value), ".eE") {
		return "number"
	}
	return "integer"
}

// Signature is a schema in few words, as in: path, start_line?: integer.
func Signature(raw json.RawMessage) string {
	var schema jsonschema.Schema
	if json.Unmarshal(raw, &schema) != nil {
		return string(raw)
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(name string) bool { return slices.Contains(schema.Required, name) })
	var parts []string
	for _, name := range slices.Concat(schema.Required, optional) {
		part, property := name, cmp.Or(schema.Properties[name], &jsonschema.Schema{})
		if slices.Contains(optional, name) {
			part += "?"
		}
		if len(property.Enum) > 0 {
			part += ": " + strings.ReplaceAll(strings.Trim(fmt.Sprint(property.Enum), "[]"), " ", "|")
		} else if property.Type != "string" && property.Type != "" {
			part += ": " + property.Type
		}
		if property.Description != "" {
			part += " (" + property.Description + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
