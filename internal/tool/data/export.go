package data

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"darn/internal/tool"
	"darn/internal/tool/data/sheet"
	"darn/workspace"
)

//go:embed export.txt
var exportDescription string

type exportArguments struct {
	SQL  string `json:"sql"`
	Path string `json:"path"`
}

func (db *database) export(ctx context.Context, env tool.Env, a exportArguments) (string, error) {
	file, err := sheet.NewWriter(a.Path)
	if err != nil {
		return "", err
	}
	var names []string
	rows := 0
	err = db.run(ctx, a.SQL, reader{
		header: func(given []string) error {
			names = given
			return file.Header(names)
		},
		row: func(values []any) error {
			if rows++; file.Size() > workspace.MaxRawSize {
				return fmt.Errorf("the file would be over the limit of %d MiB; export it in parts", workspace.MaxRawSize>>20)
			}
			if err := refuseMasks(env, names, values); err != nil {
				return err
			}
			return file.Row(values)
		},
	})
	if err != nil {
		return "", err
	}
	content, err := file.Finish()
	if err != nil {
		return "", err
	}
	what := fmt.Sprintf("%s of %s", count(rows, "row"), strings.Join(names, ", "))
	if err := env.Save(ctx, a.Path, content, what+", from\n"+a.SQL); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %s: %s.", a.Path, what), nil
}

// refuseMasks keeps a mask out of the user's files, where it would pass for the value.
func refuseMasks(env tool.Env, names []string, values []any) error {
	for i, value := range values {
		if text, ok := value.(string); ok {
			if _, err := env.Workspace().Secrets().Unmask(text, "", nil); err != nil {
				return fmt.Errorf("%s holds masked secrets, which darn does not write; leave that column out", spell(names[i]))
			}
		}
	}
	return nil
}
