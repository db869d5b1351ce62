package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

// control is something on the page to click or type in.
type control struct {
	node       cdp.BackendNodeID
	role, name string
}

// Read returns the page as a screen reader has it, with its controls numbered.
func (t *Tab) Read(ctx context.Context) (text string, err error) {
	err = t.within(ctx, func(ctx context.Context) error {
		o, err := readOutline(ctx)
		if err != nil {
			return err
		}
		t.controls = o.controls
		text = strings.Join(slices.Concat([]string{o.heading}, t.activity.takeNews(), o.lines), "\n")
		return nil
	})
	return text, err
}

// outline is a page's accessibility tree as text.
type outline struct {
	nodes map[accessibility.NodeID]*accessibility.Node

	heading  string
	lines    []string
	line     string // unfinished
	controls []control
	texts    []control // which a script may have made clickable
}

func readOutline(ctx context.Context) (*outline, error) {
	tree, err := chromedp.Call(ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	if err != nil {
		return nil, err
	}
	o := &outline{nodes: map[accessibility.NodeID]*accessibility.Node{}}
	for _, node := range tree.Nodes {
		o.nodes[node.NodeID] = node
	}
	for _, node := range tree.Nodes {
		if node.ParentID == "" {
			o.heading = fmt.Sprintf("Page %q at %s", textOf(node.Name), strings.TrimPrefix(property(node, "url"), filesOrigin+"/"))
			o.visit(node)
		}
	}
	return o, nil
}

func (o *outline) visit(node *accessibility.Node) {
	role, name := textOf(node.Role), textOf(node.Name)
	switch role {
	case "StaticText":
		o.line, o.texts = o.line+name, append(o.texts, control{node.BackendDOMNodeID, "text", name})
	case "link", "button", "textbox", "searchbox", "combobox", "checkbox", "radio", "switch", "slider", "spinbutton",
		"tab", "option", "menuitem", "menuitemcheckbox", "menuitemradio", "DisclosureTriangle", "Date", "DateTime", "InputTime":
		o.controls = append(o.controls, control{node.BackendDOMNodeID, role, name})
		o.line += fmt.Sprintf("[%d %s %q%s]", len(o.controls), role, strings.TrimSpace(name), o.state(node))
	case "image":
		o.line += fmt.Sprintf("[image %q]", name)
	case "Iframe":
		o.line += fmt.Sprintf("[frame %q, not read]", name)
	case "ListMarker":
		o.line += name
	case "cell", "columnheader", "rowheader", "gridcell", "LayoutTableCell":
		o.visitChildren(node)
		o.line += " | "
	case "none", "strong", "emphasis", "code", "mark", "time", "Abbr", "subscript", "superscript", "insertion", "deletion", "LabelText":
		o.visitChildren(node)
	default:
		if o.endLine(); role == "heading" {
			o.line = "# "
		}
		o.visitChildren(node)
		o.endLine()
	}
}

func (o *outline) visitChildren(node *accessibility.Node) {
	for _, id := range node.ChildIDs {
		if child := o.nodes[id]; child != nil {
			o.visit(child)
		}
	}
}

func (o *outline) endLine() {
	if line := strings.TrimSpace(o.line); line != "" {
		o.lines = append(o.lines, line)
	}
	o.line = ""
}

func (o *outline) state(node *accessibility.Node) (state string) {
	if value := textOf(node.Value); value != "" {
		state = fmt.Sprintf(" = %q", value)
	}
	for _, name := range []string{"checked", "selected", "expanded", "disabled"} {
		if property(node, name) == "true" {
			state += " " + name
		}
	}
	if choices := o.choices(node); len(choices) > 0 {
		state += " of " + strings.Join(choices, ", ")
	}
	return state
}

func (o *outline) choices(node *accessibility.Node) (names []string) {
	for _, id := range node.ChildIDs {
		if child := o.nodes[id]; child != nil && textOf(child.Role) == "option" {
			names = append(names, textOf(child.Name))
		} else if child != nil {
			names = append(names, o.choices(child)...)
		}
	}
	return names
}

func property(node *accessibility.Node, name string) string {
	for _, p := range node.Properties {
		if string(p.Name) == name {
			return textOf(p.Value)
		}
	}
	return ""
}

func textOf(value *accessibility.Value) (text string) {
	if value != nil && json.Unmarshal(value.Value, &text) != nil {
		return string(value.Value) // a number or a switch
	}
	return text
}
