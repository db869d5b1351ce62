package repair

import (
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"

	"darn/index/syntax"
	"darn/validate"
	"darn/workspace"
)

// Statement is a statement's lines, in a file as a change leaves it.
type Statement struct {
	Path        string
	First, Last int
}

// Holds reports whether a line that ran is part of the statement.
func (s Statement) Holds(line validate.Suspect) bool {
	return line.Path == s.Path && s.First <= line.Line && line.Line <= s.Last
}

// ChangedStatements lists the statements inside functions that begin on a
// changed line, outside tests. Coverage knows no others.
func ChangedStatements(changes []workspace.Change) (statements []Statement) {
	for _, change := range changes {
		if change.Op != workspace.Write || workspace.IsTest(change.Path) {
			continue
		}
		tree, err := syntax.Parse(change.Path, []byte(change.Text))
		if err != nil || tree == nil {
			continue
		}
		hunks := workspace.DiffLines(change.Before(), change.Text)
		for _, s := range statementsUnder(tree.Root(), false) {
			isChanged := slices.ContainsFunc(hunks, func(h workspace.Hunk) bool { return h.New.From() < s.First && s.First <= h.New.To() })
			if s.Path = change.Path; isChanged && (len(statements) == 0 || statements[len(statements)-1] != s) {
				statements = append(statements, s)
			}
		}
		tree.Close()
	}
	return statements
}

func statementsUnder(node *sitter.Node, inFunction bool) (statements []Statement) {
	kind := node.Type()
	isDocstring := node.NamedChildCount() == 1 && kind == "expression_statement" && node.NamedChild(0).Type() == "string"
	runs := strings.HasSuffix(kind, "_statement") && !isDocstring && kind != "global_statement" && kind != "nonlocal_statement" ||
		kind == "short_var_declaration" || kind == "lexical_declaration"
	if inFunction && runs {
		statements = append(statements, Statement{First: int(node.StartPoint().Row) + 1, Last: int(node.EndPoint().Row) + 1})
	}
	inFunction = inFunction || strings.Contains(kind, "func") || strings.Contains(kind, "method")
	for i := range int(node.NamedChildCount()) {
		statements = append(statements, statementsUnder(node.NamedChild(i), inFunction)...)
	}
	return statements
}
