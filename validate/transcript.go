package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"darn/validate/diagnostic"
)

// Bytes of output that a Result keeps.
const (
	headBytes    = 3 << 10
	tailBytes    = 9 << 10
	rescuedBytes = 6 << 10 // failures from between the two
	lineBytes    = 1 << 10
)

var alarming = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(error|fail(ed|ure)?|fatal|panic|exception|assert(ion)?|not ok)\b`)
})

// A transcript takes a command's output line by line: it feeds the parser and
// keeps a bounded copy.
type transcript struct {
	files  *locator
	parser *diagnostic.Parser
	onLine func(string)

	head, tail         []string
	headSize, tailSize int
	cut                int
	alarms             []string // the first lines that sound like a failure, and one more after each
	afterAlarm         bool
	setup              setupSigns
}

func newTranscript(files *locator, check Check, onLine func(string)) *transcript {
	plain, ok := parseCall(check.Command)
	verbose := ok && plain.runs("go", "test") && !strings.Contains(plain.prefix, "GOFLAGS")
	return &transcript{
		files: files, onLine: onLine,
		parser: diagnostic.NewParser(diagnostic.Options{GoDir: files.goDir, GoVerbose: verbose}),
	}
}

func (t *transcript) line(text string) {
	text = plainText(text)
	if t.parser.Line(text) {
		return
	}
	if len(text) > lineBytes { // masked first, so that no secret is cut in half
		text = shorten(t.files.ws.Secrets().Mask(text), lineBytes)
	}
	t.setup.line(text)
	t.noteAlarm(text)
	t.keep(text)
	if t.onLine != nil {
		t.onLine(t.files.ws.Secrets().Mask(text))
	}
}

// plainText returns what a terminal would show of a line, without its colours.
func plainText(text string) string {
	text = strings.TrimRight(text, "\r")
	text = text[strings.LastIndexByte(text, '\r')+1:]
	if strings.IndexByte(text, '\x1b') >= 0 {
		text = ansi.Strip(text)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func (t *transcript) noteAlarm(text string) {
	const maxAlarms = 8
	if len(t.alarms) >= maxAlarms {
		return
	}
	lower := strings.ToLower(text)
	alarm := containsAny(lower, "error", "fa", "panic", "exception", "assert", "not ok") && alarming().MatchString(text)
	if alarm || t.afterAlarm {
		t.alarms = append(t.alarms, text)
	}
	t.afterAlarm = alarm
}

func (t *transcript) keep(text string) {
	if t.headSize < headBytes {
		t.head, t.headSize = append(t.head, text), t.headSize+len(text)+1
		return
	}
	t.tail, t.tailSize = append(t.tail, text), t.tailSize+len(text)+1
	for t.tailSize > tailBytes {
		t.tailSize -= len(t.tail[0]) + 1
		t.tail = t.tail[1:]
		t.cut++
	}
}

// text returns the kept output. Where it had to be cut, the failures stand in the gap.
func (t *transcript) text(failures []Failure) string {
	lines := slices.Clone(t.head)
	if t.cut > 0 {
		lines = append(lines, fmt.Sprintf("[%d lines cut]", t.cut))
		size := 0
		for _, failure := range failures {
			if size += len(failure.Detail); size > rescuedBytes {
				break
			}
			lines = append(lines, strings.TrimSpace("[failure] "+failure.Test), failure.Detail)
		}
		if size > 0 {
			lines = append(lines, "[the output's end]")
		}
	}
	return t.files.ws.Secrets().Mask(strings.Join(append(lines, t.tail...), "\n"))
}

// telling returns the part of an output in no known format that most likely says what went wrong.
func (t *transcript) telling() string {
	const lastLines = 12
	var last []string
	for _, line := range slices.Concat(t.head, t.tail) {
		if says(line) {
			last = append(last, line)
		}
	}
	skipped := len(last) > lastLines
	last = last[max(len(last)-lastLines, 0):]
	var lines []string
	for _, line := range t.alarms {
		if says(line) && !slices.Contains(last, line) {
			lines = append(lines, shorten(t.files.tidy(line), detailLineBytes))
		}
	}
	if skipped {
		lines = append(lines, "[lines cut]")
	}
	for _, line := range last {
		lines = append(lines, shorten(t.files.tidy(line), detailLineBytes))
	}
	return strings.Join(lines, "\n")
}

// says is false for a blank line, and for make passing on an exit status, which
// would point at the Makefile for a fault that lies elsewhere.
func says(line string) bool {
	return strings.TrimSpace(line) != "" && (!strings.HasPrefix(line, "make") || !strings.Contains(line, "] Error "))
}

// shorten keeps both ends of a text that is over a limit.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit*2/3]+"[...]"+text[len(text)-limit/4:], "")
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
