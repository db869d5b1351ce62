package intent

import "testing"

func TestQuestions(t *testing.T) {
	for text, want := range map[string]bool{
		"List all Python files": true, "Where are tokens checked?": true, "explain the retry loop": true,
		"How do I add a route?": true, "What does Parse return": true,
		"Why does TestAdd fail? Fix it.": false, "Find all uses of Foo and rename them": false, "Show a spinner while loading": false,
		"When the list is empty, return nil": false, "Can you add a flag?": false, "list should be sorted": false, "Fix add": false,
	} {
		if got := Read(text).IsQuestion(); got != want {
			t.Errorf("%q: IsQuestion = %v", text, got)
		}
	}
}

func TestEditsChecks(t *testing.T) {
	for text, want := range map[string]bool{
		"Update the test for the new format": true, "delete the obsolete TestOld": true, "Skip the slow tests": true,
		"Fix the failing tests": false, "Make the tests pass": false, "Change Add so the tests pass": false,
		"Fix the code so that they pass, without changing the tests.": false, "Fix Add. Don't edit the tests": false,
	} {
		if got := Read(text).EditsChecks(); got != want {
			t.Errorf("%q: EditsChecks = %v", text, got)
		}
	}
}

func TestAWantedErrorIsNoFault(t *testing.T) {
	for text, want := range map[string]bool{
		"Parse gives an error on empty input": true, "There is a type error in app.ts": true,
		"Make Parse return an error instead of panicking": false, "Add a validator with an error message": false,
	} {
		if got := Read(text).Mends(); got != want {
			t.Errorf("%q: Mends = %v", text, got)
		}
	}
}
