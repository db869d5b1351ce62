package proc

import (
	"os"
	"os/exec"
	"strings"

	"darn/workspace/secret"
)

// unattended keeps tools from waiting for a person.
const unattended = "EDITOR=true VISUAL=true GIT_EDITOR=true GIT_SEQUENCE_EDITOR=true " +
	"PAGER=cat GIT_PAGER=cat MANPAGER=cat GIT_TERMINAL_PROMPT=0"

// inherited returns darn's environment for a command, and the names of the
// variables held back. The model server's key is held back even with no sandbox.
func inherited(confined bool) (env, withheld []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if name == "LLM_API_KEY" || confined && secret.InVariable(name, value) {
			withheld = append(withheld, name)
		} else {
			env = append(env, variable)
		}
	}
	return append(env, strings.Fields(unattended)...), withheld
}

// lastWins drops every variable that a later one of the same name overrides.
func lastWins(env []string) []string {
	return (&exec.Cmd{Env: env}).Environ()
}
