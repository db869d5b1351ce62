package proc

import (
	"context"
	"fmt"
	"slices"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// sandbox confines a session's commands with sandbox-exec.
type sandbox struct {
	policy    Policy
	view      *view
	hostPorts []int // listened on when the session began
}

func newSandbox(p Policy, v *view) (*sandbox, error) {
	s := &sandbox{policy: p, view: v}
	err := mustPass(HostCommand{Args: []string{"/usr/sbin/netstat", "-an", "-p", "tcp"}, OnLine: func(line string) {
		if port, ok := netstatPort(line); ok && !slices.Contains(s.hostPorts, port) {
			s.hostPorts = append(s.hostPorts, port)
		}
	}})
	if err == nil {
		// A rejected profile would otherwise look like a failing command.
		err = mustPass(HostCommand{Args: s.wrap("/usr/bin/true")})
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w. Run darn outside any other sandbox, or pass --no-sandbox to run commands unconfined", ErrCannotConfine, err)
	}
	return s, nil
}

func (s *sandbox) spawn(p program, stdio streams, _ bool) (child, error) {
	p.Path, p.Args = sandboxExec, s.wrap(p.Path, p.Args[1:]...)
	return spawnHost(p, stdio)
}

// watchNetwork has no counters to go by here, so the output alone decides.
func (s *sandbox) watchNetwork() func() denials {
	return func() denials {
		return denials{unseen: true, ports: closedPorts(s.policy, s.hostPorts), outside: !s.policy.Network}
	}
}

func (*sandbox) close() {}

func (s *sandbox) wrap(path string, args ...string) []string {
	return slices.Concat([]string{sandboxExec}, seatbeltArguments(s.policy, s.view, s.hostPorts), []string{"--", path}, args)
}

func mustPass(c HostCommand) error {
	result, err := Host(context.Background(), c)
	if err == nil && result.Exit != 0 {
		err = fmt.Errorf("%s: %s", c.Args[0], result.Output)
	}
	return err
}
