package proc

import (
	"fmt"
	"os"
	"slices"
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
