package validate

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"darn/internal/proc"
)

// A call is a command line plain enough to add arguments to safely:
// [cd DIR &&] [NAME=value ...] program arguments
type call struct {
	prefix string   // everything before the program, as typed
	typed  []string // the program and its arguments, as typed
	words  []string // the same, unquoted
}

func parseCall(line string) (call, bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return call{}, false
	}
	statement := file.Stmts[0]
	if both, ok := statement.Cmd.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt && cdTarget(both.X.Cmd) != "" {
		statement = both.Y
	}
	command, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(command.Args) == 0 || len(statement.Redirs) > 0 || statement.Negated || statement.Background {
		return call{}, false
	}
	c := call{prefix: line[:command.Args[0].Pos().Offset()]}
	for _, word := range command.Args {
		c.typed = append(c.typed, line[word.Pos().Offset():word.End().Offset()])
		c.words = append(c.words, unquote(word))
	}
	return c, true
}

// runs reports whether the call's program, and then its first arguments, are these.
func (c call) runs(program string, arguments ...string) bool {
	return path.Base(c.words[0]) == program && len(c.words) > len(arguments) &&
		slices.Equal(c.words[1:1+len(arguments)], arguments)
}

// with returns the line with more arguments put in before word number at.
func (c call) with(at int, arguments ...string) string {
	return c.prefix + strings.Join(slices.Insert(slices.Clone(c.typed), at, proc.Quote(arguments...)), " ")
}

// folders lists the folders that a command line moves into, in order.
func folders(line string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	var dirs []string
	syntax.Walk(file, func(node syntax.Node) bool {
		if dir := cdTarget(node); dir != "" {
			dirs = append(dirs, path.Clean(dir))
		}
		return true
	})
	return dirs
}

// startDir returns the folder in which a command line does its work.
func startDir(line string) string { return append(folders(line), ".")[0] }

func cdTarget(node syntax.Node) string {
	if command, ok := node.(*syntax.CallExpr); ok && len(command.Args) == 2 && command.Args[0].Lit() == "cd" {
		return unquote(command.Args[1])
	}
	return ""
}

// unquote expands no variable and runs nothing; a word that needs either is of no use here.
func unquote(word *syntax.Word) string {
	text, _ := expand.Literal(&expand.Config{}, word)
	return text
}
