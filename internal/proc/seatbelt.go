package proc

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

//go:embed seatbelt.sb
var seatbeltBase string

// seatbeltArguments returns the options for macOS's sandbox-exec. It builds on
// every system so that its tests run there. Paths travel as parameters, so no
// name can alter the profile.
func seatbeltArguments(p Policy, v *view, hostPorts []int) []string {
	var args []string
	rules := []string{seatbeltBase}
	add := func(rule string, paths []string) {
		for _, path := range paths {
			name := "P" + strconv.Itoa(len(args)/2)
			args = append(args, "-D", name+"="+path)
			rules = append(rules, fmt.Sprintf(rule, `(subpath (param "`+name+`"))`))
		}
	}
	add("(allow file-write* %s)", slices.Concat(v.places["temp"], v.places["private"], v.writable()))
	add("(deny file-write* %s)", v.protected())
	add("(deny file-read-data file-write* %s)", slices.Concat(v.hidden(), slices.Sorted(maps.Keys(v.copies))))
	add("(allow network-bind network-inbound network-outbound %s)", slices.Concat([]string{v.root, v.temp()}, v.allowed))
	if p.Network {
		rules = append(rules,
			`(allow network-bind network-inbound (local ip "*:*"))`,
			`(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))`,
			`(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))`)
	}
	// macOS has one loopback for all, so the host's services are shut out by port.
	for _, port := range closedPorts(p, hostPorts) {
		rules = append(rules, fmt.Sprintf(`(deny network-outbound (remote tcp "localhost:%d"))`, port))
	}
	return append(args, "-p", strings.Join(rules, "\n"))
}

func closedPorts(p Policy, hostPorts []int) []int {
	return slices.DeleteFunc(slices.Clone(hostPorts), func(port int) bool { return p.Network || slices.Contains(p.Ports, port) })
}

// netstatPort reads the port from a listener's line of macOS's `netstat -an`.
func netstatPort(line string) (port int, ok bool) {
	fields := strings.Fields(line)
	if len(fields) < 6 || fields[5] != "LISTEN" {
		return 0, false
	}
	port, err := strconv.Atoi(fields[3][strings.LastIndexByte(fields[3], '.')+1:])
	return port, err == nil
}
