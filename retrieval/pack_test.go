package retrieval

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"darn/index"
	"darn/index/syntax"
)

// pack checks what holds for every packing: the budget, true line numbers and no repeats.
func (s shop) pack(t testing.TB, hits []Hit, budget int, uses ...index.Match) []Snippet {
	t.Helper()
	snippets, err := Pack(t.Context(), s.x, s.ws, hits, budget, uses...)
	if err != nil {
		t.Fatal(err)
	}
	source, spent := newSources(s.ws), 0
	for i, a := range snippets {
		spent += cost(a.Path, a.Text)
		if !a.Outline && a.Text != source.text(a.Path, a.StartLine, a.EndLine) {
			t.Errorf("%s:%d-%d has other text: %q", a.Path, a.StartLine, a.EndLine, a.Text)
		}
		for _, b := range snippets[:i] {
			if !a.Outline && a.Path == b.Path && a.StartLine <= b.EndLine && b.StartLine <= a.EndLine {
				t.Errorf("%s:%d-%d repeats %d-%d", a.Path, a.StartLine, a.EndLine, b.StartLine, b.EndLine)
			}
		}
	}
	if spent > budget {
		t.Errorf("%d tokens for a budget of %d", spent, budget)
	}
	return snippets
}

func joined(snippets []Snippet) string {
	var text strings.Builder
	for _, s := range snippets {
		text.WriteString(s.Text)
	}
	return text.String()
}

func TestPackKeepsToEveryBudget(t *testing.T) {
	s := openShop(t)
	for _, q := range []Query{failingCart, {Text: "cart items"}, {Text: "see README.md, Makefile and auth/token.go for the price"}} {
		hits := s.search(t, q)
		for budget := -7; budget < 1500; budget += 31 {
			s.pack(t, hits, max(budget, 0))
		}
	}
}

func TestPackAddsWhatADefinitionNeeds(t *testing.T) {
	s := openShop(t)
	snippets := s.pack(t, s.search(t, Query{Text: "Cart.total"}), 2000)
	if first := snippets[0]; first.Name != "total" || first.Partial || first.WholeFile || first.Why == "" {
		t.Errorf("first is %+v", first)
	}
	text := joined(snippets)
	for _, want := range []string{"class Cart", "from decimal import Decimal", "def apply_discount(amount, coupon)", "def test_total_with_coupon()"} {
		if strings.Count(text, want) != 1 {
			t.Errorf("want %q once in:\n%s", want, text)
		}
	}
	for _, unwanted := range []string{"coupon.percent", "def merge"} {
		if strings.Contains(text, unwanted) {
			t.Errorf("%q is not needed in:\n%s", unwanted, text)
		}
	}
}

func TestPackShowsTheFailingTest(t *testing.T) {
	s := openShop(t)
	snippets := s.pack(t, s.search(t, failingCart), 1000)
	if first := snippets[0]; first.Path != "shop/pricing.py" || !first.WholeFile {
		t.Errorf("a small file should go whole: %+v", first)
	}
	text := joined(snippets)
	for _, want := range []string{"assert Cart().total(Coupon(10)) == 90", "def total", "from shop.pricing import (\n    apply_discount,\n)\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestOnlyALargeBudgetTakesLongShots(t *testing.T) {
	s := openShop(t)
	hits := s.search(t, failingCart)
	tight, large := joined(s.pack(t, hits, 1000)), joined(s.pack(t, hits, 4000))
	if strings.Contains(tight, "def __init__") || !strings.Contains(large, "def __init__") || strings.Contains(large, "VerifyJWT") {
		t.Errorf("tight:\n%s\nlarge:\n%s", tight, large)
	}
}

func TestPackKeepsRoomForUses(t *testing.T) {
	s := openShop(t)
	hits := s.search(t, Query{Text: "rename VerifyJWT"})
	uses, err := Uses(t.Context(), s.x, []string{"VerifyJWT"})
	if err != nil {
		t.Fatal(err)
	}
	for budget := 0; budget < 1200; budget += 37 {
		text := joined(s.pack(t, hits, budget, uses...))
		if budget > 600 && !strings.Contains(text, "auth.VerifyJWT(auth.Bearer") {
			t.Errorf("%d tokens lack the caller:\n%s", budget, text)
		}
	}
}

func TestTypicalIsAWholeDefinitionThatFits(t *testing.T) {
	const text = "def helper():\n    pass\nclass A:\n    pass\nclass B:\n    x = 1\n    y = 2\nclass C:\n    x = 1\n    y = 2\n    z = 3\n"
	small := cost("a.py", "class A:\n    pass\n")
	for budget, want := range map[int]string{1000: "class B:\n    x = 1\n    y = 2\n", small: "class A:\n    pass\n", small - 1: ""} {
		if got := joined(Typical("a.py", text, budget)); got != want {
			t.Errorf("%d tokens: got %q, want %q", budget, got, want)
		}
	}
}

func TestPackTakesHitsFromSeveralSearches(t *testing.T) {
	s := openShop(t)
	own := Hit{Path: "src/stock.rs", Symbol: syntax.Symbol{StartLine: 1, EndLine: 3}}
	hits := slices.Concat(s.search(t, Query{Text: "Limiter.Allow"}), []Hit{own}, s.search(t, failingCart))
	text := joined(s.pack(t, hits, 3000))
	for _, want := range []string{"Allow() bool", "fn reserve", "def clamp", "Coupon(10)"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestPackIncludesNamedFiles(t *testing.T) {
	s := openShop(t)
	hits := s.search(t, Query{Text: "Describe VerifyJWT of auth/token.go and its signature check in README.md", Limit: 1})
	if text := joined(s.pack(t, hits, 1000)); !strings.Contains(text, "# Shop") || !strings.Contains(text, "func VerifyJWT") {
		t.Errorf("got:\n%s", text)
	}
}

func TestPackShowsAllOfTheFileThatAShortTaskNames(t *testing.T) {
	s := openShop(t)
	hits := s.search(t, Query{Text: "add a clear method to cart.py"})
	if first := s.pack(t, hits, 3000)[0]; first.Path != "shop/cart.py" || !first.WholeFile {
		t.Errorf("first is %+v", first)
	}
}

func TestPackWindowsALongDefinition(t *testing.T) {
	lines := []string{"def migrate():"}
	for i := range 400 {
		lines = append(lines, fmt.Sprintf("    step(%d)", i))
	}
	lines[250] = "    drop_giraffe_table()"
	s := openShop(t, txtar.File{Name: "migrate.py", Data: []byte(strings.Join(lines, "\n"))})
	for _, q := range []Query{{Text: "giraffe"}, {Text: "oops", Frames: []Line{{Path: "migrate.py", Line: 251}}}} {
		first := s.pack(t, s.search(t, q), 400)[0]
		if !first.Partial || first.Name != "migrate" || first.StartLine > 241 || first.EndLine < 261 {
			t.Errorf("%q: got lines %d-%d, partial: %v", q.Text, first.StartLine, first.EndLine, first.Partial)
		}
	}
}

func TestPackSurvivesChangedFiles(t *testing.T) {
	s := openShop(t)
	hits := s.search(t, failingCart)
	if err := cmp.Or(
		os.Remove(filepath.Join(s.ws.Root(), "shop/pricing.py")),
		os.WriteFile(filepath.Join(s.ws.Root(), "shop/cart.py"), []byte("x = 1\n"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(s.pack(t, hits, 2000), func(s Snippet) bool { return s.Text == "" }) {
		t.Error("an empty snippet")
	}
}
