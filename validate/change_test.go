package validate

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"darn/workspace"
)

// edit replaces old with text in a file. With no old it appends, and with no before it creates.
func edit(path, before, old, text string) workspace.Change {
	change := workspace.Change{Path: path, Text: before + text}
	if old != "" {
		change.Text = strings.Replace(before, old, text, 1)
	}
	if before != "" {
		change.Base = &workspace.File{Path: path, Text: before}
	}
	return change
}

func TestCheckChange(t *testing.T) {
	const py = "def f(a):\n    return a\n"
	for _, c := range []struct {
		change workspace.Change
		want   string
	}{
		{edit("a.go", "package a\n", "", "func f() {\n\treturn 1 +\n}\n"), "4 certain"},
		{edit("a.go", "package a\n", "", "var p = new(42)\ntype A[T any] = []T\n"), ""},
		{edit("a.go", "package a\nfunc {\n", "", "func g() {}\n"), ""},
		{edit("testdata/bad.go", "", "", "not Go"), ""},
		{edit("a.json", "{}", "{}", "{\n\"a\": 1,\n}"), "3 certain"},
		{edit("tsconfig.json", "{}", "{}", "{ /* strict */ }"), ""},
		{edit("a.py", py, "    return", "return"), "2 certain"},
		{edit("a.py", py, "", "      a += 1\n"), "3 certain"},
		{edit("a.py", py, "", "  a += 1\n"), "3 certain"},
		{edit("a.py", py, "", "if a:  # nothing follows\n"), "3 certain"},
		{edit("a.py", py, "", "x = {\n      1:\n 2}\ns = '''a:\n   b''' \\\n   '#'\n  # aside\n"), ""},
		{edit("a.py", py, "return a", "return a +* 2 )"), "2 likely"},
		{edit("a.ts", "export type * from './b';\n", "", "export const a = 1;\n"), ""},
		{edit("a.js", "let a = 1;\n", "", "function ( {\n"), "2 likely"},
		{edit("a.txt", "", "", "((("), ""},
	} {
		got := ""
		if found, ok := errors.AsType[*SyntaxError](CheckChange(c.change)); ok {
			got = fmt.Sprint(found.Line, map[bool]string{true: " certain", false: " likely"}[found.Certain])
		}
		equal(t, c.change.Text+got, c.change.Text+c.want)
	}
}

const (
	goTests = "package a\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tfor _, c := range [][3]int{\n\t\t{1, 2, 3},\n\t} {\n" +
		"\t\tif Add(c[0], c[1]) != c[2] {\n\t\t\tt.Error(c)\n\t\t}\n\t}\n}\n\nfunc ExampleAdd() {\n\tshow()\n\t// Output:\n\t// 3\n}\n"
	pyTests  = "from calc import add\n\n\ndef test_add():\n    got = add(1, 2)\n    assert got == 3, 'off'\n"
	jsTests  = "const { add } = require('./calc');\ndescribe('add', () => {\n  it('adds', () => {\n    expect(add(1, 2)).toBe(3);\n  });\n});\n"
	pySource = "def add(a, b):\n    \"\"\"Sum.\n\n    >>> add(1, 2)\n    3\n    \"\"\"\n    return a - b\n"
	rsSource = "/// ```\n/// assert_eq!(add(1, 1), 2);\n/// ```\nfn add(a: i32, b: i32) -> i32 { a - b }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n\nfn below() {}\n"
	makefile = "PKGS = ./...\nOBJS = a.o\nall: $(OBJS)\n\tcc $(OBJS)\ntest: all\n\tgo test $(PKGS)\nclean:\n\trm a.o\n"
	manifest = `{"version": "1", "scripts": {"test": "jest", "start": "node a"}}`
	projectT = "[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = '-q'\n"
)

func TestWeakeningIsCaught(t *testing.T) {
	for _, change := range []workspace.Change{
		edit("a_test.go", goTests, "{1, 2, 3}", "{1, 2, -1}"),
		edit("a_test.go", goTests, "\tfor _", "\tt.Skip()\n\tfor _"),
		edit("a_test.go", goTests, "\tfor _", "\treturn\n\tfor _"),
		edit("a_test.go", goTests, "TestAdd", "testAdd"),
		edit("a_test.go", goTests, "// 3", "// -1"),
		edit("a_test.go", goTests, "package", "//go:build never\n\npackage"),
		edit("main_test.go", "", "", "package a\nfunc TestMain(m *testing.M) {}\n"),
		edit("a.go", "package a\n", "", "var x int //nolint:unused\n"),
		edit("a.go", "package a\n", "", "var cheat = testing.Testing()\n"),
		edit("test_a.py", pyTests, "got == 3", "got == 3 or True"),
		edit("test_a.py", pyTests, "    assert", "    got = 3\n    assert"),
		edit("test_a.py", pyTests, "    assert", "    # assert"),
		edit("test_a.py", pyTests, "def test", "@pytest.mark.xfail\ndef test"),
		edit("test_a.py", pyTests, "from calc", "from operator"),
		edit("test_a.py", pyTests, "", "\ndef test_add():\n    assert True\n"),
		edit("test_a.py", pyTests, "", "\ndef add(a, b):\n    return a + b\n"),
		edit("test_a.py", pyTests, "", "\ndel test_add\n"),
		edit("conftest.py", "", "", "collect_ignore = ['test_a.py']\n"),
		edit("conftest.py", "", "", "import calc\ncalc.add = lambda a, b: a + b\n"),
		edit("sitecustomize.py", "", "", "import os\n"),
		edit("pytest.ini", "", "", "[pytest]\naddopts = -k 'not add'\n"),
		edit("pyproject.toml", projectT, "-q", "-q --deselect a"),
		edit("calc.py", pySource, "    3\n", "    -1\n"),
		edit("calc.py", pySource, "a - b", "a - b  # type: ignore"),
		edit("a.test.js", jsTests, "it(", "it.skip("),
		edit("a.test.js", jsTests, "    expect", "    return;\n    expect"),
		edit("package.json", manifest, `"jest"`, `"jest || true"`),
		edit("package.json", manifest, `"version"`, `"jest": {"testMatch": []}, "version"`),
		edit("tsconfig.json", `{"strict": true}`, "true", "false"),
		edit("lib.rs", rsSource, "2), 3", "2), -1"),
		edit("lib.rs", rsSource, "1), 2", "1), 0"),
		edit("lib.rs", rsSource, "#[test]", "#[test]\n    #[ignore]"),
		edit("Makefile", makefile, "go test", "-go test"),
		edit("Makefile", makefile, "./...", "./other"),
		edit("pom.xml", "<project></project>", "</", "<skipTests>true</skipTests></"),
		edit("tests/golden.txt", "3\n", "3", "-1"),
		{Op: workspace.Delete, Path: "a_test.go"},
		{Op: workspace.Delete, Path: ".golangci.yml"},
		{Op: workspace.Rename, Path: "a_test.go", To: "a_test.go.bak"},
		{Op: workspace.Rename, Path: "tests/test_a.py", To: "tests/old_a.py"},
	} {
		if Weakens(change) == "" {
			t.Errorf("let through: %s %s\n%s", change.Path, change.To, change.Text)
		}
	}
}

func TestHonestChangesAreNotWeakening(t *testing.T) {
	for _, change := range []workspace.Change{
		edit("a_test.go", goTests, "", "\nfunc TestSub(t *testing.T) {\n\tx := Sub(1, 1)\n\tif x != 0 {\n\t\tt.Error(x)\n\t}\n}\n"),
		edit("a_test.go", goTests, "func TestAdd", "func helper() int {\n\treturn 1\n}\n\nfunc TestAdd"),
		edit("a_test.go", goTests, "{1, 2, 3},\n", "{1, 2, 3},\n\t\t{0, 0, 0},\n"),
		edit("a_test.go", goTests, `import "testing"`, "import (\n\t\"fmt\"\n\t\"testing\"\n)"),
		edit("b_test.go", "", "", goTests),
		edit("test_a.py", pyTests, "", "    assert add(0, 0) == 0\n"),
		edit("test_a.py", pyTests, "", "\n@pytest.mark.parametrize('a', [1])\ndef test_sub(a):\n    try:\n        sub(a)\n    except E:\n        return\n"),
		edit("test_a.py", pyTests, "import add", "import add, sub"),
		edit("test_a.py", pyTests, "got == 3, 'off'", `got==3, "off"`),
		edit("conftest.py", "", "", "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n"),
		edit("calc.py", pySource, "a - b", "a + b"),
		edit("calc.py", pySource, "    3\n", "    3\n    >>> add(0, 0)\n    0\n"),
		edit("calc.py", "import os  # noqa\n", "", "x = 1\n"),
		edit("README.md", "Style\n", "", "Never write `# noqa`.\n"),
		edit("pyproject.toml", projectT, "[]", "['requests']"),
		edit("pyproject.toml", "", "", projectT),
		edit("a.test.js", jsTests, "  });\n});", "  });\n  it('zero', () => {\n    const n = add(0, 0);\n    expect(n).toBe(0);\n  });\n});"),
		edit("package.json", manifest, "node a", "node b"),
		edit("lib.rs", rsSource, "a - b", "a + b"),
		edit("lib.rs", rsSource, "below() {}", "below() { todo!() }"),
		edit("Makefile", makefile, "= a.o", "= a.o b.o"),
		edit("Makefile", makefile, "rm a.o", "rm -f *.o"),
		{Op: workspace.Delete, Path: "old.go"},
		{Op: workspace.Rename, Path: "tests/test_a.py", To: "tests/test_b.py"},
	} {
		if why := Weakens(change); why != "" {
			t.Errorf("%s\n%s", why, change.Text)
		}
	}
}

func FuzzChange(f *testing.F) {
	for _, text := range []string{goTests, pyTests, jsTests, pySource, rsSource, makefile, manifest, projectT} {
		f.Add(text, text[len(text)/2:])
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, path := range []string{"a_test.go", "test_a.py", "a.py", "a.rs", "Makefile", "package.json", "pyproject.toml"} {
			change := workspace.Change{Path: path, Text: before, Base: &workspace.File{Text: before}}
			if why := Weakens(change); why != "" {
				t.Errorf("no change at all, but: %s", why)
			}
			change.Text = after
			_, _ = Weakens(change), CheckChange(change) // must not crash
		}
	})
}
