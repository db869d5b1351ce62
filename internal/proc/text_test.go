package proc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestOutputDoesNotDependOnHowItArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		var want, got []string
		for i := range 1 + random.IntN(3000) {
			want = append(want, fmt.Sprint(i, strings.Repeat("é", random.IntN(100)), "."))
		}
		text := strings.Join(want, "\r\n")
		o := output{onLine: func(line string) { got = append(got, line) }}
		for chunk := range slices.Chunk([]byte(text), 1+random.IntN(9000)) {
			_, _ = o.Write(chunk)
		}
		o.flush()
		if !slices.Equal(got, want) {
			t.Fatal("the lines differ")
		}
		head, rest, cut := strings.Cut(o.String(), "[... ")
		count, tail, _ := strings.Cut(rest, " bytes cut ...]\n")
		whole := strings.HasPrefix(text, head) && strings.HasSuffix(text, "\n"+tail) && count == fmt.Sprint(len(text)-len(head)-len(tail))
		if cut && !whole || !cut && head != text {
			t.Fatalf("%d bytes became %d, %q cut, %d", len(text), len(head), count, len(tail))
		}
	}
}

func TestLongLineIsCapped(t *testing.T) {
	var got string
	o := output{onLine: func(line string) { got = line }}
	_, _ = o.Write([]byte(strings.Repeat("x", lineBytes+5) + "\n"))
	if got != strings.Repeat("x", lineBytes)+" [... 5 bytes cut ...]" {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestSecretVariables(t *testing.T) {
	for want, variables := range map[bool][]string{
		true: {
			"GITHUB_TOKEN=abc", "AWS_SECRET_ACCESS_KEY=abc", "OPENAI_API_KEY=abc", "PGPASSWORD=abc", "MYSQL_PWD=abc", "db_pass=abc",
			"npm_config__authToken=abc", "SSH_AUTH_SOCK=/a", "X=ghp_" + strings.Repeat("a", 36), "DATABASE_URL=postgres://me:abc@db.test/x",
		},
		false: {
			"PATH=/home/sk-learn-experiments-2/bin", "PWD=/a", "OLDPWD=/a", "PYTHONPATH=src", "TOKENIZERS_PARALLELISM=off", "USE_AUTH=true", "GIT_AUTHOR_NAME=x",
			"KEYBOARD=us", "GIT_CONFIG_KEY_0=safe.directory", "DATABASE_URL=postgres://me:abc@localhost:5432/x", "REMOTE=ssh://git@forge.test:22/x",
		},
	} {
		for _, variable := range variables {
			if name, value, _ := strings.Cut(variable, "="); secretVariable(name, value) != want {
				t.Errorf("%s: want secret = %v", variable, want)
			}
		}
	}
}

func TestScrub(t *testing.T) {
	for text, want := range map[string]string{
		"<server><id>a</id><password>\nx\n</password></server>\n<url>https://m.test</url>": "<server><id>a</id></server>\n<url>https://m.test</url>",
		"org.gradle.jvmargs=-Xmx2g\nrepoPassword=x\n":                                      "org.gradle.jvmargs=-Xmx2g\n",
		"[global]\nindex-url = https://me:x@m.test/simple\n":                               "[global]\nindex-url = https://m.test/simple\n",
		"export A=1\nexport API_KEY='x'\nset -gx GH_TOKEN x\n":                             "export A=1\n",
		"[http]\n\textraheader = AUTHORIZATION: basic x\n":                                 "[http]\n",
	} {
		if got := scrub(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrittenPath(t *testing.T) {
	for line, want := range map[string]string{
		"sh: 1: cannot create /a b/c: Read-only file system":                      "/a b/c",
		"/bin/bash: line 1: ../c: Read-only file system":                          "../c",
		"touch: cannot touch ‘/a/c’: Read-only file system":                       "/a/c",
		"E   OSError: [Errno 30] Read-only file system: '/a/c'":                   "/a/c",
		"    x_test.go:9: open /a/c: read-only file system":                       "/a/c",
		"Error: EROFS: read-only file system, open '/a/c'":                        "/a/c",
		"java.io.FileNotFoundException: /a/c (Read-only file system)":             "/a/c",
		`Os { code: 30, kind: ReadOnlyFilesystem, message: "Read-only file..." }`: "",
	} {
		if got := writtenPath(line); got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}
