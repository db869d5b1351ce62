// Package data is the chat's tools for tables. Files are loaded into an SQLite
// database in memory, which can itself reach no file: what it reads and writes
// goes through the workspace.
package data

import (
	"context"
	"time"

	"darn/internal/tool"
)

// Set is the tools named "data". Its tables last as long as the session, and a
// statement may run for timeLimit.
func Set(timeLimit time.Duration) tool.Set {
	return tool.Set{Name: "data", Open: func(ctx context.Context) (tool.Kit, error) {
		db, err := openDatabase(ctx, timeLimit)
		if err != nil {
			return tool.Kit{}, err
		}
		return tool.Kit{Close: db.conn.Close, Tools: []tool.Tool{
			tool.New("load_data", loadDescription, db.load),
			tool.New("describe_data", describeDescription, db.describe),
			tool.New("query_data", queryDescription, db.query),
			tool.New("export_data", exportDescription, db.export),
			tool.New("plot_data", plotDescription, db.plot),
		}}, nil
	}}
}
