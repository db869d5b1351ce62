package proc

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// sandbox confines a session's commands. A keeper holds the user and network
// namespaces that they share. Each command gets mount, PID and IPC namespaces
// of its own, with a supervisor as process 1.
type sandbox struct {
	policy   Policy
	view     *view
	keeper   *keeper
	landlock int
	network  *network // nil when commands use the host's
}

func newSandbox(p Policy, v *view) (*sandbox, error) {
	k, err := startKeeper(v.scratch, !p.Network)
	if err != nil {
		return nil, withMend(fmt.Errorf("%w: %w", ErrCannotConfine, err))
	}
	s := &sandbox{policy: p, view: v, keeper: k, landlock: landlockVersion()}
	if !p.Network {
		if s.network, err = newNetwork(k, p.Ports); err != nil {
			k.close()
			return nil, err
		}
	}
	return s, nil
}

func (s *sandbox) spawn(p program, stdio streams, background bool) (child, error) {
	j, err := s.layOut(p)
	if err != nil {
		return nil, fmt.Errorf("prepare the sandbox: %w", err)
	}
	line, far, err := socketPair()
	if err != nil {
		return nil, err
	}
	_, err = s.keeper.ask(request{Do: doSpawn}, slices.Concat(stdio[:], []*os.File{far})...)
	_ = far.Close()
	if err != nil {
		_ = line.Close()
		return nil, withMend(fmt.Errorf("%w: start a command in new namespaces: %w", ErrCannotConfine, err))
	}
	started, err := instruct(line, order{Program: p, Jail: j})
	if err != nil {
		return nil, withMend(err)
	}
	if background && s.network != nil {
		return &publishing{child: started, withdraw: s.network.publish()}, nil
	}
	return started, nil
}

// watchNetwork returns a function that tells what the sandbox's network has
// refused since this call.
func (s *sandbox) watchNetwork() func() denials {
	if s.network == nil {
		return func() denials { return denials{} }
	}
	return s.network.watch()
}

func (s *sandbox) close() {
	if s.network != nil {
		s.network.close()
	}
	s.keeper.close()
}

// withMend adds the next step to an ErrCannotConfine.
func withMend(err error) error {
	if !errors.Is(err, ErrCannotConfine) {
		return err
	}
	return fmt.Errorf("%w. %s, or pass --no-sandbox to run commands unconfined", err, mend(func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
		return strings.TrimSpace(string(value))
	}))
}

func mend(sysctl func(name string) string) string {
	for _, setting := range []struct{ name, blocking, open string }{
		{"kernel.apparmor_restrict_unprivileged_userns", "1", "0"},
		{"kernel.unprivileged_userns_clone", "0", "1"},
		{"user.max_user_namespaces", "0", "15000"},
	} {
		if sysctl(setting.name) == setting.blocking {
			return fmt.Sprintf("Allow user namespaces with `sudo sysctl %s=%s`", setting.name, setting.open)
		}
	}
	return "It needs Linux 5.12 or later with user namespaces, which containers often forbid: " +
		"allow them (Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined)"
}
