package setup

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/template"
)

// ggufFile makes a file of one tensor, with these keys and strings among other values.
func ggufFile(alignment int, keysAndStrings ...string) []byte {
	var file []byte
	put := func(values ...any) {
		for _, value := range values {
			if text, ok := value.(string); ok {
				file = append(binary.LittleEndian.AppendUint64(file, uint64(len(text))), text...)
			} else {
				file, _ = binary.Append(file, binary.LittleEndian, value)
			}
		}
	}
	put([]byte("GGUF"), uint32(3), uint64(1), uint64(3+len(keysAndStrings)/2))
	put("general.alignment", uint32(typeUint32), uint32(alignment))
	put("tokens", uint32(typeArray), uint32(typeString), uint64(2), "a", "default")
	put("scores", uint32(typeArray), uint32(6), uint64(2), float32(1), float32(2))
	for i := 0; i < len(keysAndStrings); i += 2 {
		put(keysAndStrings[i], uint32(typeString), keysAndStrings[i+1])
	}
	put("weight", uint32(1), uint64(2), uint32(0), uint64(0))
	put(make([]byte, (alignment-len(file)%alignment)%alignment), []float32{3, 4})
	return file
}

func TestMendingAFileEqualsWritingItRight(t *testing.T) {
	for _, alignment := range []int{32, 64} {
		for length := range alignment + 1 { // every amount of padding
			name := strings.Repeat("n", length)
			model, err := readGGUF(bytes.NewReader(ggufFile(alignment, preTokenizerKey, "default", "general.name", name)))
			must(t, err)
			model.setString(preTokenizerKey, "smollm")
			got, err := io.ReadAll(model.content())
			if want := ggufFile(alignment, preTokenizerKey, "smollm", "general.name", name); err != nil || !bytes.Equal(got, want) || model.size() != int64(len(want)) {
				t.Fatalf("got %q, %v, want %q", got, err, want)
			}
		}
	}
}

func TestACutHeaderIsRefused(t *testing.T) {
	file := ggufFile(32, preTokenizerKey, "default")
	for end := range len(file) - 7 {
		if _, err := readGGUF(bytes.NewReader(file[:end])); err == nil {
			t.Fatalf("%d of %d bytes were accepted", end, len(file))
		}
	}
}

func FuzzGGUF(f *testing.F) {
	f.Add(ggufFile(32, preTokenizerKey, "default"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if model, err := readGGUF(bytes.NewReader(file)); err == nil && model.size() != int64(len(file)) {
			t.Errorf("%d bytes became %d", len(file), model.size())
		}
	})
}

func TestPreTokenizersThatNeedMending(t *testing.T) {
	for described, want := range map[string]string{
		`{"type":"Sequence","pretokenizers":[{"type":"Digits","individual_digits":true},{"type":"ByteLevel"}]}`: "smollm",
		`{"type":"Sequence","pretokenizers":[{"type":"Split"},{"type":"ByteLevel"}]}`:                           "",

		`{"type":"ByteLevel"}`: "gpt-2", `null`: "",
	} {
		path := filepath.Join(t.TempDir(), "tokenizer.json")
		must(t, os.WriteFile(path, []byte(`{"pre_tokenizer":`+described+`}`), 0o600))
		if got := preTokenizerOf(path); got != want {
			t.Errorf("%s: got %q", described, got)
		}
	}
}

// Each prompt of a conversation must begin with the one before, or the server's cache is lost.
func TestTemplatesOnlyEverAppend(t *testing.T) {
	call := api.ToolCall{Function: api.ToolCallFunction{Name: "read"}}
	messages := []api.Message{
		{Role: "system", Content: "Rules."}, {Role: "user", Content: "Task."}, {Role: "assistant", ToolCalls: []api.ToolCall{call}},
		{Role: "tool", Content: "Text."}, {Role: "assistant", Content: "```go\n"},
	}
	for _, jinja := range []string{"<|im_start|>", "<|im_start|> named SmolLM"} {
		var request api.CreateRequest
		setPromptFormat(&request, jinja)
		parsed, err := template.Parse(request.Template)
		must(t, err)
		render := func(n int, tools ...api.Tool) string {
			var prompt strings.Builder
			must(t, parsed.Execute(&prompt, template.Values{Messages: messages[:n], Tools: tools}))
			return prompt.String()
		}
		if got := render(2); got != "<|im_start|>system\nRules.<|im_end|>\n<|im_start|>user\nTask.<|im_end|>\n<|im_start|>assistant\n" {
			t.Errorf("got %q", got)
		}
		before := ""
		for n := 2; n <= len(messages); n++ {
			prompt := render(n, api.Tool{Function: api.ToolFunction{Name: "read"}})
			if !strings.HasPrefix(prompt, before) {
				t.Errorf("%q does not begin with %q", prompt, before)
			}
			before = prompt
		}
		if !strings.HasSuffix(before, "assistant\n```go\n") || !strings.Contains(before, `"name":"read"`) || !strings.Contains(before, `{"name": "read", "arguments": {}}`) {
			t.Errorf("got %q", before)
		}
	}
}
