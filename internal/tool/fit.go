package tool

import (
	"fmt"
	"strings"

	"darn/internal/tokens"
)

// stoppedHere is the last line of a list that was not searched to its end.
const stoppedHere = "[the search stopped here]"

// listing is as many lines as fit the budget, and a count of the rest.
func listing(env Env, lines []string, none string) string {
	if len(lines) == 0 {
		return none
	}
	n := fitting(lines, env.Budget())
	text := strings.Join(lines[:n], "\n")
	if n < len(lines) {
		more := fmt.Sprint(len(lines)-n, " more")
		if lines[len(lines)-1] == stoppedHere {
			more = fmt.Sprint("At least ", len(lines)-n-1, " more")
		}
		text += "\n[" + more + "; narrow the request to see them]"
	}
	return text
}

// page is the lines that fit the budget from the first on, counted from 1, and
// how to ask the named tool for the rest. It also returns the last one's number.
func page(env Env, lines []string, first int, tool string) (text string, last int) {
	last = first - 1 + fitting(lines[first-1:], env.Budget())
	if text = strings.Join(lines[first-1:last], "\n"); last < len(lines) {
		text += fmt.Sprintf("\n[For more, call %s with start_line %d]", tool, last+1)
	}
	return text, last
}

// fitting counts how many of the first lines fit a budget; the first always does.
func fitting(lines []string, budget int) int {
	const remark = 40 // tokens, for what is said around the lines
	for i, line := range lines {
		if budget -= tokens.Count(line) + 1; budget < remark && i > 0 {
			return i
		}
	}
	return len(lines)
}
