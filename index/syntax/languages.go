package syntax

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/bash"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/kotlin"
	"github.com/smacker/go-tree-sitter/php"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/scala"
	"github.com/smacker/go-tree-sitter/swift"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// language is one row of the table of languages.
type language struct {
	name       string
	extensions string // separated by spaces
	comment    string // what starts a line comment
	grammar    func() *sitter.Language
	queries    string // files in queries/, if not the one with the language's name

	// The rest is optional.
	code      func(src []byte) []byte   // blanks what the grammar cannot read, keeping offsets
	skim      func(src []byte) *excerpt // leaves out what holds no definitions; nil when unsure
	overflows func(src []byte) bool     // the grammar would crash on it
	routes    *routeSyntax              // how calls that register routes are written
	finish    func(*file)               // adds what needs no tree

	once  sync.Once
	query *query
}

func table() []*language {
	const typed = "javascript typescript"
	react := func(f *file) { markReactComponents(f); addNextRoutes(f) }
	return []*language{
		{name: "go", extensions: ".go", comment: "//", grammar: golang.GetLanguage, skim: skimGo, routes: goRoutes()},
		{name: "python", extensions: ".py .pyi .pyw", comment: "#", grammar: python.GetLanguage, skim: skimPython, routes: pythonRoutes()},
		{name: "javascript", extensions: ".js .jsx .mjs .cjs", comment: "//", grammar: javascript.GetLanguage, skim: skimJSX, routes: expressRoutes(), finish: react},
		{name: "typescript", extensions: ".ts .mts .cts", comment: "//", grammar: typescript.GetLanguage, queries: typed, skim: skimScript, routes: expressRoutes(), finish: addNextRoutes},
		{name: "tsx", extensions: ".tsx", comment: "//", grammar: tsx.GetLanguage, queries: typed, skim: skimJSX, finish: react},
		{name: "vue", extensions: ".vue", comment: "//", grammar: typescript.GetLanguage, queries: typed, code: scriptsOnly, finish: addFileComponent},
		{name: "svelte", extensions: ".svelte", comment: "//", grammar: typescript.GetLanguage, queries: typed, code: scriptsOnly, finish: addFileComponent},
		{name: "rust", extensions: ".rs", comment: "//", grammar: rust.GetLanguage, skim: skimRust},
		{name: "java", extensions: ".java", comment: "//", grammar: java.GetLanguage, skim: skimJava, finish: addSpringRoutes},
		{name: "c", extensions: ".c", comment: "//", grammar: c.GetLanguage, code: preprocessed, skim: skimC},
		// A header may be C or C++, and the grammar of C++ reads both.
		{name: "c", extensions: ".h", comment: "//", grammar: cpp.GetLanguage, code: preprocessed, skim: skimC},
		{name: "cpp", extensions: ".cc .cpp .cxx .hh .hpp .hxx", comment: "//", grammar: cpp.GetLanguage, queries: "c", code: preprocessed, skim: skimC},
		{name: "csharp", extensions: ".cs", comment: "//", grammar: csharp.GetLanguage, code: withoutPartialBranches},
		{name: "kotlin", extensions: ".kt .kts", comment: "//", grammar: kotlin.GetLanguage, overflows: overflowsKotlin, code: withJoinedClassHeads, finish: addSpringRoutes},
		{name: "ruby", extensions: ".rb .rake", comment: "#", grammar: ruby.GetLanguage, code: withoutLongHeredocs},
		{name: "php", extensions: ".php", comment: "//", grammar: php.GetLanguage},
		{name: "swift", extensions: ".swift", comment: "//", grammar: swift.GetLanguage},
		{name: "scala", extensions: ".scala .sc", comment: "//", grammar: scala.GetLanguage},
		{name: "lua", extensions: ".lua", comment: "--", finish: addLuaDefinitions},
		{name: "bash", extensions: ".sh .bash", comment: "#", grammar: bash.GetLanguage},
		{name: "protobuf", extensions: ".proto", comment: "//", finish: addProtobufDefinitions},
		{name: "sql", extensions: ".sql", comment: "--", finish: addSQLObjects},
		{name: "markdown", extensions: ".md .markdown .mdx", finish: addHeadings},
	}
}

var byExtension = sync.OnceValue(func() map[string]*language {
	languages := map[string]*language{}
	for _, lang := range table() {
		for extension := range strings.FieldsSeq(lang.extensions) {
			languages[extension] = lang
		}
	}
	return languages
})

// Language names the language of a file, such as "go" or "tsx", or returns "".
func Language(path string) string {
	if lang := languageOf(path); lang != nil {
		return lang.name
	}
	return ""
}

// Languages lists the names that Language gives.
func Languages() (names []string) {
	for _, lang := range table() {
		names = append(names, lang.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func languageOf(file string) *language { return byExtension()[strings.ToLower(path.Ext(file))] }

// compiledQuery compiles the language's query files on first use.
func (l *language) compiledQuery() *query {
	l.once.Do(func() { l.query = mustCompile(l.grammar(), l.queryFiles()) })
	return l.query
}

func (l *language) codeOf(src []byte) []byte {
	if l.code == nil {
		return src
	}
	return l.code(src)
}

func (l *language) queryFiles() []string { return strings.Fields(cmp.Or(l.queries, l.name)) }
