package acpserver

import (
	"context"

	"github.com/coder/acp-go-sdk"

	"darn/agent/event"
	"darn/internal/server"
)

// The IDs of the choices in a request for permission.
const (
	allow  = "allow"
	always = "always"
	reject = "reject"
)

// ask puts a request to the editor's user.
func (v *view) ask(ctx context.Context, request event.Request) (response event.Response) {
	if request.Kind == event.Question {
		return response // a permission has no room for words, so the model ends its reply with the question
	}
	call := acp.ToolCallUpdate{ToolCallId: v.callID(request.Call), Title: acp.PatchSet(request.Title), Content: acp.PatchSet(v.contentOf(request))}
	v.mu.Lock()
	if request.Call == "" { // darn's own request, which needs a call to stand on
		call.ToolCallId = v.ownID()
		v.begin(call.ToolCallId, request.Title)
		defer func() {
			v.mu.Lock()
			defer v.mu.Unlock()
			v.end(call.ToolCallId, response.Yes, "")
		}()
	}
	v.diffed[call.ToolCallId] = request.Kind == event.Edit
	v.mu.Unlock()

	choices := []acp.PermissionOption{{OptionId: allow, Name: "Allow", Kind: acp.PermissionOptionKindAllowOnce}}
	if request.Scope != "" {
		choices = append(choices, acp.PermissionOption{OptionId: always, Name: "Always allow " + request.Scope, Kind: acp.PermissionOptionKindAllowAlways})
	}
	choices = append(choices, acp.PermissionOption{OptionId: reject, Name: "Reject", Kind: acp.PermissionOptionKindRejectOnce})
	reply, err := v.conn.RequestPermission(ctx, acp.RequestPermissionRequest{SessionId: v.id, ToolCall: call, Options: choices})
	if chosen := reply.Outcome.Selected; err == nil && chosen != nil {
		response.Yes, response.Always = chosen.OptionId == allow || chosen.OptionId == always, chosen.OptionId == always
	}
	return response
}

func (v *view) contentOf(request event.Request) []acp.ToolCallContent {
	language := ""
	switch {
	case request.Kind == event.Edit && request.Path != "" && request.Before != "":
		return []acp.ToolCallContent{acp.ToolDiffContent(v.absolute(request.Path), request.After, request.Before)}
	case request.Kind == event.Edit && request.Path != "" && request.After != "":
		return []acp.ToolCallContent{acp.ToolDiffContent(v.absolute(request.Path), request.After)}
	case request.Kind == server.ReviewDiff:
		language = "diff"
	}
	return []acp.ToolCallContent{acp.ToolContent(acp.TextBlock(fenced(language, request.Detail)))}
}
