package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"darn/internal/proc"
	"darn/validate"
	"darn/workspace"
)

// checkSyntax keeps a syntax error off the disk. Grammars lag behind their
// languages, so a grammar's objection needs a second witness, unless the
// candidate is one of many cheap guesses.
func (r *run) checkSyntax(ctx context.Context, change workspace.Change, guess bool) error {
	fault, found := errors.AsType[*validate.SyntaxError](validate.CheckChange(change))
	switch {
	case !found:
		return nil
	case fault.Certain || guess || imbalance(change.Text) != imbalance(change.Before()) || r.pythonRejects(ctx, change):
		return fault
	}
	r.note(fmt.Sprintf("darn's parser cannot read line %d of %s; it may be newer syntax, so the checks decide", fault.Line, fault.Path))
	return nil
}

func imbalance(text string) (open [3]int) {
	for i, pair := range []string{"()", "[]", "{}"} {
		open[i] = strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
	}
	return open
}

// pythonRejects has the project's own interpreter parse the new text.
func (r *run) pythonRejects(ctx context.Context, change workspace.Change) bool {
	const parse = `PATH=.venv/bin:venv/bin:$PATH python3 -I -S -c 'import ast, sys; ast.parse(open(sys.argv[1], encoding="utf-8").read())' `
	if path.Ext(change.Path) != ".py" {
		return false
	}
	dir, err := r.runner.TempDir()
	if err != nil {
		return false
	}
	file, err := os.CreateTemp(dir, "draft-*.py")
	if err != nil {
		return false
	}
	_, err = file.WriteString(change.Text)
	if errors.Join(err, file.Close()) != nil {
		return false
	}
	result, err := r.runner.Run(ctx, proc.Command{Line: parse + proc.Quote(filepath.ToSlash(file.Name()))})
	return err == nil && strings.Contains(result.Output, "Error: ")
}
