package grok

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/toolhost"
)

// A Permission is the CLI asking whether a call may go ahead.
type Permission struct {
	CallID string
	// Search is set for search_tool. Alias is set for a call to our server, and
	// for anything else neither is.
	Search bool
	Alias  string
	Input  jsontext.Value
	// Named is the tool as the model wrote it in a call to use_tool.
	Named string

	request jsontext.Value
	options []permissionOption
}

type permissionOption struct {
	ID   string `json:"optionId"`
	Kind Answer `json:"kind"`
}

// An Answer is a reply to a Permission. There is no "always", on purpose.
type Answer string

// The answers.
const (
	Allow     Answer = "allow_once"
	Reject    Answer = "reject_once"
	Cancelled Answer = "cancelled"
)

// latest is what is known of a call, if it is the last that the CLI spoke of. It
// asks about each call before it turns to the next.
func (a *Agent) latest(id string) toolCall {
	if a.lastCall.ID != id {
		return toolCall{}
	}
	return a.lastCall
}

func (a *Agent) permissionRequested(frame acp.Frame) error {
	a.inferred.Store(true)
	var in struct {
		Call    toolCall           `json:"toolCall"`
		Options []permissionOption `json:"options"`
	}
	if err := acp.Decode(frame.Params, &in); err != nil {
		return err
	}
	name, use := in.Call.completedBy(a.latest(in.Call.ID)).tool()
	p := &Permission{CallID: in.Call.ID, Search: name == SearchTool, Input: use.Input, Named: use.Name, request: frame.ID, options: in.Options}
	if alias, ours := strings.CutPrefix(use.Name, toolhost.Prefix); ours && (name == UseTool || name == use.Name) {
		p.Alias = alias
	}
	a.watch.set(p.CallID, denied)
	if p.Search || p.Alias != "" {
		a.watch.set(p.CallID, harmless)
	}
	return a.emit(p)
}

// Answer replies to a permission request, and returns the answer that it gave:
// Cancelled when the CLI did not offer the one that was wanted.
func (a *Agent) Answer(p *Permission, answer Answer) Answer {
	var reply struct {
		Outcome struct {
			Outcome string `json:"outcome"`
			Option  string `json:"optionId,omitzero"`
		} `json:"outcome"`
	}
	if i := slices.IndexFunc(p.options, func(o permissionOption) bool { return o.Kind == answer }); i >= 0 {
		reply.Outcome.Outcome, reply.Outcome.Option = "selected", p.options[i].ID
	} else {
		reply.Outcome.Outcome, answer = string(Cancelled), Cancelled
	}
	_ = a.conn.Respond(p.request, reply) // a dead CLI shows in Events
	return answer
}
