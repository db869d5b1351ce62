package main

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// refuseMistyped keeps a mistyped command from being run as a task. A task is
// one quoted argument with spaces in it, or several words that do not start
// like a command.
func refuseMistyped(cmd *cobra.Command, args []string) error {
	inNoCommand := func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII }
	if len(args) == 0 || args[0] == "" || args[0] == "-" || strings.ContainsFunc(args[0], inNoCommand) {
		return nil
	}
	near := cmd.SuggestionsFor(args[0])
	if len(args) <= 2 && otherNames[args[0]] != "" {
		near = []string{otherNames[args[0]]}
	}
	guess := ""
	if len(near) > 0 {
		guess = "; did you mean `darn " + strings.Join(near, "` or `darn ") + "`?"
	} else if len(args) > 2 {
		return nil
	}
	return fmt.Errorf("unknown command %q%s\nTo run it as a task: darn run %q", args[0], guess, strings.Join(args, " "))
}

// otherNames are what other tools call darn's commands.
var otherNames = map[string]string{
	"version": "--version", "status": "runs", "log": "runs", "history": "runs", "show": "diff",
	"revert": "undo", "rollback": "undo", "find": "search", "grep": "search", "pull": "setup", "install": "setup",
}
