package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	readCall = `{"name": "read_file", "arguments": {"path":"a.go"}}`
	read     = `read_file{"path":"a.go"}`
)

var writtenCases = []struct{ text, prose, calls string }{
	{readCall, "", read},
	{"```json\n" + readCall + "\n```", "", read},
	{"```\n" + readCall + "\n```\n", "", read},
	{"<tool_call>\n" + readCall + "\n</tool_call>", "", read},
	{"<tool_call>[" + readCall + ", " + readCall + "]</tool_call>", "", read + read},
	{"I will look.\n<tool_call>" + readCall, "I will look.", read},
	{"[TOOL_CALLS][" + readCall + "]", "", read},
	{`{"name": "read_file", "parameters": {"path":"a.go"}}`, "", read},
	{`{"type": "function", "function": ` + readCall + `}`, "", read},
	{"<tool_call>\n<function=read_file>\n<parameter=path>\na.go\n</parameter>\n</function>\n</tool_call>", "", read},
	{`{"name": "w", "arguments": {"content":"</tool_call>` + "```" + `"}}`, "", `w{"content":"</tool_call>` + "```" + `"}`},

	// A result that the model wrote itself is dropped.
	{"<tool_call>" + readCall + "</tool_call>\n<tool_response>\nmade up\n</tool_response>\nIt is empty.", "", read},
	{"<tool_response>\na.go\n</tool_response>\n<tool_call>" + readCall + "</tool_call>", "", read},
	{"<tool_response>a.go</tool_response>\nThere is one file.", "There is one file.", ""},
	{"I looked.\n<tool_response>\na.go\n</tool_response>\nIt is there.\n<tool_response>\nb.go", "I looked.\nIt is there.", ""},

	// Examples and other JSON are prose.
	{text: "You could send " + readCall + " to read it."},
	{text: "For example:\n```json\n" + readCall + "\n```"},
	{text: "It looks like this:\n```\n<tool_call>" + readCall + "</tool_call>\n```"},
	{text: readCall + " is how a call looks."},
	{text: "<tool_call> is the tag."},
	{text: `{"name": "app", "version": "1.0.0"}`},
	{text: "<tool_response> is the other."},
	{text: "The template has:\n```\n<tool_response>\n{{ .Content }}\n</tool_response>\n```"},
	{text: "[1, 2]"},
	{text: "[a link](to.md)"},
	{text: "```go\nfunc f() {}\n```"},
}

func TestWritten(t *testing.T) {
	for _, c := range writtenCases {
		if c.calls == "" && c.prose == "" {
			c.prose = c.text
		}
		prose, calls, err := Written(c.text)
		var got []byte
		for _, call := range calls {
			got = fmt.Appendf(got, "%s%s", call.Name, call.Arguments)
		}
		if err != nil || prose != c.prose || string(got) != c.calls {
			t.Errorf("%q gives %q, %s, %v", c.text, prose, got, err)
		}
	}
	for _, text := range []string{readCall[:len(readCall)-1], "<tool_call>{'name': 'x'}</tool_call>", "<tool_call>" + readCall + "</tool_call>\n<tool_call>" + readCall[:45]} {
		if _, calls, err := Written(text); !errors.Is(err, ErrMalformed) || calls != nil {
			t.Errorf("%q gives %s, %v", text, calls, err)
		}
	}
}

// However a reply is split up as it arrives, no part of a call is shown as prose.
func FuzzWritten(f *testing.F) {
	for _, c := range writtenCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		prose, calls, _ := Written(text)
		for _, call := range calls {
			if call.Name == "" || !json.Valid(call.Arguments) {
				t.Fatalf("%q gives the call %s", text, call)
			}
		}
		for end := range text {
			if shown := strings.TrimSpace(Prose(text[:end])); !strings.HasPrefix(strings.TrimSpace(prose), shown) {
				t.Fatalf("of %q, %q is shown, and the prose is %q", text, shown, prose)
			}
		}
	})
}

// Whatever the arguments, a tool runs with all that it requires or the model hears what they are.
func FuzzArguments(f *testing.F) {
	for _, seed := range []string{`{"action":"stop","id":"2"}`, `"{\"action\":\"list\"}"`, `{"verb":"start"}`, `{"action":1}`, `[]`, `{"action":"stop","id":1.5}`, ``} {
		f.Add(seed)
	}
	shape := shapeOf[backgroundArguments]()
	f.Fuzz(func(t *testing.T, raw string) {
		var got backgroundArguments
		err := shape.decode([]byte(raw), &got)
		if err == nil && !slices.Contains([]string{"start", "output", "list", "stop"}, got.Action) || err != nil && !strings.Contains(err.Error(), "action: start|output|list|stop") {
			t.Fatalf("%s gives %+v, %v", raw, got, err)
		}
	})
}
