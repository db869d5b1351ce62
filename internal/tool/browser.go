package tool

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"

	"darn/agent/event"
	"darn/internal/proc"
	"darn/internal/tool/browser"
)

//go:embed browser_*.txt
var browserDescriptions embed.FS

type (
	openArguments struct {
		URL string `json:"url"`
	}
	pageArguments struct {
		StartLine int `json:"start_line,omitempty"`
	}
	clickArguments struct {
		Target string `json:"target"`
	}
	typeArguments struct {
		Target string `json:"target"`
		Text   string `json:"text"`
		Enter  bool   `json:"enter,omitempty"`
	}
	screenshotArguments struct {
		Path     string `json:"path"`
		FullPage bool   `json:"full_page,omitempty"`
	}
)

var errNoPage = errors.New("no page is open; call browser_open first")

// Browser is one tab of Chromium, in the sandbox, which starts with the first
// page. Program is "" for the one in PATH.
func Browser(program string) Set {
	return Set{Name: "browser", Open: func(session context.Context) (Kit, error) {
		program, err := browser.Find(program)
		if err != nil {
			return Kit{}, err
		}
		b := &browsing{session: session, program: program}
		about := func(name string) string {
			text, _ := browserDescriptions.ReadFile(name + ".txt") // embedded above
			return string(text)
		}
		return Kit{Close: b.close, Tools: []Tool{
			New("browser_open", about("browser_open"), b.open),
			New("browser_read", about("browser_read"), b.read),
			New("browser_click", about("browser_click"), b.click),
			New("browser_type", about("browser_type"), b.fill),
			New("browser_screenshot", about("browser_screenshot"), b.screenshot),
			New("browser_console", about("browser_console"), b.console),
		}}, nil
	}}
}

type browsing struct {
	session context.Context
	program string
	tab     *browser.Tab
}

func (b *browsing) open(ctx context.Context, env Env, a openArguments) (string, error) {
	address, err := browser.Address(env.Workspace(), a.URL)
	if err != nil {
		return "", err
	}
	return b.act(ctx, env, "open "+address, func() (err error) {
		if !b.tab.Alive() {
			_ = b.close()
			if b.tab, err = browser.Start(ctx, b.session, env.Runner(), env.Workspace(), b.program); err != nil {
				return err
			}
		}
		return b.tab.Open(ctx, address)
	})
}

func (b *browsing) click(ctx context.Context, env Env, a clickArguments) (string, error) {
	if !b.tab.Alive() {
		return "", errNoPage
	}
	return b.act(ctx, env, "click "+b.tab.Name(a.Target), func() error { return b.tab.Click(ctx, a.Target) })
}

func (b *browsing) fill(ctx context.Context, env Env, a typeArguments) (string, error) {
	if !b.tab.Alive() {
		return "", errNoPage
	}
	what := fmt.Sprintf("type %q in %s", a.Text, b.tab.Name(a.Target))
	if a.Enter {
		what += " and press Enter"
	}
	return b.act(ctx, env, what, func() error { return b.tab.Type(ctx, a.Target, a.Text, a.Enter) })
}

// act asks and tracks as a command does, since a page can make its server change files.
func (b *browsing) act(ctx context.Context, env Env, what string, do func() error) (string, error) {
	if _, err := env.Ask(ctx, event.Request{Kind: event.Use, Title: "Use the browser", Detail: what, Scope: "browser"}); err != nil {
		return "", err
	}
	if _, err := env.Track(ctx, "browser: "+what, func() (proc.Result, error) { return proc.Result{}, do() }); err != nil {
		return "", err
	}
	return b.read(ctx, env, pageArguments{})
}

func (b *browsing) read(ctx context.Context, env Env, a pageArguments) (string, error) {
	if !b.tab.Alive() {
		return "", errNoPage
	}
	text, err := b.tab.Read(ctx)
	if err != nil {
		return "", err
	}
	lines := strings.Split(env.Workspace().Secrets().Mask(text), "\n") // masked first: a cut could split a secret
	first := max(1, a.StartLine)
	if first > len(lines) {
		return "", fmt.Errorf("the page has only %d lines", len(lines))
	}
	text, _ = page(env, lines, first, "browser_read")
	return text, nil
}

func (b *browsing) screenshot(ctx context.Context, env Env, a screenshotArguments) (string, error) {
	if !b.tab.Alive() {
		return "", errNoPage
	}
	if !strings.HasSuffix(strings.ToLower(a.Path), ".png") {
		return "", errors.New("path must end in .png")
	}
	picture, err := b.tab.Screenshot(ctx, a.FullPage)
	if err != nil {
		return "", err
	}
	if err := env.Save(ctx, a.Path, picture, fmt.Sprintf("A picture of the page, %d KiB", 1+len(picture)>>10)); err != nil {
		return "", err
	}
	return "Saved " + a.Path + ".", nil
}

func (b *browsing) console(context.Context, Env, struct{}) (string, error) {
	if b.tab == nil {
		return "", errNoPage
	}
	return b.tab.Console(), nil
}

func (b *browsing) close() error {
	if b.tab != nil {
		b.tab.Close()
	}
	return nil
}
