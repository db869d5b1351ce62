package syntax

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// Query files say which nodes are definitions; docs/languages.md gives their
// format. They are not in tree-sitter's own query language, because compiling
// that analyses the whole grammar, which takes longer than updating an index.
//
//go:embed queries/*.query
var queries embed.FS

// query holds, for each of a grammar's node types, what to do on meeting it.
type query struct {
	grammar *sitter.Language
	names   []string  // by node type
	actions []*action // by node type
}

type action struct {
	enter bool // definitions may stand inside it
	wrap  bool // and their range is this node's
	lead  bool // it belongs to the definition that follows
	rules []rule
}

// rule makes a definition of a node that meets its conditions and has a name.
type rule struct {
	kind         string // "-" opens a scope, or ends the search for a rule, without a symbol
	name         selector
	parent, body selector
	when, unless []selector
	into         []selector // where the definitions inside it are, if not among its children
	inType       bool       // only directly in a class or the like
	outsideType  bool
	capitals     bool // only for names in capitals
	qualified    bool // the name is written with its parent: A::b, a.b
	members      bool // definitions inside it have it as their parent
	through      bool // definitions inside it keep the parent they had
	block        bool // ends with its last statement, not with the comments after that
}

func mustCompile(grammar *sitter.Language, files []string) *query {
	q := &query{grammar: grammar, names: make([]string, grammar.SymbolCount())}
	for id := range q.names {
		q.names[id] = grammar.SymbolName(sitter.Symbol(id))
	}
	byName := readActions(files...)
	q.actions = make([]*action, len(q.names))
	for id, name := range q.names {
		if byName[name] != nil && grammar.SymbolType(sitter.Symbol(id)) == sitter.SymbolTypeRegular {
			q.actions[id] = byName[name]
		}
	}
	return q
}

func readActions(files ...string) map[string]*action {
	byName := map[string]*action{}
	for _, file := range files {
		text, err := queries.ReadFile("queries/" + file + ".query")
		if err != nil {
			panic(err)
		}
		for line := range strings.Lines(string(text)) {
			if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
				compileLine(byName, words)
			}
		}
	}
	return byName
}

func compileLine(byName map[string]*action, words []string) {
	actionFor := func(name string) *action {
		if byName[name] == nil {
			byName[name] = &action{}
		}
		return byName[name]
	}
	if verb := words[0]; slices.Contains([]string{"enter", "wrap", "lead"}, verb) {
		for _, name := range words[1:] {
			a := actionFor(name)
			a.enter, a.wrap, a.lead = verb != "lead", verb == "wrap", verb == "lead"
		}
		return
	}
	r := compileRule(words[1:])
	for name := range strings.SplitSeq(words[0], "|") {
		a := actionFor(name)
		a.rules = append(a.rules, r)
	}
}

func compileRule(words []string) rule {
	r := rule{kind: words[0], name: compileSelector(words[1])}
	flags := map[string]*bool{
		"in-type": &r.inType, "outside-type": &r.outsideType, "capitals": &r.capitals,
		"qualified": &r.qualified, "members": &r.members, "through": &r.through, "block": &r.block,
	}
	for _, option := range words[2:] {
		switch key, value, _ := strings.Cut(option, "="); {
		case key == "parent":
			r.parent = compileSelector(value)
		case key == "body":
			r.body = compileSelector(value)
		case key == "into":
			r.into = append(r.into, compileSelector(value))
		case key == "if":
			r.when = append(r.when, compileSelector(value))
		case key == "unless":
			r.unless = append(r.unless, compileSelector(value))
		case flags[option] != nil:
			*flags[option] = true
		default:
			panic(fmt.Sprintf("unknown option %q in a query file", option))
		}
	}
	return r
}

// typeOf is Node.Type without a new string for each call.
func (q *query) typeOf(node *sitter.Node) string {
	if id := int(node.Symbol()); id < len(q.names) {
		return q.names[id]
	}
	return "ERROR"
}
