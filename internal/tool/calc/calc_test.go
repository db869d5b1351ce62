package calc

import (
	"fmt"
	"go/constant"
	gotoken "go/token"
	"go/types"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestValues(t *testing.T) {
	for expression, want := range map[string]string{
		"0.1 + 0.2": "0.3", "7/2": "3.5", "1/3": "1/3, about 0.333333333333333", "010 + 0x1e + 0b11": "43",
		"2^64 + 1": "18446744073709551617", "2**3**2": "512", "-2^2": "-4", "2^-2": "0.25", "2*3^2": "18",
		"-7 // 2": "-4", "-7 % 3": "2", "7%3": "1", "7.5 mod 2": "1.5", "20!": "2432902008176640000",
		"6 × 7 − 2 ÷ 4 =": "41.5", "1_000 * 1.5E3": "1500000", ".5 + 5.": "5.5",
		"sqrt(1.44)": "1.2", "Math.sqrt(2)": "about 1.4142135623731", "2*pi": "about 6.28318530717959",
		"round(2.675, 2)": "2.68", "round(-2.5)": "-3", "ceil(-1.5) + floor(-1.5)": "-3", "max(1, 5, 3) - min(2, abs(-1))": "4",
		"round((1 + 0.05/365)^(365*30), 6)": "about 4.481229",
	} {
		if got, err := Evaluate(expression); got != want {
			t.Errorf("%s = %q, %v; want %s", expression, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for expression, want := range map[string]string{
		"": "ends too soon", "1/0": "by zero", "5 % 0": "by zero", "0^-1": "by zero", "(1": "not closed", "1)": "out of place",
		"1,234 + 1": "no commas", "2 3": "out of place", "5!!": "out of place", "15% of 80": "15/100", "90 + 10% - 5": "15/100",
		"9^9^9": "the limit", "1e999999999": "the limit", "10^9000 * 10^9000": "the limit", "99999!": "0 to 3000",
		"sqrt(-1)": "no real number", "ln(0)": "no real number", "(1e-400)^0.3": "beyond", "log(10)": "log10",
		strings.Repeat("(", 5000): "in parts",
	} {
		if got, err := Evaluate(expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s = %q, %v; want an error with %q", expression, got, err, want)
		}
	}
}

func TestAgreesWithGoConstants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var generate func(depth int) string
	generate = func(depth int) string {
		if depth == 0 {
			return fmt.Sprintf("%d.%d", random.IntN(200)-100, random.IntN(100))
		}
		return fmt.Sprintf([]string{"%s %c %s", "(%s %c %s)"}[random.IntN(2)], generate(random.IntN(depth)), "+-*/"[random.IntN(4)], generate(depth-1))
	}
	for range 500 {
		expression := generate(4)
		want, wantErr := types.Eval(gotoken.NewFileSet(), nil, gotoken.NoPos, expression)
		got, err := Evaluate(expression)
		if (err != nil) != (wantErr != nil) {
			t.Fatalf("%s: %v, and Go says %v", expression, err, wantErr)
		}
		exact, _, _ := strings.Cut(got, ",")
		if value, _ := new(big.Rat).SetString(exact); err == nil && !constant.Compare(constant.Make(value), gotoken.EQL, want.Value) {
			t.Fatalf("%s = %s, want %s", expression, got, want.Value.ExactString())
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	for _, seed := range []string{"2^-(3!) % 0x1f", "round(sqrt(2), 3) // max(1e3, .5)", "((("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if got, err := Evaluate(expression); (got == "") == (err == nil) || len(got) > 2*mostBits {
			t.Errorf("%q = %.50q, %v", expression, got, err)
		}
	})
}
