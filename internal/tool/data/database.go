package data

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// The most bytes for all tables and their queries, and for one value or row.
const (
	maxMemory = 2 << 30
	maxValue  = 16 << 20
)

// database is one connection. It needs no lock, since calls come one at a time.
type database struct {
	conn      *sqlite3.SQLiteConn
	timeLimit time.Duration
	loading   bool // darn's own transaction is under way
}

func openDatabase(ctx context.Context, timeLimit time.Duration) (*database, error) {
	conn, err := new(sqlite3.SQLiteDriver).Open(":memory:")
	if err != nil {
		return nil, err
	}
	db := &database{conn: conn.(*sqlite3.SQLiteConn), timeLimit: timeLimit}
	_, err = db.conn.ExecContext(ctx, fmt.Sprintf("PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = %d", int64(maxMemory)), nil)
	if err = errors.Join(err, addFunctions(db.conn)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	db.conn.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, maxValue)
	db.conn.RegisterAuthorizer(db.authorize)
	return db, nil
}

// authorize allows only what stays within the tables. That leaves out ATTACH,
// and with it VACUUM INTO, as well as pragmas, triggers and virtual tables.
func (db *database) authorize(action int, _, name, _ string) int {
	const recursive = 33 // SQLITE_RECURSIVE, which the driver does not name
	allowed := false
	switch action {
	case sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, recursive,
		sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE,
		sqlite3.SQLITE_CREATE_TABLE, sqlite3.SQLITE_ALTER_TABLE, sqlite3.SQLITE_DROP_TABLE,
		sqlite3.SQLITE_CREATE_VIEW, sqlite3.SQLITE_DROP_VIEW,
		sqlite3.SQLITE_CREATE_INDEX, sqlite3.SQLITE_REINDEX, sqlite3.SQLITE_DROP_INDEX:
		allowed = true
	case sqlite3.SQLITE_FUNCTION:
		allowed = name != "load_extension" && name != "fts3_tokenizer"
	case sqlite3.SQLITE_TRANSACTION:
		allowed = db.loading
	}
	if allowed {
		return sqlite3.SQLITE_OK
	}
	return sqlite3.SQLITE_DENY
}

// reader takes a statement's result. Values are nil, int64, float64, bool or
// string, in a slice that is used again.
type reader struct {
	header    func(names []string) error // may be nil
	row       func(values []any) error
	mayChange bool // the statement need not be a SELECT
}

// run carries out one statement, within the time limit.
func (db *database) run(ctx context.Context, sql string, to reader) error {
	sql, err := oneStatement(sql)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, db.timeLimit)
	defer cancel()
	err = db.stream(limited, sql, to)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("the query was stopped after %s; make it simpler, or have the user raise DARN_COMMAND_TIMEOUT", db.timeLimit)
	}
	return db.explain(ctx, err)
}

func (db *database) stream(ctx context.Context, sql string, to reader) error {
	prepared, err := db.conn.PrepareContext(ctx, sql)
	if err != nil {
		return err
	}
	statement := prepared.(*sqlite3.SQLiteStmt)
	defer statement.Close()
	if !to.mayChange && !statement.Readonly() {
		return errors.New("sql must be a SELECT")
	}
	if statement.NumInput() > 0 {
		return errors.New("write the values into the statement, in place of ? or :name")
	}
	rows, err := statement.QueryContext(ctx, nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	names := rows.Columns()
	for i, name := range names {
		names[i] = strings.ReplaceAll(name, "`", "") // an expression is named by its text
	}
	if to.header != nil {
		err = to.header(names)
	}
	raw, values := make([]driver.Value, len(names)), make([]any, len(names))
	for err == nil {
		if err = rows.Next(raw); err == nil {
			for i, value := range raw {
				values[i] = plain(value)
			}
			err = to.row(values)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// plain narrows the driver's values to those that every file can hold.
func plain(value driver.Value) any {
	switch value := value.(type) {
	case []byte:
		return fmt.Sprintf("x'%x'", value)
	case time.Time: // from a column that a statement declared as DATE
		return strings.TrimSuffix(value.Format(time.DateTime), " 00:00:00")
	case float64:
		if math.IsInf(value, 0) {
			return fmt.Sprint(value)
		}
	}
	return value
}

// all returns every row of a small result.
func (db *database) all(ctx context.Context, sql string) (rows [][]any, err error) {
	err = db.run(ctx, sql, reader{row: func(values []any) error {
		rows = append(rows, append([]any{}, values...))
		return nil
	}})
	return rows, err
}

// explain adds to SQLite's error what the model needs to mend the statement.
func (db *database) explain(ctx context.Context, err error) error {
	fault, ok := errors.AsType[sqlite3.Error](err)
	switch {
	case !ok:
		return err
	case fault.Code == sqlite3.ErrAuth || strings.Contains(err.Error(), "not authorized"):
		return errors.New("that is not allowed: SQL reaches only the loaded tables. Use load_data, describe_data and export_data for the rest")
	case fault.Code == sqlite3.ErrNomem:
		return fmt.Errorf("the tables and the query need over %d GiB of memory; drop a table, or ask for less", maxMemory>>30)
	case strings.HasPrefix(err.Error(), "no such column"):
		return fmt.Errorf("%w. Text goes in 'single quotes', and names in \"double\" ones. %s", err, db.overview(ctx))
	case strings.HasPrefix(err.Error(), "no such table"), strings.Contains(err.Error(), "syntax error"):
		return fmt.Errorf("%w. %s", err, db.overview(ctx))
	}
	return err
}
