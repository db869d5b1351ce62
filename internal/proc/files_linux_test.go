package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestWritesStayInTheWorkspace(t *testing.T) {
	m := newMachine(t)
	outside := m.write(m.top, "other/file", "old")
	must(t, os.Symlink(outside, filepath.Join(m.root, "link")))
	s := m.open(Policy{})
	s.passes(`mkdir -p a/b && echo x >a/b/c && mv a/b/c a/d && ln a/d e && chmod +x e && echo x >/dev/shm/x && echo >/dev/stderr`)
	equal(t, readSmall(filepath.Join(m.root, "e")), "x\n")
	equal(t, s.passes("cat ../other/file"), "old")

	s.fails("touch ../marker", "--allow-write "+m.top)
	s.fails("echo new >link", "--allow-write "+filepath.Dir(outside))
	s.fails("rm ../other/file", "--allow-write "+filepath.Dir(outside))
	s.fails("chmod 0 ../other/file", "--allow-write "+filepath.Dir(outside))
	s.fails("mkdir ~/.tool", "--allow-write "+m.home+"/.tool")
	s.fails("echo 'open data/x: read-only file system'; false", "")
	s.fails("echo 'WARNING: /opt/x: read-only file system'; false", "")
	equal(t, readSmall(outside), "old")
	equal(t, exists(filepath.Join(m.top, "marker")), false)

	m.open(Policy{Writable: []string{filepath.Dir(outside), m.home + "/.tool"}}).passes("echo new >link; touch ~/.tool/x")
	equal(t, readSmall(outside), "new\n")
}

func TestTemporaryFoldersBelongToTheSession(t *testing.T) {
	m := newMachine(t)
	s := m.open(Policy{})
	temp, err := s.TempDir()
	must(t, err)
	m.write(temp, "in", "from darn")
	loose := "/tmp/" + filepath.Base(m.top) + ".txt"
	s.passes(`cp "$TMPDIR/in" ` + loose)
	s.passes(`cp ` + loose + ` "$TMPDIR/out"; mkdir -p "$TMPDIR/ro/x"; chmod 500 "$TMPDIR/ro"`)
	equal(t, readSmall(filepath.Join(temp, "out")), "from darn")
	equal(t, exists(loose), false)
	must(t, s.Close())
	equal(t, exists(filepath.Dir(temp)), false)
}

func TestGitAndDarnFoldersAreReadOnly(t *testing.T) {
	m := newMachine(t)
	guarded := []string{".git/HEAD", ".darn/runs/1", "libs/inner/.git/HEAD", "linked/.git", "store/tree/HEAD", "store/common/HEAD"}
	for _, name := range guarded {
		m.write(m.root, name, "gitdir: ../store/tree\n")
	}
	m.write(m.root, "store/tree/commondir", "../common\n")
	s := m.open(Policy{})
	for _, name := range guarded {
		equal(t, s.run("echo >"+name+" || rm -f "+name+" || mv "+name+" moved").Exit != 0, true)
		equal(t, s.passes("cat "+name), "gitdir: ../store/tree\n")
	}
	s.fails("touch .git/index.lock", "--allow-write "+Quote(m.root+"/.git"))
	s.fails("touch .darn/x", "")
	s.fails("mv .git moved", "")
	equal(t, s.run("umount .git || mount -o remount,bind,rw .git || unshare -Urm umount .git").Exit != 0, true)

	s = m.open(Policy{Writable: []string{m.root + "/.git", m.root + "/.darn"}})
	s.passes("touch .git/index.lock")
	s.fails("touch .darn/x", "")
}

func TestANewGitFolderDoesNotStay(t *testing.T) {
	m := newMachine(t)
	s := m.open(Policy{})
	for _, line := range []string{"mkdir .git && echo planted >.git/config", "echo 'gitdir: store' >.git", "ln -s store .git"} {
		_, note, _ := strings.Cut(s.passes(line), "moved the new .git to ")
		moved, _, _ := strings.Cut(note, ":")
		if exists(m.root+"/.git") || moved == "" || !exists(filepath.Join(m.root, moved)) {
			t.Errorf("%s: got %q", line, note)
		}
	}
	for _, p := range []Policy{{Off: true}, {Writable: []string{m.root + "/.git"}}} {
		equal(t, m.open(p).passes("mkdir -p .git/hooks"), "")
		must(t, errors.Join(os.Remove(m.root+"/.git/hooks"), os.Remove(m.root+"/.git")))
	}
}

func TestRepositoriesFarBelowAndAboveAreGuarded(t *testing.T) {
	m := newMachine(t)
	for i := range 1100 {
		must(t, os.Mkdir(fmt.Sprint(m.root, "/d", i), 0o755))
	}
	m.write(m.root, "z/a/b/.git/HEAD", "")
	m.write(m.root, "tmp/made by a test/.git/HEAD", "")
	m.write(m.top, ".git/config", "url = https://me:canary@forge.test/x\n")
	m.open(Policy{}).passes("! touch z/a/b/.git/x && rm -r tmp && grep forge ../.git/config && ! grep canary ../.git/config")
}

func TestSymlinkedGitFolderCannotBeSwapped(t *testing.T) {
	m := newMachine(t)
	m.write(m.root, "real/HEAD", "")
	must(t, os.Symlink("real", filepath.Join(m.root, ".git")))
	m.open(Policy{}).passes("test -f .git/HEAD && ! unlink .git && ! touch real/HEAD")
}

func TestCredentialsCannotBeRead(t *testing.T) {
	for _, layout := range []string{"beside the workspace", "inside the workspace"} {
		t.Run(layout, func(t *testing.T) {
			m := newMachine(t)
			if layout == "inside the workspace" {
				m.root = m.top
			}
			for _, name := range []string{".ssh/id_ed25519", ".aws/credentials", ".config/gh/hosts.yml", ".netrc", ".config/darn/config.yaml", ".cargo/credentials.toml", ".cache/huggingface/token", "dotfiles/kube/config"} {
				m.write(m.home, name, "canary")
			}
			must(t, os.Symlink("dotfiles/kube", filepath.Join(m.home, ".kube")))
			m.write(m.home, ".npmrc", "registry=https://mirror.test/\n//mirror.test/:_authToken=canary\n")
			m.write(m.root, ".git/config", "[remote \"origin\"]\n\turl = https://me:canary@forge.test/x\n")
			t.Setenv("DEPLOY_TOKEN", "canary")
			neighbour, err := StartHost(t.Context(), HostCommand{Args: []string{"sleep", "300"}})
			must(t, err)
			defer neighbour.Stop()

			s := m.open(Policy{})
			equal(t, s.run("grep -Rs canary "+Quote(m.top)+" /proc/[0-9]*/environ").Output, "")
			equal(t, s.passes("cat ~/.npmrc .git/config"), "registry=https://mirror.test/\n[remote \"origin\"]\n\turl = https://forge.test/x\n")
			equal(t, s.run("touch ~/.ssh/authorized_keys || echo >~/.netrc").Exit != 0, true)
			s.fails(`set -u; echo $DEPLOY_TOKEN`, "or pass --no-sandbox")
		})
	}
}

func TestCachesAreWritableButNothingThatRunsLater(t *testing.T) {
	m := newMachine(t)
	caches := []string{".cache/go-build", ".cache/pip", ".cache/uv", "go/pkg/mod", ".npm/_cacache", ".cargo/registry", ".m2/repository", ".gradle/caches"}
	runLater := []string{".bashrc", ".profile", ".cargo/bin/cargo", ".cargo/config.toml", ".gradle/init.d/x.gradle", ".gradle/init.gradle", "go/bin/x", ".npm/_npx/x", ".m2/settings.xml", ".cache/pre-commit/hook"}
	for _, dir := range append(caches, ".cargo/bin", ".cache/pre-commit") {
		m.write(m.home, dir+"/old", "")
	}
	m.write(m.home, ".bashrc", "")
	s := m.open(Policy{})
	for _, dir := range caches {
		s.passes("touch ~/" + dir + "/new")
		equal(t, exists(filepath.Join(m.home, dir, "new")), true)
	}
	for _, name := range runLater {
		s.run("mkdir -p ~/" + filepath.Dir(name) + "; echo planted >~/" + name)
		equal(t, name+readSmall(filepath.Join(m.home, name)), name)
	}
	m.write(m.home, ".npmrc", "_authToken=canary\n")
	m.open(Policy{Writable: []string{m.home}}).passes("touch ~/new && ! grep canary ~/.npmrc && ! touch ~/.bashrc && ! touch ~/.cargo/bin/x")
}

func TestUnusualPlacesForTheWorkspace(t *testing.T) {
	for name, arrange := range map[string]func(t *testing.T, m *machine){
		"directly in /tmp":   func(_ *testing.T, m *machine) { m.root = m.top },
		"the home folder":    func(_ *testing.T, m *machine) { m.root = m.home },
		"in a hidden folder": func(_ *testing.T, m *machine) { m.root = m.home + "/.config/darn/project" },
		"in a cache folder":  func(_ *testing.T, m *machine) { m.root = m.home + "/.cache/project" },
		"around TMPDIR":      func(t *testing.T, m *machine) { t.Setenv("TMPDIR", m.root) },
		"inside TMPDIR":      func(t *testing.T, m *machine) { t.Setenv("TMPDIR", m.top) },
		"with no HOME":       func(t *testing.T, _ *machine) { t.Setenv("HOME", "") },
		"behind a symlink": func(t *testing.T, m *machine) {
			must(t, os.Symlink(m.root, m.top+"/link"))
			m.root = m.top + "/link"
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			arrange(t, &m)
			m.write(m.root, ".git/HEAD", "")
			s := m.open(Policy{})
			for range 2 {
				s.passes(`echo x >>made && touch "$TMPDIR/x" && ! touch .git/x`)
			}
			equal(t, readSmall(m.root+"/made"), "x\nx\n")
		})
	}
}

func TestNoDisksOrKernelSettings(t *testing.T) {
	equal(t, newMachine(t).open(Policy{}).passes(`find /dev -type b; grep -E ' /(proc|sys) ' /proc/self/mountinfo | tail -n 1 | grep -c ' ro,'`), "1\n")
}

// The other tests run as whoever runs them. This one makes sure that, under
// root, an ordinary user is tried too.
func TestOrdinaryUser(t *testing.T) {
	m := newMachine(t)
	binary := copyOfSelf(t, m)
	m.write(m.root, ".git/HEAD", "")
	m.write(m.home, ".ssh/id", "canary")
	darn := exec.Command(binary, "probe", "session", m.root, `touch ok && ! touch ../marker .git/x ~/x 2>/dev/null && ls -A ~/.ssh && grep CapEff /proc/self/status`)
	if os.Geteuid() == 0 {
		const nobody = 65534
		must(t, exec.Command("chown", "-R", "65534:65534", m.top).Run())
		darn.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	darn.Env = append(os.Environ(), "TMPDIR="+m.top, "GORACE=atexit_sleep_ms=0")
	printed, err := darn.CombinedOutput()
	equal(t, string(printed), "CapEff:\t0000000000000000\n")
	must(t, err)
	equal(t, exists(filepath.Join(m.root, "ok")), true)
	equal(t, exists(m.top+"/marker") || exists(m.root+"/.git/x") || exists(m.home+"/x"), false)
}

func TestNothingRunsWhereTheSystemCannotConfine(t *testing.T) {
	m := newMachine(t)
	// The limit is set in a user namespace of the test's own, and binds only that.
	darn := exec.Command("sh", "-c", "echo 0 >/proc/sys/user/max_user_namespaces && "+Quote(probe("session", m.root, "touch ran")...))
	darn.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	printed, err := darn.CombinedOutput()
	equal(t, errors.As(err, new(*exec.ExitError)), true)
	for _, want := range []string{ErrCannotConfine.Error(), "user.max_user_namespaces=15000", "--no-sandbox"} {
		if !strings.Contains(string(printed), want) {
			t.Errorf("%q lacks %q", printed, want)
		}
	}
	equal(t, exists(filepath.Join(m.root, "ran")), false)
}

func TestTheMendSuitsTheSystem(t *testing.T) {
	ubuntu := func(name string) string {
		return map[string]string{"kernel.apparmor_restrict_unprivileged_userns": "1"}[name]
	}
	other := func(string) string { return "" }
	for _, c := range []struct {
		system    system
		want, not string
	}{
		{system{sysctl: ubuntu, program: "/my bin/darn"}, `echo 'abi <abi/4.0>, profile darn "/my bin/darn" flags=(unconfined) { userns, }' |`, "sysctl"},
		{system{sysctl: other, container: true}, dockerOptions, "sudo"},
		{system{sysctl: ubuntu, container: true}, dockerOptions + "\nand allow them on its host", "apparmor_parser"},
		{system{sysctl: other}, "Linux 5.12", "container"},
	} {
		if got := c.system.mend(); !strings.Contains(got, c.want) || strings.Contains(got, c.not) {
			t.Errorf("got %q, want %q without %q", got, c.want, c.not)
		}
	}
}

func copyOfSelf(t *testing.T, m machine) string {
	t.Helper()
	binary, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(m.top, "darn"), binary, 0o755))
	return filepath.Join(m.top, "darn")
}
