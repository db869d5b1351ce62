package agent

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"darn/agent/event"
	"darn/internal/llm"
	"darn/internal/tool"
)

// voice passes on the part of a streaming reply that is meant for the user.
type voice struct {
	*exchange
	given string // the reply's beginning, which the server does not send
	heard strings.Builder
	said  string
}

func (v *voice) hear(delta llm.Delta) {
	if delta.Restart {
		v.heard.Reset()
		v.finish("")
	} else if v.heard.WriteString(delta.Text); delta.Text != "" {
		v.say(v.prose(v.given + v.heard.String()))
	}
}

var answerOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*\{\s*"action"\s*:\s*"` + answerAction + `"\s*,\s*"arguments"\s*:\s*\{\s*"text"\s*:\s*"`)
})

// prose is what a reply so far says to the user, or "" while that is not known.
func (v *voice) prose(heard string) string {
	opening := answerOpening().FindString(heard)
	if opening == "" || !v.talk.textTools {
		return tool.Prose(heard)
	}
	var text string
	_ = json.NewDecoder(strings.NewReader(heard[len(opening)-1:] + `"`)).Decode(&text) // it fails in the middle of an escape
	return strings.TrimSuffix(text, "\uFFFD")                                          // half of a surrogate pair
}

func (v *voice) say(text string) {
	text = strings.TrimSpace(text)
	if more, extends := strings.CutPrefix(text, v.said); extends && more != "" {
		v.said = text
		v.emit(event.Said{Worker: v.talk.Name, Text: more})
	}
}

// finish says what was held back, and ends the line.
func (v *voice) finish(text string) {
	if v.say(text); v.said != "" {
		v.emit(event.Said{Worker: v.talk.Name, Text: "\n"})
	}
	v.said = ""
}
