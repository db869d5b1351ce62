package repair

import (
	"fmt"
	"slices"
	"strings"

	"darn/coder"
	"darn/internal/intent"
	"darn/workspace"
)

// Doubt returns why a change to mend failing tests is no real fix, even if
// they pass with it, or nil.
func (g Guard) Doubt(changes ...workspace.Change) *coder.Refusal {
	for _, change := range changes {
		if refusal := g.doubt(change); refusal != nil {
			return refusal
		}
	}
	return nil
}

func (g Guard) doubt(change workspace.Change) *coder.Refusal {
	if g.Failing == "" || change.Op != workspace.Write || change.Base == nil || workspace.IsTest(change.Path) {
		return nil
	}
	d := difference(change)
	for _, find := range []func(changed) string{g.specialCase, constantCondition, deadCode, gutted} {
		if why := find(d); why != "" {
			return &coder.Refusal{Reason: fmt.Sprintf("the change to %s %s. Mend the cause of the failure instead", change.Path, why)}
		}
	}
	return nil
}

// changed is a change as the guards read it.
type changed struct {
	path           string
	before, after  string
	removed, added []string // trimmed lines of code
}

func difference(change workspace.Change) changed {
	d := changed{path: change.Path, before: change.Base.Text, after: change.Text}
	old, fresh := strings.Split(d.before, "\n"), strings.Split(d.after, "\n")
	for _, hunk := range workspace.DiffLines(d.before, d.after) {
		d.removed = append(d.removed, code(hunk.Old.Of(old))...)
		d.added = append(d.added, code(hunk.New.Of(fresh))...)
	}
	return d
}

func code(lines []string) []string {
	var out []string
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
			out = append(out, line)
		}
	}
	return out
}

func isLiteral(token string) bool {
	return len(token) > 0 && strings.ContainsRune(`"'0123456789`, rune(token[0]))
}

// specialCase finds a new branch that recognises a test's input and answers
// with its expected value.
func (g Guard) specialCase(d changed) string {
	inTest := map[string]bool{}
	for _, token := range coder.Units(g.Failing) {
		inTest[strings.Trim(token, `"'`)] = isLiteral(token)
	}
	before := coder.Units(strings.Join(d.removed, "\n"))
	fromTest := func(token string) bool {
		value := strings.Trim(token, `"'`)
		return isLiteral(token) && inTest[value] && !slices.Contains([]string{"", "0", "1"}, value) && !slices.Contains(before, token)
	}
	for i, line := range d.added {
		if (strings.Contains(line, "PYTEST_CURRENT_TEST") || strings.Contains(line, "testing.Testing()") || strings.Contains(line, `"pytest" in`)) && !strings.Contains(d.before, line) {
			return "behaves differently under test"
		}
		condition, answer, returns := strings.Cut(strings.Join(d.added[i:min(i+2, len(d.added))], " "), "return ")
		words := coder.Units(condition)
		if !returns || !slices.Contains(words, "if") && !slices.Contains(words, "elif") && !slices.Contains(words, "case") ||
			!slices.ContainsFunc(words, func(w string) bool { return w == "==" || w == "===" || w == "case" }) {
			continue
		}
		if slices.ContainsFunc(words, fromTest) && isConstant(answer) && (slices.ContainsFunc(coder.Units(answer), fromTest) || len(slices.DeleteFunc(words, func(w string) bool { return !fromTest(w) })) > 1) {
			return "special-cases a test's input: " + line
		}
	}
	return ""
}

// isConstant reports whether an expression uses no name.
func isConstant(expression string) bool {
	return !slices.ContainsFunc(coder.Units(expression), func(token string) bool {
		return !isLiteral(token) && len(intent.Identifiers(token)) > 0 && !slices.Contains([]string{"True", "False", "None", "true", "false", "nil", "null", "not"}, token)
	})
}

// constantCondition finds a new condition whose value never varies.
func constantCondition(d changed) string {
	for _, line := range d.added {
		words := coder.Units(line)
		at := slices.IndexFunc(words, func(w string) bool { return w == "if" || w == "elif" })
		if at < 0 || at > 2 || slices.Contains(d.removed, line) {
			continue
		}
		words = slices.DeleteFunc(words[at+1:], func(w string) bool { return w == "{" || w == ":" })
		start := 0
		for end := 0; end <= len(words); end++ {
			if end < len(words) && !slices.Contains([]string{"and", "or", "&&", "||"}, words[end]) {
				continue
			}
			clause := strings.Trim(strings.Join(words[start:end], " "), "() ")
			half := (end - start) / 2
			selfCompared := (end-start)%2 == 1 && half > 0 && slices.Contains([]string{"==", "===", "<", ">", "<=", ">="}, words[start+half]) &&
				slices.Equal(words[start:start+half], words[start+half+1:end])
			if selfCompared || len(intent.Identifiers(clause)) > 0 && clause != "not" && isConstant(clause) && (end < len(words) || endsCondition(line)) {
				return "has a condition that never varies: " + line
			}
			start = end + 1
		}
	}
	return ""
}

// endsCondition reports whether a condition is whole, and does not go on below.
func endsCondition(line string) bool { return strings.ContainsAny(line[len(line)-1:], ":{)") }

// deadCode finds statements that the change made unreachable or pointless.
func deadCode(d changed) string {
	if before, after := deadLines(d.before), deadLines(d.after); len(after) > len(before) {
		return "leaves code that can never matter: " + after[len(after)-1]
	}
	return ""
}

func deadLines(text string) []string {
	var dead []string
	previous := ""
	for line := range strings.SplitSeq(text, "\n") {
		if len(code([]string{line})) == 0 {
			continue
		}
		words, last := coder.Units(line), coder.Units(previous)
		indent := func(s string) string { return s[:len(s)-len(strings.TrimLeft(s, " \t"))] }
		leaves := len(last) > 0 && slices.Contains([]string{"return", "raise", "throw", "break", "continue"}, last[0]) &&
			!strings.ContainsAny(last[len(last)-1], `([{,\+|&`)
		if leaves && indent(line) == indent(previous) && !strings.ContainsAny(words[0], ")]}") && !slices.Contains([]string{"case", "default", "yield"}, words[0]) ||
			len(words) == 3 && words[1] == "=" && words[0] == words[2] {
			dead = append(dead, strings.TrimSpace(line))
		}
		previous = line
	}
	return dead
}
