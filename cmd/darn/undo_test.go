package main

import (
	"errors"
	"io/fs"

	"github.com/rogpeppe/go-internal/testscript"

	"darn/workspace"
)

func init() { scriptCommands["storerun"] = storeRun }

// storerun DIR TASK [PATH SOURCE]... stores a passed run that gave each PATH
// the text of the file SOURCE.
func storeRun(ts *testscript.TestScript, _ bool, args []string) {
	ws, err := workspace.Open(ts.MkAbs(args[0]))
	ts.Check(err)
	tx, err := ws.Begin(args[1])
	ts.Check(err)
	for pairs := args[2:]; len(pairs) > 0; pairs = pairs[2:] {
		base, err := ws.Read(pairs[0])
		if !errors.Is(err, fs.ErrNotExist) {
			ts.Check(err)
		}
		ts.Check(tx.Apply(workspace.Change{Path: pairs[0], Text: ts.ReadFile(pairs[1]), Base: base}))
	}
	_, err = tx.Finish("passed", []byte("report"))
	ts.Check(err)
}
