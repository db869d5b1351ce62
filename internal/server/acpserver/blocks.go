package acpserver

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/coder/acp-go-sdk"

	"darn/workspace"
	"darn/workspace/secret"
)

// textOf joins a prompt's blocks. A file becomes a mention, which the chat reads
// through the workspace; text that the editor sent along, such as a selection,
// follows the message.
func textOf(ws *workspace.Workspace, blocks []acp.ContentBlock) string {
	var message, attached strings.Builder
	for _, block := range blocks {
		switch {
		case block.Text != nil:
			message.WriteString(block.Text.Text)
		case block.ResourceLink != nil:
			name, inside := nameOf(ws, block.ResourceLink.Uri)
			if inside {
				name = "@" + name
			}
			fmt.Fprintf(&message, " %s ", name)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			contents := block.Resource.Resource.TextResourceContents
			name, _ := nameOf(ws, contents.Uri)
			if fmt.Fprintf(&message, " %s ", name); !secret.IsFile(name) {
				fmt.Fprintf(&attached, "\n\n%s:\n%s", name, fenced("", contents.Text))
			}
		}
	}
	return strings.TrimSpace(message.String() + attached.String())
}

// nameOf is a file's path in the workspace, or failing that, its address.
func nameOf(ws *workspace.Workspace, uri string) (name string, inside bool) {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" {
		return uri, false
	}
	if path, err := ws.Clean(address.Path); err == nil {
		return path, true
	}
	return address.Path, false
}
