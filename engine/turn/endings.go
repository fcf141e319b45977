package turn

// A session ended. A later request finds only the reason in its record, and is refused
// with one of these.
var (
	ErrClosedIdle = define(Failure{
		Cause: "parked", Reason: ClosedIdle, Remedy: Remedy{Action: UseResumable},
		Title:    "An idle session was closed",
		Sentence: "This conversation's session was closed while it was idle.",
	})
	ErrToolWaitExpired = define(Failure{
		Cause: "tool_wait_expired", Reason: ToolWaitExpired, Remedy: Remedy{Action: UseResumable},
		Title:    "A session waited too long for a tool",
		Sentence: "This conversation's session was closed after waiting too long for a tool result.",
	})
	ErrSessionDead = define(Failure{
		Cause: "session_dead", Reason: SessionDead, Remedy: Remedy{Action: UseResumable},
		Title:    "A session's Grok process failed",
		Sentence: "This conversation's Grok process failed and took its history with it.",
	})
	ErrSessionLost = define(Failure{
		Cause: "session_lost", Reason: SessionLost, Remedy: Remedy{Action: UseResumable},
		Title:    "A session was lost with its gateway",
		Sentence: "The gateway that held this conversation stopped without closing it.",
	})
	ErrInterrupted = define(Failure{
		Cause: "interrupted", Reason: Interrupted, Remedy: Remedy{Action: UseResumable},
		Title:    "A session was interrupted",
		Sentence: "This conversation ended when a reply was interrupted.",
	})
	ErrShutdown = define(Failure{
		Cause: "shutdown", Reason: Shutdown, Remedy: Remedy{Action: UseResumable},
		Title:    "A session ended with the gateway",
		Sentence: "This conversation ended when the gateway shut down.",
	})
)

// The exact ways in which a session ends. Each is one of the rows above, under a
// cause and a title of its own.
var (
	ErrMadeRoom     = kindOf(ErrClosedIdle, "made_room", "A session made room for another")
	ErrEndedIdle    = kindOf(ErrClosedIdle, "ended_idle", "You ended an idle session")
	ErrForgotten    = kindOf(ErrClosedIdle, "forgotten", "You had a conversation forgotten")
	ErrEndedWorking = kindOf(ErrInterrupted, "ended_working", "You ended a session")

	ErrCLIExited       = kindOf(ErrSessionDead, "cli_exited", "A session's Grok process stopped")
	ErrCLISilent       = kindOf(ErrSessionDead, "cli_silent", "The Grok CLI froze")
	ErrCLIUnreadable   = kindOf(ErrSessionDead, "cli_unreadable", "The Grok CLI's output was unreadable")
	ErrCLIForeignTool  = kindOf(ErrSessionDead, "cli_foreign_tool", "The Grok CLI used a tool of its own")
	ErrCLIOutOfTurn    = kindOf(ErrSessionDead, "cli_out_of_turn", "The Grok CLI acted with no request open")
	ErrCLIDroppedCalls = kindOf(ErrSessionDead, "cli_dropped_calls", "The Grok CLI gave up on running tools")
	ErrCLINoCancel     = kindOf(ErrSessionDead, "cli_ignored_cancel", "The Grok CLI would not stop")
	ErrCLINoRewind     = kindOf(ErrSessionDead, "cli_rewind_failed", "The Grok CLI could not take a message back")
	ErrReplyTooLarge   = kindOf(ErrSessionDead, "reply_too_large", "A reply was too large")
	ErrTooManyCalls    = kindOf(ErrSessionDead, "too_many_calls", "A step had too many tool calls")
	ErrSessionBug      = kindOf(ErrSessionDead, "session_bug", "A session met a bug in the gateway")
	ErrTooManyDenials  = kindOf(ErrSessionDead, "too_many_denials", "The model kept reaching for other tools")
)

func kindOf(general *Failure, cause Cause, title string) *Failure {
	exact := *general
	exact.Cause, exact.Title = cause, title
	return define(exact)
}

// Resumed is what a request in progress is told when the session of a resumable
// conversation ends this way.
func (f *Failure) Resumed() *Failure {
	return &Failure{
		Cause: f.Cause, Code: Temporary, Title: f.Title, Severity: Warning,
		Sentence: "This conversation's session stopped, so send the message again to resume it.",
	}
}
