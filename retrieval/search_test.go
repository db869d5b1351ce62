package retrieval

import (
	"maps"
	"math"

	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"darn/index"
	"darn/workspace"
)

// shop is the indexed repository in testdata.
type shop struct {
	x  *index.Index
	ws *workspace.Workspace
}

func openShop(t testing.TB, extra ...txtar.File) shop {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	archive.Files = append(archive.Files, extra...)
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	ws, err := workspace.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	x, err := index.Open(t.Context(), ws, index.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = x.Close() })
	return shop{x, ws}
}

func (s shop) search(t testing.TB, q Query) []Hit {
	t.Helper()
	hits, err := Search(t.Context(), s.x, s.ws, q)
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

func places(hits []Hit) (names []string) {
	for _, hit := range hits {
		names = append(names, strings.TrimSpace(hit.Path+" "+hit.Name))
	}
	return names
}

// The regression set: each query's first hit, model-labelled. An answer without a name is any hit in that file.
func TestFirstHit(t *testing.T) {
	s := openShop(t)
	archive, err := txtar.ParseFile("testdata/queries.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range archive.Files {
		hits := s.search(t, Query{Text: string(c.Data), Limit: 3})
		if len(hits) == 0 || places(hits)[0] != c.Name && hits[0].Path != c.Name {
			t.Errorf("%q finds %q, want %s first", c.Data, places(hits), c.Name)
		}
		saved := "\x1b[31m" + strings.ReplaceAll(string(c.Data), "\n", "\r\n")
		if again := s.search(t, Query{Text: saved, Limit: 3}); !slices.Equal(places(again), places(hits)) {
			t.Errorf("with colour and CRLF, %q finds %q, and without them %q", c.Data, places(again), places(hits))
		}
	}
}

var failingCart = Query{
	Text:   "AssertionError: assert 0 == 90",
	Tests:  []string{"tests/test_cart.py::test_total_with_coupon"},
	Frames: []Line{{Path: "tests/test_cart.py", Line: 9}},
	Suspects: []Line{
		{"shop/pricing.py", 8, 1}, {"shop/pricing.py", 4, 0.7}, {"shop/cart.py", 22, 0.7}, {"shop/cart.py", 14, 0.3},
	},
}

func TestCoverageLeads(t *testing.T) {
	hits := openShop(t).search(t, failingCart)
	// clamp shares no word with the failure. Of the two that tie, the test names total.
	want := []string{"shop/pricing.py clamp", "shop/cart.py total", "shop/pricing.py apply_discount", "shop/cart.py __init__"}
	if got := places(hits)[:4]; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if first := hits[0].Signals[0]; first.Name != "coverage" {
		t.Errorf("the main signal is %v", first)
	}
}

func TestFailureWithoutCoverage(t *testing.T) {
	s := openShop(t)
	for want, q := range map[string]Query{
		"web/checkout.ts formatPrice": {Text: "expected 0.5 to be 0.05", Tests: []string{"checkout > rounds to cents"}},
		"auth/token.go VerifyJWT":     {Text: "token_test.go:7: accepted", Tests: []string{"TestVerifyJWT/empty_key"}},
		"shop/pricing.py shipping_cost": {Text: "KeyError: 'FR'\n> rate = {\"NL\": 1, \"DE\": 2}[country]", Tests: []string{"test_empty"}, Frames: []Line{
			{Path: "tests/test_cart.py", Line: 5}, {Path: "shop/cart.py", Line: 34}, {Path: "shop/pricing.py", Line: 12},
		}},
		"auth/token_test.go TestVerifyJWT": {Text: "undefined: x", Frames: []Line{{Path: "auth/token_test.go", Line: 6}}},
	} {
		if got := places(s.search(t, q)); len(got) == 0 || got[0] != want {
			t.Errorf("%q finds %q, want %s first", q.Text, got, want)
		}
	}
}

func TestFilters(t *testing.T) {
	s := openShop(t)
	for want, q := range map[string]Query{
		"vendor/money/format.js formatPrice": {Text: "formatPrice", Path: "vendor"},
		"docs/tokens.md Authentication":      {Text: "jwt", Language: "markdown"},
		"auth/token.go MaxAge":               {Text: "age", Kind: "constant"},
		"server/server.go GET /orders/{id}":  {Text: "orders", Kind: "route"},
	} {
		if got := places(s.search(t, q)); !slices.Equal(got, []string{want}) {
			t.Errorf("%+v finds %q, want only %s", q, got, want)
		}
	}
}

func TestTiesGoByPath(t *testing.T) {
	var twins []txtar.File
	for _, name := range []string{"c", "a", "b"} {
		twins = append(twins, txtar.File{Name: "twins/" + name + ".py", Data: []byte("def zebra():\n    pass\n")})
	}
	got := places(openShop(t, twins...).search(t, Query{Text: "zebra"}))
	if want := []string{"twins/a.py zebra", "twins/b.py zebra", "twins/c.py zebra"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWeightsFitTheSignals(t *testing.T) {
	files, definitions := SignalNames()
	weights := builtInWeights()
	if !slices.Equal(slices.Sorted(slices.Values(files)), slices.Sorted(maps.Keys(weights.Files))) ||
		!slices.Equal(slices.Sorted(slices.Values(definitions)), slices.Sorted(maps.Keys(weights.Definitions))) {
		t.Error("weights.json is for other signals; train it again")
	}
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{
		"", "<!--", "```", "# Title:\n\ncart", "**", "cart.py:99999999999999999999", "cart.py:900", "../..", "a::b\\c", "\xff total", "__",
		`File "/x/shop/cart.py", line 18, in add`, strings.Repeat("é", 300),
	} {
		f.Add(seed)
	}
	s := openShop(f)
	f.Fuzz(func(t *testing.T, text string) {
		q := Query{Text: text, Tests: strings.Fields(text)[:len(strings.Fields(text))%2]}
		hits := s.search(t, q)
		if again := s.search(t, q); !reflect.DeepEqual(places(hits), places(again)) {
			t.Errorf("two answers: %q and %q", places(hits), places(again))
		}
		for i, hit := range hits {
			favour := 0.0
			for _, signal := range hit.Signals {
				favour += max(signal.Share, 0)
			}
			if math.IsNaN(hit.Score) || math.IsInf(hit.Score, 0) || i > 0 && hit.Score > hits[i-1].Score ||
				favour != 0 && math.Abs(favour-1) > 1e-6 || hit.StartLine < 1 || hit.EndLine < hit.StartLine {
				t.Errorf("bad hit %d: %+v", i, hit)
			}
		}
		s.pack(t, hits, 50+len(text)*37%900)
	})
}
