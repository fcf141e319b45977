package turn

// The request does not fit its session.
var (
	ErrDiverged = define(Failure{
		Cause: "prefix_diverged", Reason: PrefixDiverged, Remedy: Remedy{Action: UseResumable},
		Title:    "An edited conversation was refused",
		Sentence: "The earlier part of this conversation differs from what Grok saw.",
	})
	ErrUnexpectedTail = define(Failure{
		Cause: "unexpected_tail", Reason: UnexpectedTail, Remedy: Remedy{Action: UseResumable},
		Title:    "A message in mid-turn was refused",
		Sentence: "Grok was waiting for something other than what this request adds: exactly the open tool results, or a new message after a finished turn.",
	})
	ErrSetupChanged = define(Failure{
		Cause: "fingerprint_changed", Reason: FingerprintChanged, Remedy: Remedy{Action: UseResumable},
		Title:    "A change of model or tools was refused",
		Sentence: "The model, effort, instructions or tools changed in mid-conversation.",
	})
	ErrOldStep = define(Failure{
		Cause: "old_step", Reason: PrefixDiverged,
		Title:    "An earlier step was refused",
		Sentence: "This request repeats an earlier step of the conversation, so send a message to go on from there.",
	})
	ErrResultMissing = define(Failure{
		Cause: "result_missing", Reason: UnexpectedTail,
		Title:    "A step lacked a tool result",
		Sentence: "A tool call has no result, so send every result, or a message to go on without it.",
	})
	ErrForcedChoice = define(Failure{
		Cause: "forced_choice", Reason: ForcedChoice,
		Title:    "A forced tool choice was refused",
		Sentence: "A tool choice cannot be forced together with tool results, so send them again with tool_choice set to auto.",
	})
	ErrConcurrent = define(Failure{
		Cause: "concurrent", Reason: Concurrent,
		Title:    "A conversation was already busy",
		Sentence: "This conversation is already answering another request, here or in another gateway, so wait for that one to finish.",
	})
)

// No session holds the history.
var (
	ErrSessionMissing = define(Failure{
		Cause: "session_missing", Reason: SessionMissing, Remedy: Remedy{Action: UseResumable},
		Title:    "A conversation had no session",
		Sentence: "No session holds this conversation's history.",
	})
	ErrCLILacks = define(Failure{
		Cause: "cli_lacks_method", Reason: SessionMissing, Remedy: Remedy{Action: UseResumable},
		Title:    "The Grok CLI lacks a method",
		Sentence: "This release of the Grok CLI lacks a method that the conversation needs.",
	})
	ErrTranscriptLost = define(Failure{
		Cause: "transcript_lost", Reason: SessionLost, Remedy: Remedy{Action: UseResumable},
		Title:    "A transcript was damaged",
		Sentence: "Grok's transcript of this conversation is damaged, incomplete or gone.",
	})
	ErrStateDamaged = define(Failure{
		Cause: "state_damaged", Reason: SessionLost, Remedy: Remedy{Action: UseResumable},
		Title:    "A saved conversation was damaged",
		Sentence: "This conversation's saved state is damaged, or from a later release.",
	})
	ErrNoSessionID = define(Failure{
		Cause: "no_conversation_id", Reason: SessionMissing,
		Title:    "A history came with no session",
		Sentence: "This request carries earlier replies but is served without a session, which would charge for all of them again, so send it with an x-session-id header, or switch the gateway to resumable mode.",
	})
	ErrNeedsHistory = define(Failure{
		Cause: "needs_history", Reason: SessionMissing,
		Title:    "A request came without its history",
		Sentence: "No session can go on from the response that previous_response_id names, so send the whole history in its place.",
	})
	ErrOneShotOver = define(Failure{
		Cause: "one_shot_over", Reason: SessionDead, Remedy: Remedy{Action: UseResumable},
		Title:    "A one-shot conversation was refused",
		Sentence: "This conversation has had its one answer without a session.",
	})
)

// No new conversation can start.
var (
	ErrCapacity = define(Failure{
		Cause: "capacity", Reason: Capacity, Notify: true, Remedy: Remedy{Action: EndIdle},
		Title:    "Refused: every session is in use",
		Sentence: "Every session is in use, so wait for one to end, or raise the limit (grokSessions.max).",
	})
	ErrStoreUnavailable = define(Failure{
		Cause: "ended_store_unavailable", Reason: StoreUnavailable, Severity: Fault, Remedy: Remedy{Action: RunDoctor},
		Title:    "The ended records cannot be used",
		Sentence: "The record of ended conversations cannot be read, locked or written.",
	})
	ErrStoreFull = define(Failure{
		Cause: "ended_store_full", Reason: StoreFull, Severity: Fault, Remedy: Remedy{Action: ClearRecords},
		Title:    "The ended records are full",
		Sentence: "The record of ended conversations is full.",
	})
)
