// Package browser drives one tab of Chromium. Chromium runs in the session's
// sandbox, whose loopback is all the network that it has. It is given the
// workspace's files over HTTP, since a web page cannot load a file: address.
package browser

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"darn/internal/proc"
	"darn/internal/tokens"
	"darn/workspace"
)

//go:embed flags.txt
var flags string

// patience is the time for a start, and for one action.
const patience = time.Minute

// Tab is a running Chromium with one page. Its methods are called one at a time.
type Tab struct {
	ctx      context.Context // chromedp's; done once the browser is gone
	close    func()
	activity activity
	controls []control // as last read; the first is number 1
}

// Find returns the path of the named program, or with "" of a Chromium in PATH.
func Find(program string) (string, error) {
	names := []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"}
	if program != "" {
		names = []string{program}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("found no program %s; install Chromium, or set DARN_CHROMIUM to its path", names[0])
}

// Start starts Chromium with an empty profile. It lasts until Close or the
// session's end; ctx can end a slow start.
func Start(ctx, session context.Context, runner *proc.Runner, ws *workspace.Workspace, program string) (*Tab, error) {
	process, err := launch(session, runner, program)
	if err != nil {
		return nil, err
	}
	allocated, end := chromedp.NewAllocatorContext(session, pipes{process})
	silent := func(string, ...any) {} // about events newer than the library
	t := &Tab{close: sync.OnceFunc(func() {
		end()
		process.Stop()
		_, _ = process.Stdin.Close(), process.Stdout.Close()
	})}
	t.ctx, _ = chromedp.NewContext(allocated, chromedp.WithLogf(silent)) // end cancels it too
	go func() {
		<-process.Done()
		end()
	}()

	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(limited, end)()
	if err := t.prepare(ws); err != nil {
		t.Close()
		return nil, fmt.Errorf("%s did not start (%w); DARN_CHROMIUM can name another:\n%s", program, err, tokens.Clip(process.Output(), 300))
	}
	return t, nil
}

func launch(session context.Context, runner *proc.Runner, program string) (*proc.Process, error) {
	temp, err := runner.TempDir()
	if err != nil {
		return nil, err
	}
	profile, err := os.MkdirTemp(temp, "chromium")
	if err != nil {
		return nil, err
	}
	words := append([]string{program, "--user-data-dir=" + profile}, strings.Split(strings.TrimSpace(flags), "\n")...)
	if os.Geteuid() == 0 {
		words = append(words, "--no-sandbox") // Chromium's own, with which it refuses to start as root
	}
	return runner.Start(session, proc.Command{
		// Chromium reads its protocol from descriptor 3 and writes it to 4.
		Line: "exec " + proc.Quote(append(words, "about:blank")...) + " 3<&0 4>&1 </dev/null >&2",
		// It makes a socket in TMPDIR, whose path must be short.
		Env:   []string{"HOME=" + profile, "XDG_CONFIG_HOME=" + profile, "XDG_CACHE_HOME=" + profile, "TMPDIR=/tmp"},
		Pipes: true, OwnSandbox: true,
	})
}

// pipes connects chromedp to a browser that proc has started.
type pipes struct{ process *proc.Process }

func (p pipes) Allocate(ctx context.Context, options ...chromedp.BrowserOption) (*chromedp.Browser, error) {
	return chromedp.NewBrowserTransport(ctx, chromedp.NewPipeConn(p.process.Stdout, p.process.Stdin), options...)
}

func (p pipes) Wait() {}

func (t *Tab) prepare(ws *workspace.Workspace) error {
	if _, err := chromedp.Call(t.ctx, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true}); err != nil {
		return err
	}
	go t.activity.followConsole(chromedp.Console(t.ctx))
	go serveFiles(t.ctx, ws, chromedp.BrowserEvents(t.ctx, fetch.RequestPaused))
	_, downloads := chromedp.CallBrowser(t.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny})
	// On the browser and not the page, so that frames and workers are served too.
	_, files := chromedp.CallBrowser(t.ctx, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: filesOrigin + "/*"}}})
	return errors.Join(downloads, files, chromedp.Listen(t.ctx, func(event any) { t.activity.hear(t.ctx, event) }))
}

// Alive reports whether the browser is still there. A nil Tab is not.
func (t *Tab) Alive() bool { return t != nil && t.ctx.Err() == nil }

// Close ends the browser.
func (t *Tab) Close() { t.close() }

// within runs an action under the caller's context and the time limit. A page
// that is over the limit would hold up every later action, so it is closed.
func (t *Tab) within(caller context.Context, action func(ctx context.Context) error) error {
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	err := action(ctx)
	switch {
	case err == nil:
		return nil
	case ctx.Err() == nil:
		return err
	}
	if t.Close(); caller.Err() != nil {
		return caller.Err()
	}
	return fmt.Errorf("the page crashed or gave no answer in %s, so the browser was closed; open a page to start it again", patience)
}
