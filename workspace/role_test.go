package workspace

import "testing"

func TestIsTest(t *testing.T) {
	for want, paths := range map[bool][]string{
		true: {"a_test.go", "pkg/testdata/in.txt", "test_a.py", "a/a_test.py", "conftest.py", "app/tests.py", "tests/util.py",
			"src/a.test.tsx", "src/a.spec.js", "src/__tests__/a.js", "src/test/java/A.java", "FooTest.java", "Foo.Tests/A.cs",
			"spec/a_spec.rb", "tests/cli.rs", "a_unittest.cc", "t/cli.bats", "AppTests/A.swift"},
		false: {"a.go", "test_helper.go", "contest.py", "latest/a.py", "src/attest.ts", "Latest.java", "testing/testing.go", "spec/schema.go",
			".github/workflows/test.yml", "docs/test_plan.md", "PodSpec.java", "api_spec.py", "protests.js"},
	} {
		for _, path := range paths {
			if IsTest(path) != want {
				t.Errorf("IsTest(%q) = %v", path, !want)
			}
		}
	}
}
