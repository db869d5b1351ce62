package validate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strings"

	"darn/index/syntax"
	"darn/workspace"
)

// SyntaxError is a syntax error that a change would add.
type SyntaxError struct {
	Path   string
	Line   int
	Reason string
	Source string // the line itself
	// Certain is false where only a tree-sitter grammar objects. Those lag
	// behind their languages, so the real checks should have the last word.
	Certain bool
}

func (e *SyntaxError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s:%d: syntax error: %s\n%s", e.Path, e.Line, e.Reason, e.Source))
}

// CheckChange returns a *SyntaxError if a change would add one to a file. A
// file that was broken already may stay so: mending it can take several steps.
func CheckChange(change workspace.Change) error {
	if change.Op != workspace.Write || inFolder(change.Path, []string{"testdata", "fixtures", "__fixtures__", "templates"}) {
		return nil
	}
	found := addedError(change)
	if found == nil {
		return nil
	}
	found.Path = change.Path
	found.Source = statement(strings.Split(change.Text, "\n"), found.Line, false)
	return found
}

func addedError(change workspace.Change) *SyntaxError {
	if check := exactParser(change.Path); check != nil {
		if change.Base != nil && strings.TrimSpace(change.Base.Text) != "" && check(change.Base.Text) != nil {
			return nil
		}
		if found := check(change.Text); found != nil || path.Ext(change.Path) != ".py" {
			return found
		}
	}
	var before []syntax.Problem
	after := syntax.Errors(change.Path, []byte(change.Text))
	if change.Base != nil && len(after) > 0 {
		before = syntax.Errors(change.Path, []byte(change.Base.Text))
	}
	if len(after) <= len(before) {
		return nil
	}
	old := map[string]int{}
	for _, problem := range before {
		old[problem.Text]++
	}
	for _, problem := range after {
		if old[problem.Text]--; old[problem.Text] < 0 {
			return &SyntaxError{Line: problem.Line, Reason: problem.Text}
		}
	}
	return nil
}

// exactParser returns a check whose every objection is right, if the file's language has one.
func exactParser(file string) func(text string) *SyntaxError {
	switch name := path.Base(file); path.Ext(name) {
	case ".go":
		return goSyntax
	case ".py":
		return pythonLayout
	case ".json":
		if !hasPrefix(name, "tsconfig", "jsconfig", ".") { // these may hold comments
			return jsonSyntax
		}
	}
	return nil
}

func goSyntax(text string) *SyntaxError {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return &SyntaxError{Line: list[0].Pos.Line, Reason: list[0].Msg, Certain: true}
	}
	return nil
}

func jsonSyntax(text string) *SyntaxError {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count([]byte(text[:max(bad.Offset-1, 0)]), []byte("\n"))
		return &SyntaxError{Line: line, Reason: bad.Error(), Certain: true}
	}
	return nil
}
