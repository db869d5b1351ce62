package syntax

import (
	"path"
	"slices"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/python"
)

// language is one row of the table of languages.
type language struct {
	name       string
	extensions []string
	grammar    func() *sitter.Language
	queries    []string // files in queries/, without their extension
	comment    string   // what starts a line comment

	once  sync.Once
	query *query
}

var languages = sync.OnceValue(func() []*language {
	list := strings.Fields
	return []*language{
		{name: "go", extensions: list(".go"), grammar: golang.GetLanguage, queries: list("go"), comment: "//"},
		{name: "python", extensions: list(".py .pyi .pyw"), grammar: python.GetLanguage, queries: list("python"), comment: "#"},
	}
})

// Language names the language of a file, such as "go" or "tsx", or returns "".
func Language(path string) string {
	if lang := languageOf(path); lang != nil {
		return lang.name
	}
	return ""
}

func languageOf(file string) *language {
	extension := strings.ToLower(path.Ext(file))
	for _, lang := range languages() {
		if slices.Contains(lang.extensions, extension) {
			return lang
		}
	}
	return nil
}

// compiledQuery compiles the language's query files on first use.
func (l *language) compiledQuery() *query {
	l.once.Do(func() { l.query = mustCompile(l.grammar(), l.queries) })
	return l.query
}
