package diagnostic

import (
	"encoding/json"
	"io"
	"strings"
)

// record is one line that the Python hook wrote.
type record struct {
	Event  string // start, begin, busy, passed, failed, skipped, stopped, end
	Test   string
	Text   string
	Places []Place
}

// Records reads what the hook inside pytest or unittest recorded. If it
// recorded a run, that takes the place of those runners' text.
func (p *Parser) Records(r io.Reader) {
	var found Findings
	sessions := 0
	for decoder := json.NewDecoder(r); ; {
		var rec record
		if decoder.Decode(&rec) != nil {
			break // the end, or a line that a kill cut short
		}
		switch rec.Event {
		case "start":
			found.Runner = true
			sessions++
		case "end":
			sessions--
		case "stopped":
			found.Incomplete = true
		case "begin", "busy":
			found.Running = rec.problem()
		case "passed":
			found.Running = nil
			found.Ran++
			found.pass(rec.Test)
		case "skipped":
			found.Running = nil
		case "failed":
			found.Running = nil
			found.Incomplete = found.Incomplete || rec.Test == ""
			if rec.Test != "" {
				found.Ran++
			}
			found.fail(rec.problem())
		}
	}
	if found.Unfinished = sessions > 0; found.Runner {
		p.records = &found
	}
}

func (r record) problem() *Problem {
	p := &Problem{Test: r.Test}
	for _, place := range r.Places {
		p.callee(place.Path, place.Line)
	}
	for line := range strings.SplitSeq(r.Text, "\n") {
		p.say(line)
	}
	return p
}
