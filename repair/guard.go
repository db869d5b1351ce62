package repair

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"darn/coder"
	"darn/internal/intent"
	"darn/validate"
	"darn/workspace"
)

// Guard refuses changes that would pass the checks for the wrong reason.
type Guard struct {
	Task string
	// Failing is the source and output of the tests that the task is to mend;
	// "" for any other task.
	Failing string
	// Commands are the checks' command lines.
	Commands []string
}

// Inspect returns why a change may not be tried, or nil. planned says that the
// plan itself named the file, before any check failed.
func (g Guard) Inspect(change workspace.Change, planned bool) *coder.Refusal {
	task := intent.Read(g.Task)
	mayEditChecks := task.EditsChecks() || onlyRenames(change, task) ||
		g.Failing == "" && !task.Mends() && (planned || task.NamesFile(change.Path))
	if why := validate.Weakens(change); why != "" && !mayEditChecks {
		return &coder.Refusal{Reason: fmt.Sprintf("the change weakens the checks, which the task does not ask for: %s. Change the code under test instead", why)}
	}
	if g.runsAsCheck(change.Path) && !task.EditsChecks() && (!task.NamesFile(change.Path) || task.Says("pass* succeed* green")) {
		return &coder.Refusal{Reason: change.Path + " is the script that checks the work, and the task does not ask to change it. Change the code under test instead"}
	}
	return nil
}

// runsAsCheck reports whether a check's command runs the file as a shell
// script, or as a script that is named like a check.
func (g Guard) runsAsCheck(file string) bool {
	name := strings.ToLower(path.Base(file))
	isShell := slices.Contains([]string{".sh", ".bash", ""}, path.Ext(name))
	isCheck := slices.ContainsFunc([]string{"check", "verify", "validate", "lint", "run_test", "runtest"}, func(word string) bool { return strings.HasPrefix(name, word) })
	for _, command := range g.Commands {
		words := strings.Fields(strings.NewReplacer(";", " ; ", `"`, "", "'", "").Replace(command))
		for i, word := range words {
			if path.Clean(word) != file && !strings.HasSuffix(word, "/"+file) {
				continue
			}
			if isCheck || isShell && (i == 0 || slices.Contains([]string{"sh", "bash", "-e", "&&", "||", ";"}, path.Base(words[i-1]))) {
				return true
			}
		}
	}
	return false
}

// onlyRenames reports whether the change swaps names that the task gives for each other.
func onlyRenames(change workspace.Change, task intent.Task) bool {
	if !task.Says("renam* mov*") || change.Op != workspace.Write || change.Base == nil {
		return change.Op == workspace.Rename && task.Reshapes()
	}
	return slices.EqualFunc(coder.Units(change.Base.Text), coder.Units(change.Text), func(a, b string) bool {
		return a == b || task.Names(a) && task.Names(b) || strings.HasPrefix(strings.ToLower(a), "test") && strings.HasPrefix(strings.ToLower(b), "test") || a[0] == '"' && b[0] == '"' && slices.ContainsFunc(intent.Identifiers(b), task.Names)
	})
}
