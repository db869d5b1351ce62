package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"darn/retrieval"
)

func TestFitRecoversKnownWeights(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	truth := model{2, -1, -2, 0} // the first signal counts only in long queries
	var choices []choice
	for n := range 4000 {
		c := choice{Brevity: float64(n % 2), Weight: 1, Right: make([]bool, 8)}
		for range c.Right {
			c.Values = append(c.Values, []float64{random.NormFloat64(), random.NormFloat64()})
		}
		scores := truth.scores(c)
		for i := range scores {
			scores[i] -= math.Log(random.ExpFloat64()) // the best is then a draw from the softmax
		}
		c.Right[slices.Index(scores, slices.Max(scores))] = true
		choices = append(choices, c)
	}
	got, err := fit(choices, 2)
	if err != nil || !floats.EqualApprox(got, truth, 0.12) {
		t.Errorf("got %.2f, %v; want %v", got, err, truth)
	}
}

func TestTrainFromRepositories(t *testing.T) {
	dir := t.TempDir()
	var set strings.Builder
	for _, name := range []string{"one", "two"} {
		commit := makeRepository(t, filepath.Join(dir, "owner+"+name, "repo"))
		fmt.Fprintf(&set, `{"mirror": "owner/%s", "commit": %q, "query": "Apples do not ripen\nNor pears.", "files": ["a.py"], "lines": {"a.py": [[2, 2]]}}`+"\n", name, commit)
	}
	write(t, filepath.Join(dir, "fruit.jsonl"), set.String())
	var report strings.Builder
	out := filepath.Join(dir, "weights.json")
	if err := run(t.Context(), []string{"-mirrors", dir, "-out", out, filepath.Join(dir, "fruit.jsonl")}, &report); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"fruit, one file (2) 100.0/100.0/100.0", "every changed range shown 100.0%"} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("want %q in:\n%s", want, &report)
		}
	}
	var weights retrieval.Weights
	data, _ := os.ReadFile(out)
	if err := json.Unmarshal(data, &weights); err != nil || weights.Files["text"][0] <= 0 || weights.Definitions["name"][0] <= 0 {
		t.Errorf("%v in:\n%s", err, data)
	}
}

func makeRepository(t *testing.T, dir string) (commit string) {
	write(t, filepath.Join(dir, "a.py"), "def ripen(apples):\n    return apples\n\ndef peel(pears):\n    return pears\n")
	write(t, filepath.Join(dir, "b.py"), "def sell(pears):\n    return pears\n")
	for _, line := range []string{"init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first", "rev-parse HEAD"} {
		var err error
		if commit, err = git(t.Context(), dir, strings.Fields(line)...); err != nil {
			t.Fatal(err)
		}
	}
	return commit
}

func write(t *testing.T, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}
