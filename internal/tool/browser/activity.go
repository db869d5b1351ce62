package browser

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	quiet        = 250 * time.Millisecond // with no request, after which a page has settled
	mostSettling = 5 * time.Second        // for a page that polls or streams
	mostMessages = 100                    // the first errors explain the later ones
	mostNews     = 5
)

// activity is what a page does by itself.
type activity struct {
	mu       sync.Mutex
	requests map[network.RequestID]bool // under way
	moved    time.Time                  // when one last began or ended
	messages []string
	dropped  int
	errors   int      // since the page was last read
	news     []string // likewise
}

func (a *activity) hear(ctx context.Context, event any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if a.requests != nil && e.Type != network.ResourceTypeEventSource {
			a.requests[e.RequestID], a.moved = true, time.Now()
		}
	case *network.EventLoadingFinished:
		delete(a.requests, e.RequestID)
		a.moved = time.Now()
	case *network.EventLoadingFailed:
		delete(a.requests, e.RequestID)
		a.moved = time.Now()
	case *page.EventWindowOpen:
		a.tell(fmt.Sprintf("The page opened another window, at %.200s", e.URL))
	case *page.EventJavascriptDialogOpening:
		a.tell(fmt.Sprintf("The page showed a dialog, which was answered with OK: %.200s", e.Message))
		go func() { // a listener may not wait for the browser
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true, PromptText: e.DefaultPrompt})
		}()
	}
}

func (a *activity) tell(fact string) {
	if len(a.news) < mostNews {
		a.news = append(a.news, "["+fact+"]")
	}
}

// settle runs an action, and waits for the requests that it sets off.
func (a *activity) settle(ctx context.Context, action func() error) error {
	a.mu.Lock()
	a.requests = map[network.RequestID]bool{}
	a.mu.Unlock()
	if err := action(); err != nil {
		return err
	}
	for began := time.Now(); time.Since(began) < mostSettling && ctx.Err() == nil; time.Sleep(quiet / 10) {
		a.mu.Lock()
		settled := len(a.requests) == 0 && min(time.Since(a.moved), time.Since(began)) > quiet
		a.mu.Unlock()
		if settled {
			break
		}
	}
	return ctx.Err()
}

func (a *activity) followConsole(messages iter.Seq2[chromedp.ConsoleMessage, error]) {
	for message, err := range messages {
		if err != nil {
			return
		}
		if message.Type == chromedp.ConsoleDebug || strings.HasSuffix(message.URL, "/favicon.ico") { // which no page asked for
			continue
		}
		line, place := message.String(), strings.TrimPrefix(message.URL, filesOrigin+"/")
		if message.Source != "network" { // there the URL is what failed to load
			place += fmt.Sprintf(":%d", message.Line+1)
		}
		if message.URL != "" {
			line += " (" + place + ")"
		}
		a.mu.Lock()
		failure := message.Type == chromedp.ConsoleError || message.IsException()
		if failure {
			a.errors++
		}
		// Chatter gets half of the room, so that it cannot crowd out the errors.
		if len(a.messages) < mostMessages/2 || failure && len(a.messages) < mostMessages {
			a.messages = append(a.messages, line)
		} else {
			a.dropped++
		}
		a.mu.Unlock()
	}
}

// takeNews returns what the reader of a page should hear of besides its text.
func (a *activity) takeNews() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	news := a.news
	if a.errors > 0 {
		news = append(news, fmt.Sprintf("[New errors in browser_console: %d]", a.errors))
	}
	a.news, a.errors = nil, 0
	return news
}

func (a *activity) clear() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.messages, a.dropped, a.errors, a.news = nil, 0, 0, nil
}

// Console returns the messages, uncaught errors and failed requests since Open.
func (t *Tab) Console() string {
	a := &t.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	lines := slices.Clone(a.messages)
	if a.errors = 0; a.dropped > 0 {
		lines = append(lines, fmt.Sprintf("[%d more were left out]", a.dropped))
	}
	if len(lines) == 0 {
		return "The console is empty."
	}
	return strings.Join(lines, "\n")
}
