package secret

import (
	"bytes"
	"encoding/base64"
	"go/build"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// random is split from its prefixes below, so that no scanner takes this file for a leak.
const random = "k3J9xQ2mV8pL5nR7tW1yB4cD6fH0gS2aZ9eU"

func load(t testing.TB, environ []string, files map[string]string) *Masker {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(root, slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return !IsSource(name) }), environ)
}

func TestIsFile(t *testing.T) {
	for name := range strings.FieldsSeq(`.env web/.env.local .ENV prod.env .env.production.bak .envrc id_rsa deploy/tls.key a.pem .npmrc
		.aws/credentials config/secrets.yml credentials.json client_secret_1.json terraform.tfstate prod.tfvars .ssh/anything`) {
		if !IsFile(name) {
			t.Errorf("%s is not taken for secret", name)
		}
	}
	for name := range strings.FieldsSeq(`.env.example .env.sample example.env .env.local.template env.go environment.py secrets.py
		credentials.go id_rsa.pub keys.ts secrets.example.yml .envoy.yaml package.json .env.d.ts`) {
		if IsFile(name) {
			t.Errorf("%s is taken for secret", name)
		}
	}
}

func TestKnownValues(t *testing.T) {
	m := load(t, []string{
		"GITHUB_TOKEN=from-the-environment", "PWD=/home/me/project", "SSH_AUTH_SOCK=/tmp/agent.1234", "SESSION_ID=" + random[:24],
		"TOKENIZERS_PARALLELISM=false", "PROXY=http://me:proxy-pass-1@proxy",
	}, map[string]string{
		".env": "\ufeffTOKEN=canary123\r\nthis line is 'broken\r\nexport API_KEY = \"quoted \\\"value\\\" 1\" # note\r\n# OLD_SECRET=retired-99\r\n" +
			"DATABASE_URL=postgres://app:p%40ss-w0rd@localhost:5432/app\nHOOK=https://chat.example/hooks/" + random[4:] + "\n" +
			"DB_PASSWORD=postgres\nJWT_SECRET=change-me\nDEBUG=true\nPORT=3000\nCONTEXT_TOKENS=16384\nTOKEN_TTL=86400000\nCACHE_KEY=user_sessions\n" +
			"CODER_MODEL=qwen2.5-coder:7b-instruct-q4_K_M\nTEST_COMMAND=go test ./...\nKEY_FILE=./certs/key.pem\nREGION=eu-central-1\n" +
			"SECRET_KEY_BASE=correcthorsebatterystaple\nSTRIPE_KEY=canary-value-7\n",
		"apps/web/.env.local": "\xff\xfeP\x00A\x00S\x00S\x00W\x00O\x00R\x00D\x00=\x00w\x00i\x00d\x00e\x001\x002\x003\x00",
		"credentials.json":    `{` + "\n" + `  "client_secret": "json-value-1",` + "\n}",
		"secrets.json":        `{"user":"app","db":{"password":"json-value-2"}}`,
		"testdata/.env":       "TOKEN=made-up-1\n",
		".npmrc":              "//registry.example/:_authToken=npm-value-1\n",
		".env.example":        "TOKEN=example123\n",
	})
	for _, value := range []string{
		"canary123", `quoted "value" 1`, "retired-99", "p%40ss-w0rd", "p@ss-w0rd", random[4:], "wide123", "json-value-1", "json-value-2", "npm-value-1",
		"from-the-environment", "proxy-pass-1", "correcthorsebatterystaple", "canary-value-7",
	} {
		for pad := range 20 {
			if text := strings.Repeat("x", pad) + value; m.Mask(text) != text[:pad]+maskOf(value) {
				t.Fatalf("%q became %q", text, m.Mask(text))
			}
		}
	}
	if got := m.Mask("DB_PASSWORD=postgres\n"); strings.Contains(got, "postgres") {
		t.Errorf("an ordinary word beside its name stays: %q", got)
	}
	plain := "import postgres; true 3000 16384 86400000 change-me user_sessions qwen2.5-coder:7b-instruct-q4_K_M go test ./... " +
		"./certs/key.pem eu-central-1 localhost:5432/app example123 made-up-1 /home/me/project /tmp/agent.1234 false " + random[:24]
	if got := m.Mask(plain); got != plain {
		t.Errorf("ordinary values were masked: %s", got)
	}
	if m.Fingerprint() == load(t, nil, nil).Fingerprint() || load(t, []string{"A=1"}, nil).Fingerprint() != load(t, nil, nil).Fingerprint() {
		t.Error("the fingerprint does not follow the secret values alone")
	}
}

func TestShapes(t *testing.T) {
	m := load(t, nil, nil)
	for template, value := range map[string]string{
		`gh("§")`:                                 "ghp_" + random,
		`x = "§"`:                                 "sk-proj-" + random,
		`id: §`:                                   "AKIA" + "Q3J9XW2MV8PL5NR7",
		`https://x.example/?key=§&a=1`:            "AIza" + random[:35],
		`"one\n§"`:                                "xoxb-" + "1234-5678-" + random,
		`jwt(§)`:                                  "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0." + random,
		`apiKey := "§"`:                           random,
		`{"client_secret":"§"}`:                   "9f86d081884c7d659a2feaa0c55ad015",
		`DB_PASSWORD: str = '§'`:                  "Xy7$kq9!zP2w",
		"  aws_secret_access_key: §\n":            random + "/+ab",
		`headers["Authorization"] = "Bearer §"`:   random,
		`dsn = "postgres://app:§@db:5432/app"`:    "s3cr3t-pw",
		`token = "§"; other(§); third("x§")`:      random[:16],
		"-----BEGIN RSA PRI" + "VATE KEY-----\n§": random + random[:28],
	} {
		text := strings.ReplaceAll(template, "§", value)
		if got, want := m.Mask(text), strings.ReplaceAll(template, "§", maskOf(value)); got != want || m.Mask(got) != got {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	for line := range strings.Lines(`password = "hunter2"
		token = "test-token-123"
		secret = "notsosecretdevelopmentvalue"
		password = "INVALID_CREDENTIALS_MESSAGE"
		api_key = "your-api-key-here"
		secret = "abcdefghijklmnopqrstuvwxyz0123456789"
		password = "password1234"
		token = getTokenFromRequestHeader2(request)
		PrivateKey: testRSA2048PrivateKey,
		"NextToken": "9f4d9f69-275a-41fe-b58e-2b837bd9ba48"
		token: ParenthesizedExpressionToken
		access_token = self.oauth2_access_token_v2
		token = "${GITHUB_TOKEN_V2_2024}"
		sha256 = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
		key = "550e8400-e29b-41d4-a716-446655440000"
		url = "postgres://user:password@localhost/db" + "redis://u:${PASSWORD}@h" + "ssh://git@host:22/x" + "a://%s:%s@h"
		class="sk-loading-spinner-wrapper-large" hf_hub_download_with_retries
		if strings.HasPrefix(s, "-----BEGIN PRIVATE KEY-----") { return parsePKCS8PrivateKeyFromBytes(s) }`) {
		if text := []byte(line); &m.MaskBytes(text)[0] != &text[0] {
			t.Errorf("masked or copied: %s", m.Mask(line))
		}
	}
}

func TestPrivateKeysKeepTheirLines(t *testing.T) {
	m, r := load(t, nil, nil), rand.NewChaCha8([32]byte{1})
	for size := 100; size < 200; size++ {
		key := make([]byte, size)
		_, _ = r.Read(key)
		lines := []string{"-----BEGIN EC PRI" + "VATE KEY-----"}
		for body := base64.StdEncoding.EncodeToString(key); body != ""; body = body[min(64, len(body)):] {
			lines = append(lines, body[:min(64, len(body))])
		}
		for _, joint := range []string{"\n", "\r\n    ", `\n`, "\\n\" +\n\t\t\""} {
			text := strings.Join(append(lines, "-----END EC PRIVATE KEY-----"), joint)
			masked, masks := m.MaskReversibly(text)
			back, err := m.Unmask(masked, text, masks)
			if len(masks) != len(lines)-1 || strings.Count(masked, "\n") != strings.Count(text, "\n") || back != text {
				t.Fatalf("%s\nbecame\n%s\n%v", text, masked, err)
			}
		}
	}
}

func TestUnmask(t *testing.T) {
	m := load(t, nil, nil)
	original := `token = "` + random + `"` + "\nREDACTED_TEXT = 1\n"
	masked, masks := m.MaskReversibly(original)
	mask := maskOf(random)
	if got, err := m.Unmask("# new\n"+masked, original, masks); got != "# new\n"+original {
		t.Errorf("got %q, %v", got, err)
	}
	for name, edited := range map[string]string{
		"invented":  masked + maskPrefix + "abcdef",
		"cut short": strings.Replace(masked, mask, mask[:len(mask)-3], 1),
		"cut to 0":  strings.Replace(masked, mask, maskPrefix, 1),
		"exposed":   `print("` + mask + `")`,
	} {
		if got, err := m.Unmask(edited, original, masks); err == nil {
			t.Errorf("%s: accepted %q", name, got)
		}
	}
}

func TestAnOrdinaryPasswordDoesNotBlockEdits(t *testing.T) {
	m := load(t, []string{"DB_PASSWORD=postgres"}, nil)
	const original = "DB_PASSWORD: postgres\n"
	masked, masks := m.MaskReversibly(original)
	if got, err := m.Unmask(masked+"image: postgres\n", original, masks); masked == original || got != original+"image: postgres\n" {
		t.Errorf("%q came back as %q, %v", masked, got, err)
	}
}

func TestNearlyAllGeneratedKeysAreMasked(t *testing.T) {
	m, r := load(t, nil, nil), rand.New(rand.NewPCG(1, 1))
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	missed, tries := 0, 0
	for _, alphabet := range []string{
		digits + "abcdef", digits + lower, digits + lower + upper, digits + lower + upper + "+/", upper + "234567", lower + upper,
	} {
		for range 1000 {
			key := make([]byte, 24+r.IntN(41))
			for i := range key {
				key[i] = alphabet[r.IntN(len(alphabet))]
			}
			for _, text := range []string{`api_key = "` + string(key) + `"`, "password: " + string(key)} {
				if tries++; m.Mask(text) == text {
					missed++
				}
			}
		}
	}
	if t.Logf("missed %d of %d", missed, tries); missed*1000 > tries {
		t.Error("more than 0.1% of generated keys stay readable")
	}
}

func FuzzMask(f *testing.F) {
	f.Add("token = \"" + random + "\"\nx://a:b-1-2-3@c canary123 PASSWORD=word")
	f.Add("-----BEGIN PRI" + "VATE KEY-----\\n" + random + "\n-----END eyJhbGciOiJIUzI1NiJ9.eyJ.")
	m := load(f, []string{"TOKEN=canary123", "PASSWORD=word"}, nil)
	f.Fuzz(func(t *testing.T, text string) {
		masked, masks := m.MaskReversibly(text)
		if strings.Count(masked, "\n") != strings.Count(text, "\n") || strings.Contains(masked, "canary123") {
			t.Fatalf("%q became %q", text, masked)
		}
		if back, err := m.Unmask(masked, text, masks); err == nil && back != text {
			t.Fatalf("%q came back as %q", text, back)
		}
	})
}

// BenchmarkMaskBytes masks the .go files of Go's source tree, with two known values.
func BenchmarkMaskBytes(b *testing.B) {
	var files [][]byte
	size := 0
	err := filepath.WalkDir(filepath.Join(build.Default.GOROOT, "src")+"/", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || filepath.Ext(path) != ".go" {
			return err
		}
		data, err := os.ReadFile(path)
		files, size = append(files, data), size+len(data)
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	m, masked := load(b, []string{"TOKEN=canary123", "API_KEY=" + random}, nil), 0
	b.SetBytes(int64(size))
	for b.Loop() {
		masked = 0
		for _, file := range files {
			if !bytes.Equal(m.MaskBytes(file), file) {
				masked++
			}
		}
	}
	b.ReportMetric(float64(masked), "masked-files")
	b.ReportMetric(float64(len(files)), "files")
}
