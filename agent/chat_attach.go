package agent

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"darn/internal/tokens"
	"darn/internal/tool"
)

// attach adds the files that a message names as @path.
func (x *exchange) attach(ctx context.Context, message string) string {
	for _, path := range x.mentioned(message) {
		arguments, _ := json.Marshal(map[string]string{"path": path}) // strings always marshal
		if text, err := tool.ReadFile().Run(ctx, x, arguments); err == nil {
			message += "\n\n" + tokens.Clip(text, x.Budget())
		}
	}
	return message
}

// mentioned lists the readable files that follow an @. A name may hold spaces,
// so the longest that exists wins. Any other @ is as likely a decorator or a person.
func (x *exchange) mentioned(message string) (paths []string) {
	const mostWords, opening, closing = 8, "(\"'`", ".,;:!?)\"'`"
	words := strings.Fields(message)
	for i, word := range words {
		if !strings.HasPrefix(strings.TrimLeft(word, opening), "@") {
			continue
		}
		for end := min(i+mostWords, len(words)); end > i; end-- {
			_, path, _ := strings.Cut(strings.Join(words[i:end], " "), "@")
			if file, err := x.ws.Read(strings.TrimRight(strings.TrimLeft(path, "\"'`"), closing)); err == nil {
				if !slices.Contains(paths, file.Path) {
					paths = append(paths, file.Path)
				}
				break
			}
		}
	}
	return paths
}
