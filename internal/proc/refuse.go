package proc

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxLineBytes is just under the most that Linux passes as one argument.
	maxLineBytes = 128<<10 - 1
	// maxNesting bounds the reading of shells within shells.
	maxNesting = 8
	// unknown stands for a part of a word that only running the line would tell.
	unknown = "\x00"
)

// Refuse returns an ErrRefused if a line, run in the workspace at root, is
// plainly destructive. Run and Start call it themselves. It catches mistakes
// and is no barrier: that is the sandbox.
func Refuse(line, root string) error {
	if len(line) > maxLineBytes {
		return fmt.Errorf("%w: it is longer than 128 KiB; put it in a script", ErrRefused)
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	home, _ := os.UserHomeDir()
	r := reader{root: root, home: home, variables: map[string]string{"HOME": home, "PWD": root}}
	if reason := r.script(line); reason != "" {
		return fmt.Errorf("%w: %s; if that is meant, run it yourself", ErrRefused, reason)
	}
	return nil
}

// reader follows a script as far as its text tells: its folder and variables.
type reader struct {
	root, home string
	variables  map[string]string
	depth      int
}

// script returns why a script is destructive, or nothing. One that does not
// parse is read up to its error, which is as far as the shell would run it.
func (r reader) script(text string) (reason string) {
	if r.depth++; r.depth > maxNesting {
		return "it nests shells too deeply to be read"
	}
	// No early exit from this loop: the parser's iterator may go on after one, and panic.
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err == nil && reason == "" {
			reason = r.walk(statement)
		}
	}
	return reason
}

func (r reader) walk(top syntax.Node) (reason string) {
	syntax.Walk(top, func(node syntax.Node) bool {
		if reason != "" {
			return false
		}
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			if node != top {
				reason = r.subshell().walk(node)
				return false
			}
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				r.variables[node.Name.Value] = r.text(node.Value.Parts, false)
			}
		case *syntax.BinaryCmd:
			reason = r.piped(node)
		case *syntax.Stmt:
			reason = r.command(r.words(node), r.hereText(node))
		}
		return reason == ""
	})
	return reason
}

func (r reader) subshell() reader {
	r.variables = maps.Clone(r.variables)
	return r
}

// piped reads what echo or a bare ls feeds to a shell or to xargs.
func (r reader) piped(pipe *syntax.BinaryCmd) string {
	from := r.words(pipe.X)
	if pipe.Op != syntax.Pipe || len(from) == 0 {
		return ""
	}
	switch _, operands := splitOptions(from[1:]); {
	case from[0] == "echo" || from[0] == "printf":
		return r.subshell().command(r.words(pipe.Y), strings.Join(operands, " "))
	case from[0] == "ls" && len(operands) == 0:
		return r.subshell().command(r.words(pipe.Y), "*")
	}
	return ""
}

// command looks through the programs that only start another. input is what
// the command reads on stdin, where that is known.
func (r reader) command(words []string, input string) string {
	if len(words) == 0 {
		return ""
	}
	name, args := filepath.Base(words[0]), words[1:]
	switch name {
	case "cd", "pushd":
		_, operands := splitOptions(args)
		r.variables["PWD"] = r.path(append(operands, r.home)[0])
	case "eval":
		return r.script(strings.Join(args, " "))
	case "sh", "bash", "dash", "zsh", "ksh", "ash":
		for i, arg := range args {
			if hasFlag([]string{arg}, "c") {
				_, operands := splitOptions(args[i+1:])
				return r.subshell().script(append(operands, "")[0])
			}
		}
		return r.subshell().script(input)
	case "command":
		if !hasFlag(args[:min(len(args), 1)], "vV") {
			return r.command(unwrap(args, ""), input)
		}
	case "xargs":
		return r.command(append(unwrap(args, "adEILnPs"), strings.Fields(input)...), "")
	case "timeout":
		if rest := unwrap(args, "ks"); len(rest) > 0 {
			return r.command(rest[1:], input)
		}
	case "env", "exec", "builtin", "nohup", "setsid", "time", "nice", "ionice", "stdbuf", "busybox":
		valued := map[string]string{"env": "uC", "exec": "a", "time": "fo", "nice": "n", "ionice": "cn", "stdbuf": "ioe"}
		if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-C" || arg == "-S" }); name == "env" && i >= 0 && i+1 < len(args) {
			if args[i] == "-S" {
				return r.subshell().script(strings.Join(args[i+1:], " "))
			}
			r = r.subshell()
			r.variables["PWD"] = r.path(args[i+1])
		}
		return r.command(unwrap(args, valued[name]), input)
	}
	return r.destroys(name, args)
}

// unwrap skips a wrapper's options and assignments. valued lists the short
// options that take the next word.
func unwrap(args []string, valued string) []string {
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.Contains(args[0], "=")) {
		if len(args[0]) == 2 && len(args) > 1 && strings.Contains(valued, args[0][1:]) {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func (r reader) words(statement *syntax.Stmt) []string {
	var words []string
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			words = append(words, r.text(word.Parts, false))
		}
	}
	return words
}

func (r reader) hereText(statement *syntax.Stmt) string {
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil {
			return r.text(redirect.Hdoc.Parts, true)
		} else if redirect.Op == syntax.WordHdoc {
			return r.text(redirect.Word.Parts, false)
		}
	}
	return ""
}

// text expands a word without running anything.
func (r reader) text(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for i, part := range parts {
		value := unknown
		switch part := part.(type) {
		case *syntax.Lit:
			switch value = part.Value; {
			case quoted:
				value = strings.NewReplacer(`\"`, `"`, `\$`, `$`, `\\`, `\`).Replace(value)
			case i == 0 && (value == "~" || strings.HasPrefix(value, "~/")):
				value = r.home + value[1:]
			default:
				value = strings.ReplaceAll(value, `\`, "")
			}
		case *syntax.SglQuoted:
			value = part.Value
		case *syntax.DblQuoted:
			value = r.text(part.Parts, true)
		case *syntax.ParamExp:
			guarded := part.Exp != nil && part.Exp.Op == syntax.ErrorUnsetOrNull
			whole := (part.Exp == nil || guarded) && part.Slice == nil && part.Repl == nil && !part.Length
			if part.Param != nil && whole && r.variables[part.Param.Value] != "" {
				value = r.variables[part.Param.Value]
			}
		case *syntax.CmdSubst:
			if len(part.Stmts) == 1 {
				switch strings.Join(r.words(part.Stmts[0]), " ") {
				case "pwd":
					value = r.variables["PWD"]
				case "git rev-parse --show-toplevel":
					value = r.root
				}
			}
		}
		if text.WriteString(value); text.Len() > maxLineBytes { // variables can double it again and again
			return unknown
		}
	}
	return text.String()
}

// path makes a word absolute. It is unknown if any part of it is.
func (r reader) path(word string) string {
	if word == "" || strings.Contains(word, unknown) || !filepath.IsAbs(word) && strings.Contains(r.variables["PWD"], unknown) {
		return unknown
	}
	return absolute(word, r.variables["PWD"])
}
