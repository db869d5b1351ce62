package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["fixture"] = fixture }

// fixture PATH copies a binary file, which a script cannot hold, from testdata.
func fixture(ts *testscript.TestScript, _ bool, args []string) {
	content, err := os.ReadFile(filepath.Join("testdata", args[0]))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(filepath.Base(args[0])), content, 0o644))
}
