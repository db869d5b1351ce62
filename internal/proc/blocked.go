package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxClues bounds the lines of each kind that are kept from a command's output.
const maxClues = 20

// denials is what the sandbox's network refused during a command.
type denials struct {
	ports   []int // tried on loopback, and listened on by the host
	outside bool  // something tried to leave the machine
	unseen  bool  // these only would have been refused: the system does not tell what was tried
}

// clues gathers the lines of a command's output that may show the sandbox in
// its way. None counts unless the host bears it out, since a false alarm keeps
// a real fault from being repaired.
type clues struct {
	view     *view
	withheld []string

	printed, offline          bool
	connects, writes, lookups []string
}

// offlinePhrases are whole phrases, because "unreachable" or "resolve" alone is
// common in compilers' errors, and tools such as npm try the network on every run.
var offlinePhrases = []string{
	"network is unreachable", "networkunreachable", "enetunreach", "name resolution", "resolve host", "resolve proxy", "getaddrinfo",
	"lookup address", ": lookup ", "service not known", "servname provided", "unknownhost", "unknown host", "dns error",
	"failed to connect", "could not connect", "could not transfer", "no matching distribution",
}

var (
	quotedPath   = lazyPattern("['\"‘`]([^'\"’`\\s][^'\"’`]*)['\"’`]")
	barePath     = lazyPattern(`(?:^|\s)([\w.~-]*/[^:()'"]*|[\w.-]+)(?:: | \()(?i:read-only|operation not)`)
	socketPath   = lazyPattern(`/[\w./@+-]*\w`)
	digits       = lazyPattern(`\d+`)
	reservedName = lazyPattern(`\.(invalid|test|example)\b`)
)

func (c *clues) read(line string) {
	c.printed = c.printed || line != ""
	lower := strings.ToLower(line)
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	keep := func(lines *[]string) {
		if len(*lines) < maxClues && !slices.Contains(*lines, line) {
			*lines = append(*lines, line)
		}
	}
	if has("connect", "refused", "dial ") {
		keep(&c.connects)
	}
	// A tool that only warns has carried on, and the failure lies elsewhere.
	if (has("read-only file system") || onMac && has("operation not permitted")) && !has("warn") {
		keep(&c.writes)
	}
	if len(c.withheld) > 0 && has("keyerror", "not set", "unbound variable") {
		keep(&c.lookups)
	}
	if !c.offline && has(offlinePhrases...) {
		c.offline = !reservedName().MatchString(lower)
	}
}

// explain says what the sandbox did to a failed command and which flag lifts
// it, or nothing if the failure is the command's own.
func (c *clues) explain(denied denials) string {
	var reasons []string
	silent := !c.printed && !denied.unseen
	for _, port := range denied.ports {
		named := func(line string) bool { return slices.Contains(digits().FindAllString(line, -1), strconv.Itoa(port)) }
		if silent || len(c.connects) > 0 && !denied.unseen || slices.ContainsFunc(c.connects, named) {
			reasons = append(reasons, fmt.Sprintf("the sandbox kept the command from port %d on this machine; allow it with --allow-port %[1]d", port))
		}
	}
	if denied.outside && (c.offline || silent) {
		reasons = append(reasons, "the sandbox kept the command from the network; install what it downloads first, or allow it with --allow-network")
	}
	if socket := c.hostSocket(); socket != "" {
		reasons = append(reasons, fmt.Sprintf("the sandbox kept the command from the socket %s; allow it with --allow-write %s", socket, Quote(socket)))
	}
	for _, line := range c.writes {
		if reason := c.explainWrite(line); reason != "" {
			reasons = append(reasons, reason)
			break
		}
	}
	for _, name := range c.withheld {
		if slices.ContainsFunc(c.lookups, func(line string) bool { return missesVariable(line, name) }) {
			reasons = append(reasons, fmt.Sprintf("the sandbox withheld %s as a secret; set it in the command itself, or pass --no-sandbox", name))
		}
	}
	return strings.Join(reasons, "; and ")
}

func (c *clues) hostSocket() string {
	for _, line := range c.connects {
		for _, path := range resolved(socketPath().FindAllString(line, maxClues)...) {
			if isSocket(path) && !withinAny(path, c.view.writable()) {
				return path
			}
		}
	}
	return ""
}

func (c *clues) explainWrite(line string) string {
	path := writtenPath(line)
	if path == "" {
		// Rust gives the error's number, but not the file.
		if strings.Contains(line, "code: 30") || strings.Contains(line, "os error 30") {
			return "the sandbox kept the command from writing outside the workspace; allow the folder with --allow-write DIR"
		}
		return ""
	}
	path = absolute(path, c.view.root)
	nearest := path
	for !exists(nearest) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
	}
	if target, err := filepath.EvalSymlinks(nearest); err == nil {
		path, nearest = filepath.Join(target, strings.TrimPrefix(path, nearest)), target
	}
	if within(path, filepath.Join(c.view.root, ".darn")) || !canWrite(nearest) {
		return ""
	}
	dir := filepath.Dir(path)
	protected := c.view.protected()
	info, err := os.Stat(path)
	switch i := slices.IndexFunc(protected, func(p string) bool { return within(path, p) }); {
	case i >= 0 && filepath.Base(protected[i]) == ".git":
		return "the sandbox keeps .git read-only, so that history is safe; leave git to the user, or, for a tool that must write there, pass --allow-write " + Quote(protected[i])
	case i >= 0:
		dir = protected[i]
	case withinAny(path, c.view.writable()):
		return ""
	case err == nil && info.IsDir(), strings.Contains(line, "mkdir"), strings.Contains(line, "create directory"):
		dir = path
	}
	return fmt.Sprintf("the sandbox kept the command from writing to %s; allow it with --allow-write %s", path, Quote(dir))
}

// writtenPath finds the file that an error line is about: the last one quoted,
// else the one that stands before the reason.
func writtenPath(line string) string {
	matches := quotedPath().FindAllStringSubmatch(line, -1)
	if len(matches) == 0 {
		matches = barePath().FindAllStringSubmatch(line, -1)
	}
	if len(matches) == 0 || strings.Contains(line, "ReadOnlyFilesystem") { // there the path is the source file's
		return ""
	}
	return strings.TrimSpace(matches[len(matches)-1][1])
}

func missesVariable(line, name string) bool {
	return slices.ContainsFunc([]string{"KeyError: '%s'", "%s is not set", "%s: parameter not set", "%s: unbound variable"}, func(form string) bool {
		return strings.Contains(line, fmt.Sprintf(form, name))
	})
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
