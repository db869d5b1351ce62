package validate

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"darn/internal/proc"
)

//go:embed listing.gradle
var gradleListing []byte

// A job is one command to run for a check: the check's own, or a variant of it
// that runs fewer tests or measures coverage.
type job struct {
	line    string
	narrow  bool       // line or goFlags select some of the tests
	plan    pythonPlan // for the hook inside pytest or unittest
	goFlags []string
	env     []string
	timeout time.Duration
	onLine  func(string)
}

// execute runs a job with the environment that gets the most facts out of it.
func (c *Checker) execute(ctx context.Context, s *scratch, check Check, j job) (proc.Result, error) {
	env, err := c.pythonEnv(s, check, j.plan)
	if err != nil {
		return proc.Result{}, fmt.Errorf("prepare the %s check: %w; check that TMPDIR has space", check.Kind, err)
	}
	env = append(env, "GOFLAGS="+goFlags(check, j))
	if check.detected() {
		env = append(env, c.detectedEnv(s, check)...)
	}
	if check.detected() && strings.Contains(check.Command, "--console=plain") {
		if err := s.temp.WriteFile(path.Join(s.name, "listing.gradle"), gradleListing, 0o600); err != nil {
			return proc.Result{}, fmt.Errorf("prepare Gradle: %w; check that TMPDIR has space", err)
		}
		j.line += " --init-script " + proc.Quote(s.path("listing.gradle"))
	}
	c.bytecode.dropStale(s.temp, c.ws.Root())
	defer c.bytecode.remember(s.temp, c.ws.Root())
	return c.runner.Run(ctx, proc.Command{Line: j.line, Env: append(env, j.env...), Timeout: j.timeout, OnLine: j.onLine})
}

// goFlags makes any go test that the command starts list each test, and print
// its stacks just before the time limit would kill it silently.
func goFlags(check Check, j job) string {
	flags := strings.Fields(userGoFlags())
	if check.detected() {
		flags = append(flags, "-buildvcs=false")
	}
	if check.Kind == Test {
		flags = append(flags, "-test.v")
		if j.timeout > 0 {
			flags = append(flags, "-test.timeout="+max(j.timeout*7/10, j.timeout-5*time.Second).String())
		}
	}
	return strings.Join(append(flags, j.goFlags...), " ")
}

// userGoFlags returns the flags that setting GOFLAGS would otherwise hide.
func userGoFlags() string {
	if flags := os.Getenv("GOFLAGS"); flags != "" {
		return flags
	}
	file := os.Getenv("GOENV")
	if dir, err := os.UserConfigDir(); file == "" && err == nil {
		file = filepath.Join(dir, "go", "env")
	}
	settings, _ := os.ReadFile(file) // most people have none
	for line := range strings.Lines(string(settings)) {
		if flags, ok := strings.CutPrefix(line, "GOFLAGS="); ok {
			return flags
		}
	}
	return ""
}

// detectedEnv keeps a check that darn chose offline, out of watch mode, and from leaving files behind.
func (c *Checker) detectedEnv(s *scratch, check Check) []string {
	env := []string{
		"CI=true", "GOPROXY=off", "COREPACK_ENABLE_NETWORK=0", "npm_config_update_notifier=false",
		"RUSTUP_AUTO_INSTALL=0", "RUFF_NO_CACHE=true",
		"MYPY_CACHE_DIR=" + s.shared("mypy"), "COVERAGE_FILE=" + s.path("coverage"),
	}
	target := filepath.Join(c.ws.Root(), startDir(check.Command), "target")
	if _, err := os.Stat(target); err != nil && os.Getenv("CARGO_TARGET_DIR") == "" {
		env = append(env, "CARGO_TARGET_DIR="+s.shared("cargo"))
	}
	return env
}

// A scratch is one job's folder inside the session's temporary folder. The
// command can write there too, so darn follows no link out of it.
type scratch struct {
	temp *os.Root
	name string
}

func (c *Checker) newScratch() (*scratch, error) {
	dir, err := c.runner.TempDir()
	if err != nil {
		return nil, err
	}
	temp, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the temporary folder: %w; check TMPDIR", err)
	}
	s := &scratch{temp, "check-" + rand.Text()[:10]}
	if err := temp.Mkdir(s.name, 0o700); err != nil {
		s.remove()
		return nil, fmt.Errorf("make a folder for a check: %w; check that TMPDIR has space", err)
	}
	return s, nil
}

// path returns the absolute path of one of the job's files.
func (s *scratch) path(name string) string { return s.shared(path.Join(s.name, name)) }

// shared returns the absolute path of something that lasts for the session.
func (s *scratch) shared(name string) string { return filepath.Join(s.temp.Name(), name) }

// read hands over a file that the command left, and reports whether it left anything in it.
func (s *scratch) read(name string, use func(io.Reader)) bool {
	const limit = 256 << 20
	name = path.Join(s.name, name)
	if info, err := s.temp.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := s.temp.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	use(io.LimitReader(file, limit))
	return true
}

func (s *scratch) remove() {
	_ = s.temp.RemoveAll(s.name) // whatever is left goes with the session's folder
	_ = s.temp.Close()
}
