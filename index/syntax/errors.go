package syntax

import sitter "github.com/smacker/go-tree-sitter"

const maxProblems = 1000

// Problem is a place that the grammar cannot read.
type Problem struct {
	Line int
	Text string // such as `unexpected "def f(:"` or `missing ")"`
}

// Errors lists a file's syntax errors in order, and nothing for a file that
// cannot be parsed at all. Grammars lag behind their languages, so valid code
// can have some: compare the lists from before and after a change.
func Errors(path string, src []byte) []Problem {
	tree, err := Parse(path, src)
	if err != nil {
		return nil
	}
	defer tree.Close()
	cursor := sitter.NewTreeCursor(tree.Root())
	defer cursor.Close()

	var problems []Problem
	lines := lineCounter{src: src}
	lineOf := func(node *sitter.Node) int { return lines.at(int(node.StartByte())) }
	for len(problems) < maxProblems {
		node := cursor.CurrentNode()
		switch {
		case node.IsMissing():
			problems = append(problems, Problem{lineOf(node), `missing "` + node.Type() + `"`})
		case node.IsError():
			text := oneLine(firstLine(src[node.StartByte():node.EndByte()]))
			problems = append(problems, Problem{lineOf(node), `unexpected "` + text + `"`})
		case node.HasError():
			known := hasBrokenChild(node)
			if !known { // the missing token is one that the grammar hides, such as a line end
				problems = append(problems, Problem{lineOf(node), "incomplete " + node.Type()})
			} else if cursor.GoToFirstChild() {
				continue
			}
		}
		for !cursor.GoToNextSibling() {
			if !cursor.GoToParent() {
				return problems
			}
		}
	}
	return problems
}

func hasBrokenChild(node *sitter.Node) bool {
	cursor := sitter.NewTreeCursor(node)
	defer cursor.Close()
	for ok := cursor.GoToFirstChild(); ok; ok = cursor.GoToNextSibling() {
		if child := cursor.CurrentNode(); child.HasError() || child.IsError() {
			return true
		}
	}
	return false
}
