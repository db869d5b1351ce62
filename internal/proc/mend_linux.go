package proc

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// dockerOptions let a container make namespaces, mount in them, and mount /proc.
const dockerOptions = "--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined"

// system is what decides why a machine cannot confine commands.
type system struct {
	sysctl    func(name string) string
	container bool
	program   string // darn's own path
}

// withMend adds the next step to an ErrCannotConfine.
func withMend(err error) error {
	if !errors.Is(err, ErrCannotConfine) {
		return err
	}
	program, _ := os.Executable() // /proc is there, or darn could not have started a helper
	here := system{
		sysctl: func(name string) string {
			return strings.TrimSpace(readSmall("/proc/sys/" + strings.ReplaceAll(name, ".", "/")))
		},
		container: exists("/.dockerenv") || exists("/run/.containerenv") || os.Getenv("KUBERNETES_SERVICE_HOST") != "",
		program:   program,
	}
	return fmt.Errorf("%w.\n%s\nOr pass --no-sandbox: code that the model writes can then do whatever you can, in .git and on the network too", err, here.mend())
}

func (s system) mend() string {
	const appArmor = "kernel.apparmor_restrict_unprivileged_userns"
	switch restricted := s.sysctl(appArmor) == "1"; {
	case s.sysctl("user.max_user_namespaces") == "0":
		return "User namespaces are turned off. Turn them on with:\n    " + setSysctl("user.max_user_namespaces=15000")
	case s.sysctl("kernel.unprivileged_userns_clone") == "0":
		return "User namespaces are only for root. Allow them with:\n    " + setSysctl("kernel.unprivileged_userns_clone=1")
	case s.container && restricted:
		return "This container forbids user namespaces. Start it with:\n    " + dockerOptions + "\nand allow them on its host with:\n    " + setSysctl(appArmor+"=0")
	case s.container:
		return "This container forbids user namespaces. Start it with:\n    " + dockerOptions
	case restricted:
		profile := fmt.Sprintf(`abi <abi/4.0>, profile darn "%s" flags=(unconfined) { userns, }`, s.program)
		return "AppArmor gives user namespaces only to programs that it knows. Add darn, once, with:\n    " +
			Quote("echo", profile) + " | sudo tee /etc/apparmor.d/darn && sudo apparmor_parser -r /etc/apparmor.d/darn"
	}
	return "It needs Linux 5.12 or later with user namespaces; this is " + s.sysctl("kernel.osrelease") + ". Run darn outside any other sandbox."
}

// setSysctl is the command that changes a setting now and after each restart.
func setSysctl(setting string) string {
	return "echo " + setting + " | sudo tee -a /etc/sysctl.d/60-darn.conf && sudo sysctl --system"
}
