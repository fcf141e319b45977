package grok

import (
	"encoding/json/jsontext"
	"strings"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

// An Event is something that the CLI did: one of the types below, or a
// *Permission.
type Event interface{ event() }

// Text is more of the model's answer or reasoning.
type Text struct {
	Kind turn.Kind
	Text string
}

// ModelCall is the end of one call to the model.
type ModelCall struct{ Usage turn.Usage }

// ToolStarted is the model asking for a tool.
type ToolStarted struct{ LookUp bool }

// ToolFailed is the CLI giving a call up.
type ToolFailed struct{ CallID string }

// PromptEnd is the last event of a prompt.
type PromptEnd struct {
	Stop    turn.Stop
	Failure *turn.Failure
	// Stalled is set when the CLI stopped the model for repeating one call.
	Stalled bool
	Last    *turn.Usage // of the last model call, if reported
	Spend   turn.Spend  // of the whole prompt, as far as reported
	// Unreported counts model calls that Spend leaves out.
	Unreported int64
}

func (Text) event()        {}
func (ModelCall) event()   {}
func (ToolStarted) event() {}
func (ToolFailed) event()  {}
func (PromptEnd) event()   {}
func (*Permission) event() {}

func (a *Agent) handle(frame acp.Frame) error {
	switch {
	case frame.ID != nil && frame.Method == "session/request_permission":
		return a.permissionRequested(frame)
	case frame.ID != nil:
		return a.conn.Respond(frame.ID, &acp.Error{Code: acp.MethodNotFound, Message: "method not found"})
	case frame.Method == "session/update":
		return a.updated(frame.Params)
	case strings.HasPrefix(frame.Method, "_x.ai/"):
		a.extended.Store(true)
		return a.extension(frame)
	default:
		return nil
	}
}

func (a *Agent) updated(params jsontext.Value) error {
	var head struct {
		Update struct {
			Kind    string         `json:"sessionUpdate"`
			Content jsontext.Value `json:"content"`
		} `json:"update"`
		Meta struct {
			Prompt jsontext.Value `json:"promptId"`
		} `json:"_meta"`
	}
	if acp.Decode(params, &head) != nil || head.Update.Kind == "" {
		a.inferred.Store(true)
		return acp.ErrInvalidStream
	}
	switch head.Update.Kind {
	case "available_commands_update":
		return a.checkAdvertised(params)
	case "current_mode_update", "config_option_update":
		return nil
	case "session_info_update":
		// With its title call sunk, the CLI names every session after the first
		// words of the prompt. Counting that would leave no prompt unspent.
		if a.naming {
			a.naming = false
			return nil
		}
	}
	// Those are set-up. Any other kind, known or not, may mean inference.
	a.inferred.Store(true)
	a.promptID = string(head.Meta.Prompt)
	if a.promptID != "" && a.promptID == a.cancelledID && strings.HasSuffix(head.Update.Kind, "_chunk") {
		return nil // the CLI's last chunks can follow the end of a cancelled prompt
	}
	switch head.Update.Kind {
	case "agent_message_chunk":
		return a.chunk(turn.Assistant, head.Update.Content)
	case "agent_thought_chunk":
		return a.chunk(turn.Reasoning, head.Update.Content)
	case "tool_call", "tool_call_update":
		return a.toolUpdated(params)
	default:
		return nil
	}
}

func (a *Agent) chunk(kind turn.Kind, content jsontext.Value) error {
	var block struct {
		Text string `json:"text"`
	}
	if err := acp.Decode(content, &block); err != nil {
		return err
	}
	a.process.stdout.chunks++
	return a.emit(Text{kind, block.Text})
}

func (a *Agent) toolUpdated(params jsontext.Value) error {
	var in struct {
		Update toolCall `json:"update"`
	}
	if err := acp.Decode(params, &in); err != nil {
		return err
	}
	call := in.Update
	if a.watch[call.ID] == searching || a.watch[call.ID] == 0 && a.maySearch && call.isWebSearch() {
		return a.searchUpdated(call)
	}
	a.lastCall = call.completedBy(a.latest(call.ID))
	if !a.watch.see(call) {
		return errOwnTool
	}
	if call.Kind == "tool_call" {
		if err := a.emit(ToolStarted{LookUp: call.isSearch()}); err != nil {
			return err
		}
	}
	if call.Status == "failed" {
		return a.emit(ToolFailed{call.ID})
	}
	return nil
}

// extension reads the little that we use of xAI's own notifications. They are
// undocumented, so one that does not fit is ignored.
func (a *Agent) extension(frame acp.Frame) error {
	a.process.stdout.chunks = 0 // whatever this is, it should not wait behind text
	if frame.Method != "_x.ai/mcp_initialized" && frame.Method != "_x.ai/session_notification" {
		return nil
	}
	in := struct {
		ToolCount int `json:"mcpToolCount"`
		Update    struct {
			Kind      string     `json:"sessionUpdate"`
			Usage     *callUsage `json:"usage"`
			ErrorType string     `json:"error_type"`
		} `json:"update"`
	}{ToolCount: -1}
	_ = acp.Decode(frame.Params, &in)
	switch update := in.Update; {
	case frame.Method == "_x.ai/mcp_initialized":
		select {
		case a.ready <- in.ToolCount:
		default:
		}
	case update.Kind == "session_summary_generated":
		a.naming = true
	case update.Kind == "auto_compact_started" && !a.compacting:
		// No setting stops this after an overflow. The summary has been asked for by
		// now, but a cancel keeps it from replacing the history.
		a.inferred.Store(true)
		a.compacting = true
		return a.Cancel()
	case update.Kind == "retry_state":
		a.errorType = update.ErrorType
	case update.Kind == "tool_call_delta_chunk":
		a.inferred.Store(true)
	case update.Kind == "response_completed" && update.Usage != nil:
		a.inferred.Store(true)
		return a.emit(ModelCall{update.Usage.usage()})
	}
	return nil
}
