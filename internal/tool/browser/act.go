package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Open loads an Address.
func (t *Tab) Open(ctx context.Context, address string) error {
	t.activity.clear()
	err := t.act(ctx, func(ctx context.Context) error { return chromedp.Do(ctx, chromedp.Navigate(address)) })
	if failed, ok := errors.AsType[*chromedp.LoadError](err); ok {
		return fmt.Errorf("%s did not load: %s. The browser reaches only servers that were started with background, and ports opened with --allow-port", address, failed.ErrorText)
	}
	return err
}

// Click clicks the middle of a target with the mouse. A target is a control's
// number, a control's name, other text on the page, or a CSS selector.
func (t *Tab) Click(ctx context.Context, target string) error {
	return t.act(ctx, func(ctx context.Context) error {
		node, err := t.locate(ctx, target)
		if err != nil {
			return err
		}
		_, err = chromedp.Call(ctx, dom.ScrollIntoViewIfNeeded, dom.ScrollIntoViewIfNeededParams{BackendNodeID: node})
		boxes, boxErr := chromedp.Call(ctx, dom.GetContentQuads, dom.GetContentQuadsParams{BackendNodeID: node})
		if err != nil || boxErr != nil || len(boxes.Quads) == 0 {
			return fmt.Errorf("%s is hidden or gone; read the page again", target)
		}
		corners := boxes.Quads[0] // x and y of each, clockwise
		return chromedp.Do(ctx, chromedp.MouseClickXY((corners[0]+corners[4])/2, (corners[1]+corners[5])/2))
	})
}

// Type replaces what a field holds.
func (t *Tab) Type(ctx context.Context, target, text string, enter bool) error {
	return t.act(ctx, func(ctx context.Context) error {
		node, err := t.locate(ctx, target)
		if err != nil {
			return err
		}
		if _, err := chromedp.Call(ctx, dom.Focus, dom.FocusParams{BackendNodeID: node}); err != nil {
			return fmt.Errorf("%s takes no text; give the number of a field", target)
		}
		_, err = chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeRawKeyDown, Commands: []string{"selectAll", "delete"}})
		if err != nil {
			return err
		}
		// Lists and date fields heed only keys; but keys are slow, and a line break would send the form.
		if len(text) <= 100 && !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxLatin1 || unicode.IsControl(r) }) {
			err = chromedp.Do(ctx, chromedp.KeyEvent(text))
		} else {
			_, err = chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: text})
		}
		if err != nil || !enter {
			return err
		}
		return chromedp.Do(ctx, chromedp.KeyEvent(kb.Enter))
	})
}

// Screenshot returns a PNG of the window, or of the whole page.
func (t *Tab) Screenshot(ctx context.Context, whole bool) (picture []byte, err error) {
	capture := chromedp.CaptureScreenshot()
	if whole {
		capture = chromedp.FullScreenshot(100) // any other quality makes a JPEG
	}
	err = t.within(ctx, func(ctx context.Context) (err error) {
		picture, err = chromedp.Run(ctx, capture)
		return err
	})
	return picture, err
}

// Name words a target for a user, who has not seen the numbers.
func (t *Tab) Name(target string) string {
	if c, ok := t.numbered(target); ok {
		return fmt.Sprintf("the %s %q", c.role, c.name)
	}
	return strconv.Quote(target)
}

func (t *Tab) act(ctx context.Context, action func(context.Context) error) error {
	return t.within(ctx, func(ctx context.Context) error {
		return t.activity.settle(ctx, func() error { return action(ctx) })
	})
}

func (t *Tab) numbered(target string) (control, bool) {
	first, _, _ := strings.Cut(strings.Trim(target, "[] "), " ")
	if !strings.HasPrefix(target, "[") { // "2 items" is a name, and `[2 link "items"]` a number
		first = strings.TrimSpace(target)
	}
	n, err := strconv.Atoi(first)
	if err != nil || n < 1 || n > len(t.controls) {
		return control{}, false
	}
	return t.controls[n-1], true
}

// locate refuses a target that fits several things, rather than guess.
func (t *Tab) locate(ctx context.Context, target string) (cdp.BackendNodeID, error) {
	if c, ok := t.numbered(target); ok {
		return c.node, nil
	}
	o, err := readOutline(ctx)
	if err != nil {
		return 0, err
	}
	plain := func(name string) string { return strings.Trim(name, " \n\":*") }
	several := fmt.Errorf("several things on the page fit %q; give a number", target)
	for _, among := range [][]control{o.controls, o.texts} {
		among = slices.DeleteFunc(among, func(c control) bool { return plain(c.name) == "" || !strings.EqualFold(plain(c.name), plain(target)) })
		if len(among) == 1 {
			return among[0].node, nil
		} else if len(among) > 1 {
			return 0, several
		}
	}
	document, err := chromedp.Call(ctx, dom.GetDocument, dom.GetDocumentParams{})
	if err != nil {
		return 0, err
	}
	found, err := chromedp.Call(ctx, dom.QuerySelectorAll, dom.QuerySelectorAllParams{NodeID: document.Root.NodeID, Selector: target})
	switch {
	case err != nil || len(found.NodeIDs) == 0: // most words are no valid selector
		return 0, fmt.Errorf("nothing on the page fits %q; give a number from the page as it was last read", target)
	case len(found.NodeIDs) > 1:
		return 0, several
	}
	described, err := chromedp.Call(ctx, dom.DescribeNode, dom.DescribeNodeParams{NodeID: found.NodeIDs[0]})
	if err != nil {
		return 0, err
	}
	return described.Node.BackendNodeID, nil
}
