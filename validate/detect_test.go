package validate

import (
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	const (
		venv      = "-- .venv/bin/python --\n"
		runPytest = " -m pytest -q --tb=short --continue-on-collection-errors"
		unit      = "import unittest\n"
		gradle    = " --offline --no-daemon --console=plain --continue test"
	)
	for name, c := range map[string]struct{ files, want string }{
		"nothing":           {"-- notes.txt --\n", ""},
		"Go":                {"-- go.mod --\n-- a.go --\n-- testdata/x/go.mod --\n", "go build -o /dev/null ./...; go test ./..."},
		"Go module inside":  {"-- go.mod --\n-- my tool/go.mod --\n", "go test ./...; cd 'my tool' && go test ./..."},
		"bare pytest":       {"-- test_a.py --\n-- .venv/bin/pytest --\n" + venv, ".venv/bin/python" + runPytest},
		"pytest configured": {"-- pyproject.toml --\n[tool.pytest.ini_options]\n", "python3" + runPytest},
		"pytest missing":    {"-- test_a.py --\ndef test_a(): pass\n" + venv, ".venv/bin/python" + runPytest},
		"unittest":          {"-- test_a.py --\n" + unit + venv, ".venv/bin/python -m unittest"},
		"unittest folder":   {"-- tests/test_a.py --\n" + unit + venv, ".venv/bin/python -m unittest discover -s tests"},
		"tests.py":          {"-- setup.py --\n-- a/tests.py --\ndef test_a(): pass\n", "python3" + runPytest + " -o 'python_files=test*.py'"},
		"Django":            {"-- manage.py --\nimport django\n", "python3 manage.py test"},
		"venv above":        {"-- api/pytest.ini --\n" + venv, "cd api && ../.venv/bin/python" + runPytest},
		"script alone":      {"-- main.py --\n", ""},
		"linter configured": {"-- ruff.toml --\n-- setup.py --\n-- .venv/bin/ruff --\n-- .venv/bin/flake8 --\n" + venv, ".venv/bin/ruff check --no-fix --output-format=concise ."},
		"npm placeholder":   {"-- package.json --\n" + `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`, ""},
		"npm with a BOM":    {"-- package.json --\n\uFEFF" + `{"scripts": {"test": "mocha"}}`, "npm test"},
		"jest":              {"-- package.json --\n" + `{"scripts": {"test": "jest"}}`, "npm test -- --verbose"},
		"watching script":   {"-- node_modules/.bin/jest --\n-- package.json --\n" + `{"scripts": {"test": "jest --watch"}, "devDependencies": {"jest": "1"}}`, "node_modules/.bin/jest --verbose"},
		"fixing linter":     {"-- node_modules/x --\n-- package.json --\n" + `{"scripts": {"lint": "npm run tidy", "tidy": "eslint --fix ."}}`, ""},
		"tsc":               {"-- package.json --\n-- tsconfig.json --\n-- node_modules/.bin/tsc --\n", "node_modules/.bin/tsc --noEmit --incremental false --composite false"},
		"node --test":       {"-- a.test.js --\nrequire('node:test')\n", "node --test"},
		"Cargo workspace":   {"-- Cargo.toml --\n-- crates/a/Cargo.toml --\n", "cargo test --offline --workspace --no-fail-fast"},
		"Maven":             {"-- pom.xml --\n-- a/pom.xml --\n", "mvn -B -o test"},
		"Maven wrapper":     {"-- pom.xml --\n-- mvnw --\n", "sh mvnw -B -o test"},
		"Gradle wrapper":    {"-- settings.gradle.kts --\n-- gradlew --\n-- app/build.gradle.kts --\n", "sh gradlew" + gradle},
		"Make":              {"-- Makefile --\nall: a\ncheck: all\n-- a.c --\n", "make; make check"},
		"Make only tests":   {"-- Makefile --\n# a: b\nCC := cc\n.PHONY: test\n\ntest: a\n-- a.c --\n", "make test"},
		"Make gives way":    {"-- Makefile --\ntest:\n-- go.mod --\n-- a.c --\n", "go test ./..."},
		"CMake":             {"-- CMakeLists.txt --\n-- build/CMakeCache.txt --\n-- build/CTestTestfile.cmake --\nadd_test(a a)\n", "cmake --build build; cmake --build build && ctest --test-dir build --output-on-failure"},
		"CMake, not set up": {"-- CMakeLists.txt --\n", ""},
		"mixed":             {"-- api/go.mod --\n-- examples/b/go.mod --\n-- web/package.json --\n" + `{"scripts": {"test": "mocha"}}`, "cd api && go test ./...; cd web && npm test"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.files)
			var commands []string
			for _, check := range Detect(f.root, f.files(), nil) {
				commands = append(commands, check.Command)
			}
			equal(t, strings.Join(commands, "; "), c.want)
		})
	}
}

func TestSettingsOverrideDetection(t *testing.T) {
	f := newFixture(t, "-- go.mod --\n-- a.go --\n")
	checks := Detect(f.root, f.files(), map[string]string{"build": "", "lint": `echo "$HOME" # as typed`})
	equal(t, [2]Check(checks), [2]Check{{Lint, `echo "$HOME" # as typed`, "LINT_COMMAND"}, {Test, "go test ./...", "detected from go.mod"}})
}

func TestWrittenCommandsStillCountAsDetected(t *testing.T) {
	f := newFixture(t, "-- api/go.mod --\n-- web/pytest.ini --\n")
	detected := Detect(f.root, f.files(), nil)
	equal(t, [2]Check(Detect(f.root, f.files(), Commands(detected))), [2]Check(detected))
}

func TestPackageManagerFollowsTheLockFile(t *testing.T) {
	f := &fixture{T: t, root: t.TempDir()}
	f.write("-- bin/pnpm --\n-- pnpm-lock.yaml --\n-- web/package.json --\n" + `{"scripts": {"test": "jest"}}`)
	t.Setenv("PATH", f.root+"/bin")
	equal(t, Detect(f.root, f.files(), nil)[0].Command, "cd web && pnpm run test")
}

func TestResolvePath(t *testing.T) {
	files := []string{"pkg/a.go", "pkg/b.go", "other/b.go", "c.go", "sub/c.go", "README.md"}
	for named, want := range map[string]string{
		"pkg/a.go": "pkg/a.go", "pkg/pkg/a.go": "pkg/a.go", "a.go": "pkg/a.go", "path/to/a.go": "pkg/a.go",
		"`./pkg/a.go`": "pkg/a.go", `pkg\a.go`: "pkg/a.go", "/home/me/pkg/b.go": "pkg/b.go", "readme.md": "README.md",
		"./c.go": "c.go", "b.go": "other/b.go, pkg/b.go", "path/to/c.go": "c.go, sub/c.go", "d.go": "", "": "",
	} {
		equal(t, named+": "+sorted(ResolvePath(named, files)), named+": "+want)
	}
}
