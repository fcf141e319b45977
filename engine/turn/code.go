package turn

// A Code is the class of a failure, as clients see it.
type Code string

// The codes.
const (
	Refused          Code = "session_continuity_unavailable"
	InvalidJSON      Code = "invalid_json"
	InvalidRequest   Code = "invalid_request"
	TooLarge         Code = "request_too_large"
	ImageUnsupported Code = "image_unsupported"
	UnknownModel     Code = "unknown_model"
	UnknownEffort    Code = "unknown_effort"
	ContextFull      Code = "context_length_exceeded"
	Rejected         Code = "provider_rejected"
	PaidCredit       Code = "paid_credit_not_allowed"
	Stopped          Code = "stopped_by_user"
	Paused           Code = "paused"
	LimitReached     Code = "limit_reached"
	SideRequest      Code = "side_request"
	NoProgress       Code = "no_progress"
	SignedOut        Code = "authentication"
	BadToken         Code = "invalid_token"
	Forbidden        Code = "forbidden"
	NotFound         Code = "not_found"
	RateLimited      Code = "rate_limit"
	AllowanceSpent   Code = "usage_limit_reached"
	CLIFailed        Code = "cli_failed"
	Temporary        Code = "temporary_failure"
	InvalidToolCall  Code = "invalid_tool_call"
	InvalidStream    Code = "invalid_stream"
)

// Status is the code's HTTP status. Clients do not retry a 400, so that is the
// status of everything that a retry cannot fix.
func (c Code) Status() int {
	switch c {
	case SignedOut, BadToken:
		return 401
	case Forbidden:
		return 403
	case NotFound:
		return 404
	case RateLimited, AllowanceSpent:
		return 429
	case CLIFailed, Temporary, InvalidToolCall, InvalidStream:
		return 502
	default:
		return 400
	}
}

// A Reason says why a request cannot start or continue a conversation. Reasons
// are stored in the ended records.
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
	ClosedIdle      Reason = "parked"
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

// Refusal returns the row that bears the reason's own name. A reason from a
// later release reads as a session that died.
func (r Reason) Refusal() *Failure {
	if f := Cause(r).Failure(); f != nil && f.Reason == r {
		return f
	}
	return ErrSessionDead
}
