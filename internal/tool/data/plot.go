package data

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"path"
	"strings"

	"darn/internal/tool"
	"darn/internal/tool/data/chart"
)

//go:embed plot.txt
var plotDescription string

// The most rows that a plot takes.
const (
	maxPoints = 10_000_000
	maxBars   = 100
)

type plotArguments struct {
	Kind  string `json:"kind" enum:"histogram,scatter,bar"`
	SQL   string `json:"sql"`
	Path  string `json:"path"`
	Title string `json:"title,omitempty"`
}

func (db *database) plot(ctx context.Context, env tool.Env, a plotArguments) (string, error) {
	encode := map[string]func(*chart.Picture) ([]byte, error){".png": (*chart.Picture).PNG, ".svg": (*chart.Picture).SVG}[strings.ToLower(path.Ext(a.Path))]
	if encode == nil {
		return "", fmt.Errorf("%s must end in .png or .svg", a.Path)
	}
	s := series{env: env, kind: a.Kind}
	if err := db.run(ctx, a.SQL, reader{header: s.header, row: s.row}); err != nil {
		return "", err
	}
	if len(s.numbers[len(s.names)-1]) == 0 {
		return "", errors.New("the query gives nothing to draw")
	}
	var picture *chart.Picture
	x, y := chart.Series{Name: s.names[0], Values: s.numbers[0]}, chart.Series{Name: s.names[len(s.names)-1], Values: s.numbers[1]}
	switch a.Kind {
	case "histogram":
		picture = chart.Histogram(cmp.Or(a.Title, x.Name), x)
	case "scatter":
		picture = chart.Scatter(cmp.Or(a.Title, y.Name+" against "+x.Name), x, y)
	default:
		picture = chart.Bars(cmp.Or(a.Title, y.Name+" by "+x.Name), s.labels, y)
	}
	content, err := encode(picture)
	if err != nil {
		return "", err
	}
	what := fmt.Sprintf("a %s plot of %s", a.Kind, count(max(len(x.Values), len(y.Values)), "row"))
	if s.skipped > 0 {
		what += fmt.Sprintf(" (%d more had a missing value)", s.skipped)
	}
	if err := env.Save(ctx, a.Path, content, what+", from\n"+a.SQL); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %s: %s.", a.Path, what), nil
}

// series gathers what a plot draws.
type series struct {
	env     tool.Env
	kind    string
	names   []string
	labels  []string
	numbers [2][]float64 // by column
	skipped int
}

func (s *series) header(names []string) error {
	s.names = names
	wanted := map[string][]string{"histogram": {"x"}, "scatter": {"x", "y"}, "bar": {"label", "value"}}[s.kind]
	if len(names) != len(wanted) {
		return fmt.Errorf("a %s plot takes SELECT %s, but the query gives %s", s.kind, strings.Join(wanted, ", "), count(len(names), "column"))
	}
	return nil
}

func (s *series) row(values []any) error {
	if values[len(values)-1] == nil || values[0] == nil && s.kind != "bar" {
		s.skipped++
		return nil
	}
	if len(s.labels) == maxBars || len(s.numbers[0]) == maxPoints {
		return fmt.Errorf("a plot takes at most %d bars or %d points; use GROUP BY or LIMIT", maxBars, maxPoints)
	}
	for i, value := range values {
		switch number := numeric(value); {
		case i == 0 && s.kind == "bar":
			s.labels = append(s.labels, shorten(showValue(value), chart.LabelLength))
		case math.IsNaN(number) || math.Abs(number) > chart.Largest:
			return fmt.Errorf("%s holds %s, which is no number that can be drawn; for text or dates, plot counts or sums as a bar", spell(s.names[i]), showValue(value))
		default:
			s.numbers[i] = append(s.numbers[i], number)
		}
	}
	return refuseMasks(s.env, s.names, values)
}
