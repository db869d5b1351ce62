package proc

import "fmt"

// sandbox cannot be made on Windows, so none of its methods is ever reached.
type sandbox struct{ view *view }

var errNoSandbox = fmt.Errorf("%w: darn has none for Windows. Run it in WSL 2, or pass --no-sandbox to run commands unconfined", ErrCannotConfine)

func newSandbox(Policy, *view) (*sandbox, error) { return nil, errNoSandbox }

func (*sandbox) spawn(program, streams, bool) (child, error) { return nil, errNoSandbox }

func (*sandbox) watchNetwork() func() denials { return nil }

func (*sandbox) close() {}

func canWrite(string) bool { return false }
