package workspace

import (
	"path"
	"slices"
	"strings"
)

// IsLockFile reports whether a file is a package manager's record of versions.
func IsLockFile(file string) bool {
	return slices.ContainsFunc([]string{".lock", "-lock.json", "-lock.yaml", "go.sum"}, func(suffix string) bool { return strings.HasSuffix(file, suffix) })
}

// IsTest reports whether a file is a test, or belongs to tests, by the naming
// habits of any common ecosystem.
func IsTest(file string) bool {
	dir, name := path.Split(file)
	for folder := range strings.SplitSeq(dir, "/") {
		if isTestFolder(folder, name) {
			return true
		}
	}
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	switch ext {
	case ".go":
		return strings.HasSuffix(stem, "_test")
	case ".java", ".kt", ".scala", ".groovy", ".cs", ".fs", ".vb", ".swift", ".php", ".m":
		return endsInAny(stem, "Test", "Tests", "_test") || ext == ".scala" && endsInAny(stem, "Spec", "Suite")
	case ".rb", ".lua", ".cr":
		if strings.HasSuffix(stem, "_spec") {
			return true
		}
	case ".bats", ".snap", ".feature":
		return true
	case "", ".md", ".rst", ".txt", ".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".xml":
		return false // test.yml and tsconfig.spec.json describe tests, but are none
	}
	return stem == "test" || stem == "tests" || stem == "conftest" || strings.HasPrefix(stem, "test_") ||
		endsInAny(stem, "_test", "_tests", "_unittest", "-test", ".test", ".spec", "-spec", ".cy", ".e2e", ".test-d")
}

func isTestFolder(folder, file string) bool {
	switch folder {
	case "test", "tests", "Test", "Tests", "__tests__", "__test__", "__mocks__", "__snapshots__", "__fixtures__",
		"testdata", "testsuite", "unittests", "e2e", "cypress", "androidTest", "commonTest", "jvmTest", "integrationTest", "testFixtures":
		return true
	case "spec", "specs": // also the name of packages that implement a specification
		return endsInAny(file, ".rb", ".lua", ".cr", ".js", ".coffee")
	}
	return endsInAny(folder, "Tests", ".Test", "_tests", "-tests")
}

func endsInAny(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}
