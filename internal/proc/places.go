package proc

import (
	"cmp"
	_ "embed"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

//go:embed places.txt
var placesTable string

// place is one line of places.txt, with its path filled in.
type place struct {
	kind, path, marker string
}

// knownPlaces reads the table for $HOME and for the account's own home folder,
// where that differs: Java and ssh go by the account.
func knownPlaces() []place {
	home, _ := os.UserHomeDir()
	places := placesOf(home, os.Getenv)
	if account, err := user.Current(); err == nil && account.HomeDir != home {
		for _, p := range placesOf(account.HomeDir, func(string) string { return "" }) {
			places = append(places, place{kind: p.kind, path: p.path})
		}
	}
	return places
}

func placesOf(home string, getenv func(string) string) []place {
	lookup := variables(home, getenv)
	var places []place
	for line := range strings.Lines(placesTable) {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0] == "#" {
			continue
		}
		complete := true
		path := os.Expand(strings.NewReplacer("~", "$HOME", "?", " ").Replace(fields[1]), func(name string) string {
			value := lookup(name)
			complete = complete && value != ""
			return value
		})
		if !complete || !filepath.IsAbs(path) {
			continue
		}
		p := place{kind: fields[0], path: filepath.Clean(path)}
		// A variable that points at the home folder must not open or hide all of it.
		if p.kind != "temp" && within(home, p.path) {
			continue
		}
		// A made-up HOME, as daemons and tests have, is not brought into being.
		if len(fields) > 2 && (exists(home) || !within(p.path, home)) {
			p.marker = fields[2]
		}
		places = append(places, p)
	}
	return places
}

// variables looks names up as the tools themselves do, with their defaults.
func variables(home string, getenv func(string) string) func(string) string {
	inHome := func(name string) string {
		if home == "" {
			return ""
		}
		return filepath.Join(home, name)
	}
	known := map[string]string{
		"HOME":             home,
		"XDG_CONFIG_HOME":  cmp.Or(getenv("XDG_CONFIG_HOME"), inHome(".config")),
		"CARGO_HOME":       cmp.Or(getenv("CARGO_HOME"), inHome(".cargo")),
		"GRADLE_USER_HOME": cmp.Or(getenv("GRADLE_USER_HOME"), inHome(".gradle")),
	}
	known["USER_CONFIG"], known["USER_CACHE"] = known["XDG_CONFIG_HOME"], cmp.Or(getenv("XDG_CACHE_HOME"), inHome(".cache"))
	if onMac {
		known["USER_CONFIG"], known["USER_CACHE"] = inHome("Library/Application Support"), inHome("Library/Caches")
	}
	saved, _ := os.ReadFile(cmp.Or(getenv("GOENV"), filepath.Join(known["USER_CONFIG"], "go", "env"))) // by `go env -w`
	for line := range strings.Lines(string(saved)) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), "="); strings.HasPrefix(name, "GO") {
			known[name] = cmp.Or(getenv(name), value)
		}
	}
	known["GOPATH"], _, _ = strings.Cut(cmp.Or(known["GOPATH"], getenv("GOPATH"), inHome("go")), ":")
	return func(name string) string { return cmp.Or(known[name], getenv(name)) }
}
