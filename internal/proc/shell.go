package proc

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Quote returns a command line that the shell reads as exactly these words.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		// In first place, a bare word could be an assignment or a keyword.
		misread := i == 0 && len(words) > 1 && (strings.ContainsAny(word, "=:@") || syntax.IsKeyword(word) || word == "elif")
		if word == "" || misread || strings.ContainsFunc(word, special) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Simple returns the words of a line that is one command with literal words
// only: no operator, redirection, assignment, substitution, variable or
// pattern. What an approval of those words covers is then all that runs.
func Simple(line string) (argv []string, ok bool) {
	// Shells differ from the parser, and from each other, on these.
	if strings.ContainsAny(line, "\x00\r") || strings.Contains(line+"\n", "\\\n") {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil, false
	}
	statement := file.Stmts[0]
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(statement.Redirs) > 0 || statement.Background || statement.Negated || statement.Coprocess {
		return nil, false
	}
	for _, word := range call.Args {
		if !literal(word.Parts, false) {
			return nil, false
		}
	}
	argv, err = expand.Fields(&expand.Config{}, call.Args...)
	return argv, err == nil && len(argv) == len(call.Args)
}

func literal(parts []syntax.WordPart, quoted bool) bool {
	for i, part := range parts {
		plain := false
		switch part := part.(type) {
		case *syntax.Lit:
			home := i == 0 && strings.HasPrefix(part.Value, "~") || strings.Contains(part.Value, "=~") || strings.Contains(part.Value, ":~")
			plain = quoted || !home && !strings.ContainsAny(part.Value, "*?[{$")
		case *syntax.SglQuoted:
			plain = !part.Dollar
		case *syntax.DblQuoted:
			plain = !part.Dollar && literal(part.Parts, true)
		}
		if !plain {
			return false
		}
	}
	return true
}

func special(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("_-+=./:,@%", r)
}
