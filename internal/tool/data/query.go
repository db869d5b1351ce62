package data

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"darn/internal/tokens"
	"darn/internal/tool"
	"darn/internal/tool/data/sheet"
)

//go:embed query.txt
var queryDescription string

// The most that a result shows, if the budget allows.
const (
	shownRows       = 50
	shownCharacters = 200
)

// countedRows is where counting the rest stops, so that a careless join answers at once.
const countedRows = 100_000

var errEnough = errors.New("enough rows")

type queryArguments struct {
	SQL string `json:"sql"`
}

func (db *database) query(ctx context.Context, env tool.Env, a queryArguments) (string, error) {
	return db.show(ctx, a.SQL, env.Budget())
}

// show runs a statement, and returns the rows that fit a budget with a count of the rest.
func (db *database) show(ctx context.Context, sql string, budget int) (string, error) {
	const remark = 40 // tokens
	var lines []string
	total := 0
	err := db.run(ctx, sql, reader{
		mayChange: true,
		header: func(names []string) error {
			lines = []string{strings.Join(names, " | ")}
			budget -= tokens.Count(lines[0]) + remark
			return nil
		},
		row: func(values []any) error {
			if total++; total > countedRows {
				return errEnough
			}
			if total > shownRows || budget < 0 && total > 1 {
				return nil
			}
			line := showRow(values)
			if budget -= tokens.Count(line) + 1; budget >= 0 || total == 1 {
				lines = append(lines, line)
			}
			return nil
		},
	})
	switch shown := len(lines) - 1; {
	case errors.Is(err, errEnough):
		lines = append(lines, fmt.Sprintf("[The first %d of over %d rows; aggregate, filter or export them]", shown, countedRows))
	case err != nil:
		return "", err
	case total == 0 && lines[0] == "":
		return "Done; no file was changed. " + db.overview(ctx), nil
	case total == 0:
		lines = append(lines, "[No rows]")
	case shown < total:
		lines = append(lines, fmt.Sprintf("[The first %d of %d rows; aggregate, filter or export them]", shown, total))
	}
	return strings.Join(lines, "\n"), nil
}

func showRow(values []any) string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = showValue(value)
	}
	return strings.Join(cells, " | ")
}

func showValue(value any) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case float64:
		return sheet.Format(rounded(value, 14)) // hides the noise in 0.1 + 0.2
	case string:
		text := shorten(value, shownCharacters)
		if text == "" || text == "NULL" || strings.ContainsAny(text, "|\n\r\t") {
			return strconv.Quote(text)
		}
		return text
	}
	return sheet.Format(value)
}

func rounded(value float64, digits int) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return value
}

func shorten(text string, characters int) string {
	if short := fmt.Sprintf("%.*s", characters, text); short != text {
		return short + "…"
	}
	return text
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
