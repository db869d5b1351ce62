package proc

import (
	"path/filepath"
	"strings"
	"testing"
)

// Only the text is tested: no test runs sandbox-exec.
func TestSeatbeltProfile(t *testing.T) {
	m := newMachine(t)
	m.root = filepath.Join(m.top, `odd") (allow default) ("`)
	m.write(m.root, ".git/HEAD", "")
	m.write(m.home, ".ssh/id", "")
	policy := Policy{Ports: []int{5432}}
	v, err := newView(t.Context(), workspaceAt(t, m.root), policy, t.TempDir())
	must(t, err)
	args := seatbeltArguments(policy, v, []int{5432, 11434})
	profile := args[len(args)-1]
	equal(t, strings.Contains(profile, "allow default"), false)
	equal(t, strings.Count(profile, "("), strings.Count(profile, ")"))
	equal(t, strings.Contains(profile, "5432") || strings.Contains(profile, `"*:*"`), false)

	for i := 1; i < len(args)-2; i += 2 {
		name, path, _ := strings.Cut(args[i], "=")
		profile = strings.ReplaceAll(profile, `(param "`+name+`")`, path)
	}
	for _, rule := range []string{ // in the order that makes the later one win
		"(deny default)",
		"(allow file-write* (subpath " + m.root + "))",
		"(deny file-write* (subpath " + m.root + "/.git))",
		"(deny file-read-data file-write* (subpath " + m.home + "/.ssh))",
		`(deny network-outbound (remote tcp "localhost:11434"))`,
	} {
		var found bool
		if _, profile, found = strings.Cut(profile, rule); !found {
			t.Fatal("missing or out of order:", rule)
		}
	}

	args = seatbeltArguments(Policy{Network: true}, v, []int{11434})
	equal(t, strings.Contains(args[len(args)-1], `(remote ip "*:*")`), true)
	equal(t, strings.Contains(args[len(args)-1], "11434"), false)
}

func TestNetstatPort(t *testing.T) {
	for line, want := range map[string]int{
		"tcp4       0      0  127.0.0.1.11434        *.*                    LISTEN":      11434,
		"tcp46      0      0  *.5432                 *.*                    LISTEN":      5432,
		"tcp4       0      0  127.0.0.1.50000        127.0.0.1.5432         ESTABLISHED": 0,
	} {
		port, ok := netstatPort(line)
		equal(t, port, want)
		equal(t, ok, want != 0)
	}
}
