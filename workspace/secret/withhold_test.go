package secret

import (
	"strings"
	"testing"
)

func TestSecretVariables(t *testing.T) {
	for want, variables := range map[bool][]string{
		true: {
			"GITHUB_TOKEN=abc", "AWS_SECRET_ACCESS_KEY=abc", "OPENAI_API_KEY=abc", "PGPASSWORD=abc", "MYSQL_PWD=abc", "db_pass=abc",
			"GH_TOKEN_CI=abc", "SENTRY_DSN=abc", "PASS=abc", "npm_config__authToken=abc", "SSH_AUTH_SOCK=/a", "X=ghp_" + random, "DATABASE_URL=postgres://me:abc@db.test/x",
		},
		false: {
			"PATH=/home/sk-learn-experiments-2/bin", "PWD=/a", "OLDPWD=/a", "PYTHONPATH=src", "TOKENIZERS_PARALLELISM=off", "USE_AUTH=true", "GIT_AUTHOR_NAME=x",
			"KEYBOARD=us", "GIT_CONFIG_KEY_0=safe.directory", "DATABASE_URL=postgres://me:abc@localhost:5432/x", "REMOTE=ssh://git@forge.test:22/x",
		},
	} {
		for _, variable := range variables {
			if name, value, _ := strings.Cut(variable, "="); InVariable(name, value) != want {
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
		"a=1\nb='-----BEGIN PRI" + "VATE KEY-----\n" + random + random + "\n-----END'\n":   "a=1\nb='-----BEGIN PRI" + "VATE KEY-----\n-----END'\n",
		"[http]\n\textraheader = AUTHORIZATION: basic x\n":                                 "[http]\n",
	} {
		if got := Scrub(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
