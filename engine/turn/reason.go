package turn

// Reason says why a request cannot start or continue a conversation.
type Reason string

// The request does not fit its session, which carries on untouched.
const (
	PrefixDiverged     Reason = "prefix_diverged"
	UnexpectedTail     Reason = "unexpected_tail"
	FingerprintChanged Reason = "fingerprint_changed"
	ForcedChoice       Reason = "forced_choice"
	Concurrent         Reason = "concurrent"
)

// The conversation has no session, and this is how it lost it.
const (
	SessionMissing  Reason = "session_missing"
	Parked          Reason = "parked"
	ToolWaitExpired Reason = "tool_wait_expired"
	SessionDead     Reason = "session_dead"
	SessionLost     Reason = "session_lost"
	Interrupted     Reason = "interrupted"
	Shutdown        Reason = "shutdown"
)

// No new conversation can start.
const (
	Capacity         Reason = "capacity"
	StoreUnavailable Reason = "ended_store_unavailable"
	StoreFull        Reason = "ended_store_full"
)

var refusals = map[Reason]string{
	PrefixDiverged:     "The earlier part of this conversation differs from what Grok saw, so undo the edit or start a new conversation.",
	UnexpectedTail:     "Grok was waiting for something other than what this request adds (exactly the open tool results, or a new message after a finished turn), so start a new conversation.",
	FingerprintChanged: "The model, effort, instructions or tools changed in mid-conversation, so change them back or start a new conversation.",
	ForcedChoice:       "A tool choice cannot be forced together with tool results, so send them again with tool_choice set to auto.",
	Concurrent:         "This conversation is already answering another request, here or in another gateway, so wait for that one to finish.",
	SessionMissing:     "No session holds this conversation's history and sending it again would charge for all of it, so start a new conversation.",
	Parked:             "This conversation's session was closed while it was idle, so start a new conversation.",
	ToolWaitExpired:    "This conversation's session was closed after waiting too long for a tool result, so start a new conversation.",
	SessionDead:        "This conversation's Grok process failed and took its history with it, so start a new conversation.",
	SessionLost:        "The gateway that held this conversation stopped without closing it, so start a new conversation.",
	Interrupted:        "This conversation ended when a reply was interrupted, so start a new conversation.",
	Shutdown:           "This conversation ended when the gateway shut down, so start a new conversation.",
	Capacity:           "Every session is in use, so free one with `gateway sessions end --idle` (or by its id from `gateway status`) or raise grokSessions.max, then send the message again.",
	StoreUnavailable:   "The record of ended conversations cannot be read, locked or written, so run `gateway doctor` to see why and then send the message again.",
	StoreFull:          "The record of ended conversations is full, so empty it with `gateway records clear` and send the message again.",
}

// Known reports whether r is one of the reasons above.
func (r Reason) Known() bool { return refusals[r] != "" }

// Refuse returns the refusal for a reason.
func Refuse(reason Reason) *Failure {
	return &Failure{Code: Refused, Reason: reason, Message: refusals[reason]}
}

// Saying returns a copy of f with a more exact message.
func (f Failure) Saying(message string) *Failure {
	f.Message = message
	return &f
}

// Avoidable returns a copy of f that also points to resumable mode.
func (f Failure) Avoidable() *Failure {
	return f.Saying(f.Message + " Resumable mode avoids this: run `gateway setup codex --resumable`.")
}
