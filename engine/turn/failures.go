package turn

import "strings"

// The request is at fault. Most of these are given a sentence that names the part.
var (
	ErrInvalidJSON = define(Failure{
		Cause: "invalid_json", Code: InvalidJSON,
		Title:    "A request was not valid",
		Sentence: "The request is not valid JSON.",
	})
	ErrInvalid = define(Failure{
		Cause: "invalid_request", Code: InvalidRequest,
		Title:    "A request was not valid",
		Sentence: "The request is not valid.",
	})
	ErrUnsupported = define(Failure{
		Cause: "unsupported_member", Code: InvalidRequest,
		Title:    "A request had an unsupported member",
		Sentence: "The request has a member that the gateway does not support.",
	})
	ErrNoSearch = define(Failure{
		Cause: "web_search_off", Code: InvalidRequest,
		Title:    "A request needed web search",
		Sentence: "This request needs web search, which is off, so turn it on in the gateway's settings (webSearch), or do without.",
	})
	ErrThread = define(Failure{
		Cause: "unsupported_thread", Code: InvalidRequest, Severity: Info,
		Title:    "A request asked for a thread",
		Sentence: "The gateway does not support thread, so leave it out and send the whole history with each request.",
	})
	ErrTooLarge = define(Failure{
		Cause: "request_too_large", Code: TooLarge,
		Title:    "A request was too large",
		Sentence: "The request is over a limit.",
	})
	ErrImage = define(Failure{
		Cause: "image_unsupported", Code: ImageUnsupported,
		Title:    "An image was refused",
		Sentence: "This model takes text only, so remove the image or file and send the message again.",
	})
	ErrUnknownModel = define(Failure{
		Cause: "unknown_model", Code: UnknownModel,
		Title:    "An unknown model was asked for",
		Sentence: "The gateway does not offer that model, so pick one that GET /v1/models lists.",
	})
	ErrUnknownEffort = define(Failure{
		Cause: "unknown_effort", Code: UnknownEffort,
		Title:    "An unknown effort was asked for",
		Sentence: "This model does not offer that reasoning effort, so pick another.",
	})
	ErrBadToken = define(Failure{
		Cause: "invalid_token", Code: BadToken,
		Title:    "A request had the wrong token",
		Sentence: "The gateway's token is missing or wrong, so start the client again through the gateway, or give it the API key that the gateway's env command prints.",
	})
	ErrForbidden = define(Failure{
		Cause: "forbidden", Code: Forbidden,
		Title:    "A request came from elsewhere",
		Sentence: "The gateway answers only programs on this machine.",
	})
	ErrNotFound = define(Failure{
		Cause: "not_found", Code: NotFound,
		Title:    "A request had an unknown path",
		Sentence: "The gateway serves /v1/responses, /v1/messages, /v1/chat/completions and /v1/models, and nothing else.",
	})
)

// xAI did not answer.
var (
	ErrSignedOut = define(Failure{
		Cause: "signed_out", Code: SignedOut, Severity: Fault, Notify: true, Remedy: Remedy{Action: SignIn},
		Title:    "Sign in to Grok",
		Sentence: "Grok is signed out.",
	})
	ErrAllowanceSpent = define(Failure{
		Cause: "allowance_spent", Code: AllowanceSpent, Notify: true,
		Title:    "Grok refused over allowance or billing",
		Sentence: "Grok turned the request down over allowance or billing, so check the subscription or wait for it to reset.",
	})
	ErrRateLimited = define(Failure{
		Cause: "rate_limited", Code: RateLimited,
		Title:    "Grok is limiting requests",
		Sentence: "Grok is limiting requests, so wait a moment and send the message again.",
	})
	ErrContextFull = define(Failure{
		Cause: "context_full", Code: ContextFull,
		Title:    "A conversation's context is full",
		Sentence: "The prompt is too long for the model's context, so shorten or compact the conversation.",
	})
	ErrCompactFirst = define(Failure{
		Cause: "compact_first", Code: ContextFull, Severity: Info,
		Title: "A conversation was asked to compact",
		Sentence: "The prompt is too long for the context that the gateway keeps to, so send the request again to go on as it is, " +
			"or else shorten or compact the conversation.",
	})
	ErrClearingRejected = define(Failure{
		Cause: "clearing_rejected", Code: Rejected, Notify: true,
		Title:    "xAI rejected a cleared history",
		Sentence: "The gateway put the history back and has stopped clearing old steps until it restarts, so long conversations will cost more.",
	})
	ErrBusy = define(Failure{
		Cause: "xai_busy", Code: Temporary,
		Title:    "Grok is busy",
		Sentence: "Grok is busy, so wait a moment and send the message again.",
	})
	ErrTemporary = define(Failure{
		Cause: "xai_failed", Code: Temporary,
		Title:    "Grok could not answer",
		Sentence: "Grok could not answer just now, so send the message again.",
	})
	ErrOutdated = define(Failure{
		Cause: "cli_outdated", Code: Rejected, Severity: Fault, Notify: true, Remedy: Remedy{Action: InstallLatest},
		Title:    "xAI rejects this Grok CLI",
		Sentence: "xAI no longer accepts this version of the Grok CLI.",
	})
	ErrDisallowed = define(Failure{
		Cause: "xai_forbids", Code: Rejected,
		Title:    "xAI refused a request",
		Sentence: "xAI refused this request over its content or the account's access, so edit the message, or check the subscription.",
	})
	ErrFiltered = define(Failure{
		Cause: "xai_filtered", Code: Rejected,
		Title:    "xAI's filter stopped a reply",
		Sentence: "xAI's content filter stopped this reply, so ask in another way.",
	})
	ErrModelWithheld = define(Failure{
		Cause: "xai_lacks_model", Code: Rejected,
		Title:    "xAI does not serve a model",
		Sentence: "xAI does not serve this model to your account, so pick another.",
	})
	ErrSealedHistory = define(Failure{
		Cause: "xai_rejects_history", Code: Rejected,
		Title:    "xAI rejected a history",
		Sentence: "This model cannot read the conversation's earlier reasoning, so go back to the model that it began with.",
	})
	ErrRejected = define(Failure{
		Cause: "xai_rejects_request", Code: Rejected,
		Title:    "xAI rejected a request",
		Sentence: "xAI rejected this request as invalid, so edit the last message or turn off the tool that was added last.",
	})
)

// The gateway held the work back.
var (
	ErrPaidCredit = define(Failure{
		Cause: "paid_credit", Code: PaidCredit, Notify: true, Remedy: Remedy{Action: AllowCredit},
		Title:    "Stopped before spending paid credit",
		Sentence: "The Grok allowance is spent until it resets, and further work would be charged to paid credit.",
	})
	ErrStopped = define(Failure{
		Cause: "stopped_by_user", Code: Stopped, Severity: Info,
		Title:    "You ended a session",
		Sentence: "You ended this conversation's session in the gateway, so send a message when you want it to go on.",
	})
	ErrNoProgress = define(Failure{
		Cause: "no_progress", Code: NoProgress,
		Title:    "A turn was going nowhere",
		Sentence: "The gateway stopped this turn because the model kept calling tools that it does not have or cannot use, so send a message to go on.",
	})
	ErrNoCall = define(Failure{
		Cause: "no_tool_call", Code: NoProgress,
		Title:    "A required tool call was not made",
		Sentence: "The model answered in words where tool_choice required a call, so send the request again, or set tool_choice to auto.",
	})
	ErrTooManySearches = define(Failure{
		Cause: "too_many_searches", Code: NoProgress,
		Title:    "A reply searched too often",
		Sentence: "The gateway stopped this reply because the model went past the request's limit on web searches, so ask for less at once.",
	})
	ErrRambling = define(Failure{
		Cause: "rambling", Code: NoProgress,
		Title:    "A reply kept repeating itself",
		Sentence: "The gateway stopped this reply because the model kept writing the same words, so send a message to go on.",
	})
	ErrQuitting = define(Failure{
		Cause: "quitting", Code: Temporary, Severity: Info,
		Title:    "A request met the gateway quitting",
		Sentence: "The gateway is quitting, so start it again and send the message again.",
	})
	ErrPaused = define(Failure{
		Cause: "paused", Code: Paused, Severity: Info, Remedy: Remedy{Action: Unpause},
		Title:    "A request met the pause",
		Sentence: "The gateway is paused, and makes no model call.",
	})
	ErrStepLimit = define(Failure{
		Cause: "step_limit", Code: LimitReached, Notify: true,
		Title:    "A turn reached the step limit",
		Sentence: "The gateway stopped this turn at its limit of steps for one message, so send a message to go on.",
	})
	ErrOverBudget = define(Failure{
		Cause: "message_budget", Code: LimitReached, Notify: true,
		Title:    "A message used its share of the allowance",
		Sentence: "The gateway stopped this turn at the share of the allowance that one message may use, so send a message to go on.",
	})
	ErrReserve = define(Failure{
		Cause: "reserve", Code: LimitReached, Notify: true,
		Title:    "Stopped to keep the reserve",
		Sentence: "The Grok allowance is down to the reserve that you set.",
	})
	ErrUnasked = define(Failure{
		Cause: "side_request", Code: SideRequest, Severity: Info,
		Title:    "A side request was declined",
		Sentence: "The gateway spends no allowance on a request that the client makes by itself.",
	})
	ErrMemoryFull = define(Failure{
		Cause: "memory_full", Code: Temporary,
		Title:    "Too much came at once",
		Sentence: "The gateway's memory is taken up by other requests, so send this one again in a moment.",
	})
)

// The gateway is at fault.
var (
	ErrStateUnsaved = define(Failure{
		Cause: "state_unsaved", Code: Temporary, Severity: Fault,
		Title:    "A conversation cannot be saved",
		Sentence: "The gateway cannot save this conversation.",
	})
	ErrDiskFull = define(Failure{
		Cause: "disk_full", Code: Temporary, Severity: Fault, Notify: true,
		Title:    "The disk is full",
		Sentence: "The disk that holds the gateway's files is full, so free some space and send the message again.",
	})
	ErrStateUnread = define(Failure{
		Cause: "state_unread", Code: Temporary, Severity: Fault,
		Title:    "A saved conversation cannot be read",
		Sentence: "The gateway cannot read what it saved of this conversation.",
	})
	ErrBug = define(Failure{
		Cause: "gateway_bug", Code: Temporary, Remedy: Remedy{Action: RunDoctor},
		Title:    "The gateway met a bug",
		Sentence: "The gateway met a bug of its own and dropped this request, so send it again.",
	})
)

// AwaitsReset reports whether the trouble passes when the allowance is filled again.
func (f *Failure) AwaitsReset() bool {
	return f.Code == AllowanceSpent || f.Is(ErrPaidCredit) || f.Is(ErrReserve)
}

// Hint ends a sentence that advises another model, or compacting, with a client's own command for that.
func (f *Failure) Hint(pickModel, compact string) {
	command := pickModel
	switch {
	case f.Code == ContextFull:
		command = compact
	case f.Code != UnknownModel && f.Code != UnknownEffort && !f.Is(ErrModelWithheld):
		return
	}
	if !strings.HasSuffix(f.Sentence, ").") {
		f.Sentence = strings.TrimSuffix(f.Sentence, ".") + " (" + command + ")."
	}
}
