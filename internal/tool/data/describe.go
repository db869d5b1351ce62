package data

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/mattn/go-sqlite3"

	"darn/internal/tool"
	"darn/internal/tool/data/sheet"
)

//go:embed describe.txt
var describeDescription string

type describeArguments struct {
	Table string `json:"table,omitempty"`
}

func (db *database) describe(ctx context.Context, _ tool.Env, a describeArguments) (string, error) {
	if a.Table == "" {
		return db.overview(ctx), nil
	}
	table := strings.Trim(a.Table, "\"`")
	size, err := db.all(ctx, "SELECT count(*) FROM "+quote(table))
	if err != nil {
		return "", err
	}
	lines := []string{fmt.Sprintf("%s: %s", spell(table), count(int(numeric(size[0][0])), "row"))}
	names, types := db.columns(ctx, table)
	for i, name := range names {
		line, err := db.profile(ctx, quote(table), quote(name), types[i])
		if err != nil {
			return "", err
		}
		lines = append(lines, spell(name)+" "+line)
	}
	return strings.Join(lines, "\n"), nil
}

// profile sums up one column: by its spread if it holds numbers, else by its commonest values.
func (db *database) profile(ctx context.Context, table, column, declared string) (string, error) {
	rows, err := db.all(ctx, fmt.Sprintf(`SELECT count(*) - count(%[2]s), typeof(max(%[2]s)), min(%[2]s), max(%[2]s) FROM %[1]s`, table, column))
	if err != nil {
		return "", err
	}
	missing, kind := rows[0][0], fmt.Sprint(rows[0][1])
	line := fmt.Sprintf("%d missing", missing)
	span := fmt.Sprintf(", min %s, max %s", showValue(rows[0][2]), showValue(rows[0][3]))
	switch {
	case kind == "null":
		return "empty: " + line, nil
	case declared == dateColumn:
		return "date: " + line + span, nil
	case declared == string(sheet.Boolean):
		kind = declared
	case kind == "integer" || kind == "real":
		if rows, err = db.all(ctx, fmt.Sprintf("SELECT avg(%[2]s), median(%[2]s), stddev(%[2]s) FROM %[1]s", table, column)); err != nil {
			return "", err
		}
		line += span
		for i, name := range []string{"mean", "median", "stddev"} {
			if value, ok := rows[0][i].(float64); ok {
				line += fmt.Sprintf(", %s %s", name, sheet.Format(rounded(value, 9)))
			}
		}
		return kind + ": " + line, nil
	}
	rows, err = db.all(ctx, fmt.Sprintf("SELECT %[2]s, count(*), count(*) OVER () FROM %[1]s WHERE %[2]s NOTNULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3", table, column))
	if err != nil || len(rows) == 0 {
		return "", err
	}
	var commonest []string
	for _, row := range rows {
		commonest = append(commonest, fmt.Sprintf("%s (%d)", shorten(showValue(row[0]), 40), row[1]))
	}
	return fmt.Sprintf("%s: %s, %d distinct, commonest %s", kind, line, rows[0][2], strings.Join(commonest, ", ")), nil
}

// overview names every table and column.
func (db *database) overview(ctx context.Context) string {
	var tables []string
	for _, table := range db.tables(ctx) {
		names, _ := db.columns(ctx, table)
		for i, name := range names {
			names[i] = spell(name)
		}
		tables = append(tables, fmt.Sprintf("%s(%s)", spell(table), strings.Join(names, ", ")))
	}
	if len(tables) == 0 {
		return "No table is loaded; call load_data first."
	}
	return "The tables are: " + strings.Join(tables, "; ")
}

func (db *database) tables(ctx context.Context) (names []string) {
	// Only a cancelled turn can fail here, and nobody reads its answer.
	rows, _ := db.all(ctx, "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY name")
	for _, row := range rows {
		names = append(names, fmt.Sprint(row[0]))
	}
	return names
}

// columns returns names and declared types. A view whose table was dropped has none.
func (db *database) columns(ctx context.Context, table string) (names, types []string) {
	rows, err := db.conn.QueryContext(ctx, "SELECT * FROM "+quote(table)+" LIMIT 0", nil)
	if err != nil {
		return nil, nil
	}
	defer rows.Close()
	return rows.Columns(), rows.(*sqlite3.SQLiteRows).DeclTypes()
}
