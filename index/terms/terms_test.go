package terms

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func all(text string) (found []string) {
	Each([]byte(text), func(term []byte) { found = append(found, string(term)) })
	return found
}

func TestEach(t *testing.T) {
	for text, want := range map[string]string{
		"VerifyJWT":               "verifi jwt verifyjwt",
		"verify_jwt":              "verifi jwt verifyjwt",
		"HTTPServer":              "http serv httpserv",
		"listURLs":                "list url listurl",
		"__init__":                "init",
		"sha256 x 0xFF 404 12345": "sha sha256 404",
		"if this is the string":   "string",
		"GrößeÄnderung\xffnaïve":  "größ änderung größeänderung naïv",
		"用户登录":                    "用户 户登 登录",
		strings.Repeat("ab", 60):  "",
	} {
		if got := strings.Join(all(text), " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestFormsOfAWordMeet(t *testing.T) {
	for _, forms := range []string{
		"parse parses parser parsing parsed", "query queries queried", "class classes", "status statuses",
		"validate validation validator validating", "serialize serializer serialization", "render rendering renders",
		"map maps mapping mapped", "configure configuration", "QuerySet queryset querysets", "call called caller",
	} {
		words := strings.Fields(forms)
		first := all(words[0])
		for _, word := range words[1:] {
			if !slices.Contains(all(word), first[len(first)-1]) {
				t.Errorf("%s gives %q, %s gives %q", words[0], first, word, all(word))
			}
		}
	}
}

func FuzzEach(f *testing.F) {
	f.Add("parseHTTP2Frame 用户 " + strings.Repeat("Ⱥ", maxWord/2))
	f.Fuzz(func(t *testing.T, text string) {
		input := []byte(text)
		Each(input, func(term []byte) {
			if len(term) < 2 || !utf8.Valid(term) {
				t.Errorf("bad term %q", term)
			}
		})
		if string(input) != text {
			t.Error("the text was changed")
		}
	})
}
