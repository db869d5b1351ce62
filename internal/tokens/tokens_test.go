package tokens

import "testing"

func TestCountErrsHighButNotFar(t *testing.T) {
	for _, c := range []struct {
		text string
		real int // by SmolLM2's tokenizer, one of the least thrifty
	}{
		{"", 0},
		{"def parse_header(line: str) -> dict[str, int]:\n    name, _, value = line.partition(\":\")\n    return {name.strip(): int(value)}\n", 39},
		{"func (s *Server) Close() error {\n\tif s.started != nil {\n\t\treturn s.started.Stop()\n\t}\n\treturn nil\n}\n", 40},
		{"The function returns an error when the configuration file cannot be read.", 13},
		{"[1024, 65536, 3.14159, 0x7fffffff]", 30},
		{"读取配置文件时出错 🚀", 16},
	} {
		if got := Count(c.text); got < c.real || got > 2*c.real {
			t.Errorf("%q counts %d, and is %d", c.text, got, c.real)
		}
	}
}
