package data

import (
	"bytes"
	"cmp"
	"context"
	"database/sql/driver"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"darn/internal/tool"
	"darn/internal/tool/data/sheet"
	"darn/workspace/secret"
)

//go:embed load.txt
var loadDescription string

// maxFileSize is the size in bytes of the largest file that can be loaded.
const maxFileSize = 256 << 20

type loadArguments struct {
	Path      string `json:"path"`
	Table     string `json:"table,omitempty"`
	Sheet     string `json:"sheet,omitempty"`
	HeaderRow int    `json:"header_row,omitempty" jsonschema:"-1 for none"`
	Decimal   string `json:"decimal,omitempty" enum:"point,comma"`
	Dates     string `json:"dates,omitempty" enum:"dmy,mdy"`
}

func (db *database) load(ctx context.Context, env tool.Env, a loadArguments) (string, error) {
	file, err := tool.OpenRaw(ctx, env, a.Path, maxFileSize)
	if err != nil {
		return "", err
	}
	tables, err := sheet.Read(ctx, file.Path, file.Bytes(), sheet.Options{Sheet: a.Sheet, HeaderRow: a.HeaderRow, Decimal: a.Decimal, Dates: a.Dates})
	if err != nil {
		return "", fmt.Errorf("%s was not loaded: %w", file.Path, err)
	}
	var names, lines []string
	for _, t := range tables {
		name := cmp.Or(a.Table, strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path)))
		if a.Table == "" || len(tables) > 1 {
			name += " " + t.Sheet
		}
		names = append(names, tableName(name))
	}
	names = sheet.Distinct(names)
	loaded := 0
	for i, t := range tables {
		if t.Err != nil {
			lines = append(lines, fmt.Sprintf("%s was not loaded: %v", strings.TrimSpace(file.Path+" "+t.Sheet), t.Err))
			continue
		}
		if slices.Contains(db.tables(ctx), names[i]) {
			t.Notes = append(t.Notes, "It replaces the table of that name.")
		}
		if err := db.store(ctx, names[i], t, env.Workspace().Secrets()); err != nil {
			return "", fmt.Errorf("%s was not loaded: %w", file.Path, db.explain(ctx, err))
		}
		loaded++
		lines = append(lines, summary(names[i], t))
	}
	if loaded == 0 {
		return "", errors.New(strings.Join(lines, "\n"))
	}
	if len(tables) == 1 {
		start, err := db.show(ctx, "SELECT * FROM "+quote(names[0])+" LIMIT 3", env.Budget()/2)
		return lines[0] + "\nIt starts:\n" + start, err
	}
	return strings.Join(lines, "\n"), nil
}

// tableName needs no quoting, which small models get wrong.
func tableName(from string) string {
	name := strings.ToLower(strings.Join(strings.FieldsFunc(from, isGap), "_"))
	if spell(name) != name || strings.HasPrefix(name, "sqlite_") {
		return "t_" + name
	}
	return name
}

func summary(name string, t *sheet.Table) string {
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, spell(c.Name)+" "+string(c.Type))
	}
	head := fmt.Sprintf("Loaded the table %s: %s.", name, count(t.Len(), "row"))
	return strings.Join(slices.Concat([]string{head}, t.Notes, []string{"Columns: " + strings.Join(columns, ", ")}), "\n")
}

// dateColumn is text to SQLite and to the driver, which would parse a DATE.
const dateColumn = "date_text"

// store makes a table, or leaves the one of that name as it was.
func (db *database) store(ctx context.Context, name string, t *sheet.Table, secrets *secret.Masker) error {
	db.loading = true
	defer func() { db.loading = false }()
	tx, err := db.conn.BeginTx(ctx, driver.TxOptions{})
	if err != nil {
		return err
	}
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, quote(c.Name)+" "+strings.Replace(string(c.Type), string(sheet.Date), dateColumn, 1))
	}
	_, err = db.conn.ExecContext(ctx, fmt.Sprintf("DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s (%s)", quote(name), strings.Join(columns, ", ")), nil)
	if err == nil {
		err = db.insert(ctx, name, t, secrets)
	}
	if err != nil {
		_ = tx.Rollback() // after some faults SQLite has done so itself
		return err
	}
	return tx.Commit()
}

// insert masks secrets on the way in. Masking results would not do: SQL can cut a secret up.
func (db *database) insert(ctx context.Context, name string, t *sheet.Table, secrets *secret.Masker) error {
	prepared, err := db.conn.PrepareContext(ctx, fmt.Sprintf("INSERT INTO %s VALUES (?%s)", quote(name), strings.Repeat(", ?", len(t.Columns)-1)))
	if err != nil {
		return err
	}
	defer prepared.Close()
	steady := context.WithoutCancel(ctx) // the driver would watch ctx anew for each row
	values, masked := make([]driver.NamedValue, len(t.Columns)), map[string]bool{}
	var labelled []byte
	for row := range t.Len() {
		for i, c := range t.Columns {
			values[i] = driver.NamedValue{Ordinal: i + 1, Value: t.Value(row, i)}
			text, _ := values[i].Value.(string)
			if c.Type != sheet.Text || text == "" {
				continue
			}
			// Some values are secret only under a name such as api_key.
			labelled = append(append(append(append(labelled[:0], c.Name...), "=\""...), text...), '"')
			if safe := secrets.MaskBytes(labelled); !bytes.Equal(safe, labelled) {
				safe = bytes.TrimPrefix(safe, []byte(secrets.Mask(c.Name)+"=\""))
				values[i].Value, masked[c.Name] = string(bytes.TrimSuffix(safe, []byte(`"`))), true
			}
		}
		if _, err := prepared.(driver.StmtExecContext).ExecContext(steady, values); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	for _, c := range t.Columns {
		if masked[c.Name] {
			t.Notes = append(t.Notes, fmt.Sprintf("%q holds secrets, which are masked.", c.Name))
		}
	}
	return nil
}
